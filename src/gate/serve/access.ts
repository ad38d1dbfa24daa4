import { createHash, timingSafeEqual } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import type { IncomingHttpHeaders } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { InputError } from '../../core/support/errors.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(address: string): boolean {
  const version = isIP(address);
  return version !== 0 && LOOPBACK.check(address, version === 4 ? 'ipv4' : 'ipv6');
}

/** Resolves the host once, so that the server binds the same address that was checked. */
export async function addressToBind(host: string, key: string | undefined): Promise<string> {
  const found = host.trim() === '' ? undefined : await lookup(host).catch(() => undefined);
  if (!found) {
    const hint = 'Give an address of this machine, such as 127.0.0.1.';
    throw new InputError({ message: `the host "${host}" has no address`, hint });
  }
  if (key || isLoopback(found.address)) return found.address;
  throw new InputError({
    message: `${host} is not a loopback address, so the server needs a key`,
    hint: 'Set PREREG_API_KEY, or name another variable with --api-key-env.',
  });
}

export function requireKey({ authorization = '' }: IncomingHttpHeaders, key: string): void {
  const given = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
  // Compare digests of equal length, so that timing does not reveal the key's length.
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  if (timingSafeEqual(digest(given), digest(key))) return;
  const message = 'send the key of this server as "Authorization: Bearer KEY"';
  throw httpError(401, 'authentication_error', message, { 'www-authenticate': 'Bearer' });
}

/**
 * Any web page can send requests to a loopback port. The Origin check stops cross-site requests,
 * and the Host check stops DNS rebinding.
 */
export function refuseBrowsers({ host = '', origin }: IncomingHttpHeaders): void {
  const name = host.toLowerCase().replace(/:\d+$/, '');
  if (name !== 'localhost' && !isLoopback(name.replace(/^\[(.*)\]$/, '$1'))) {
    const message = 'a server without a key answers only to localhost or a loopback address';
    throw httpError(403, 'forbidden_host', message);
  }
  if (origin !== undefined)
    throw httpError(
      403,
      'forbidden_origin',
      'a server without a key rejects requests from web pages',
    );
}

type Detail =
  { error_type: string; message: string } | { loc: PropertyKey[]; msg: string; type: string }[];

/** An error response. Its body has Jev's shape, plus `tier: escalate` so that no client acts on it. */
export class HttpError extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: { detail: Detail; tier: 'escalate' };

  constructor(status: number, detail: Detail, headers: Record<string, string> = {}) {
    super('message' in detail ? detail.message : detail[0]?.msg);
    this.status = status;
    this.headers = headers;
    this.body = { detail, tier: 'escalate' };
  }
}

export function httpError(
  status: number,
  error_type: string,
  message: string,
  headers?: Record<string, string>,
): HttpError {
  return new HttpError(status, { error_type, message }, headers);
}

/** A 422 response in Jev's shape, which gives the path of the invalid value. */
export function unprocessable(path: PropertyKey[], msg: string, type = 'value_error'): HttpError {
  return new HttpError(422, [{ loc: ['body', ...path], msg, type }]);
}

export function tooLarge(limit: number): HttpError {
  const message = `the body is over ${limit} bytes, as sent or decompressed; --max-body sets the limit`;
  return httpError(413, 'request_too_large', message);
}

export function tooSlow(): HttpError {
  const message = 'the request took too long to arrive';
  return httpError(408, 'request_timeout', message, { connection: 'close' });
}
