import type { z } from 'zod';
import { CallError, UNREACHABLE } from '../../core/call-error.js';
import type { Charge, Request } from '../../core/candidate.js';
import { stateText } from '../../core/item.js';
import { codeOf, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { redact } from '../../core/support/secrets.js';
import type { Endpoint } from './endpoint.js';
import { classifyError } from './fault-table.js';
import { costOf, type Price } from './price.js';
import type { HttpReply } from './transport.js';
import { readUsage } from './usage.js';

const LONGEST_MESSAGE = 300;
const NO_SERVER = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$|CERT|SSL|LEAF_SIGNATURE/;
/** A `finish_reason` which means that the server, and not the model, ended the reply. */
const BROKEN_OFF = /error|abort|cancel|timeout|insufficient_system_resource/i;

type Asked = Pick<Request, 'state' | 'signal' | 'charges' | 'storedReply' | 'onReply'>;

interface HttpError {
  status: number;
  message: string;
  headers?: HttpReply['headers'];
  body?: unknown;
}

/** The JSON text of an HTTP request, and the most USD that it can cost if the price is known. */
export interface Outgoing {
  json: string;
  maxCost?: number;
}

/** Posts JSON text once, and parses the reply. Every fault is thrown as a CallError. */
export type RemoteCall<Body> = (outgoing: Outgoing, asked: Asked) => Promise<Body>;

export async function remoteCall<Body>(
  endpoint: Endpoint,
  route: string,
  schema: z.ZodType<Body>,
  price?: Price,
): Promise<RemoteCall<Body>> {
  const { post } = await import('./transport.js');
  const { headers } = endpoint;
  const url = endpoint.url + route;
  const address = JSON.stringify([url, endpoint.written]);
  return async ({ json: body, maxCost }, asked) => {
    const { signal, storedReply } = asked;
    if (storedReply)
      return checkedBody(
        { status: 200, headers: {}, text: storedReply(address + body) },
        schema,
        asked,
      ).body;
    const charge: Charge = { most: maxCost ?? 0 };
    asked.charges?.push(charge);
    let reply: HttpReply | undefined;
    try {
      reply = await post(url, { headers, body, signal }).catch((error: unknown) => {
        throw networkFault(error, signal);
      });
      const checked = checkedBody(reply, schema, asked);
      if (price) charge.actual = costOf(price, readUsage(checked.usage));
      asked.onReply?.(address + body, reply.text!);
      return checked.body;
    } catch (error) {
      if (error instanceof CallError && wasTurnedAway(error, reply)) charge.actual = 0;
      throw error;
    }
  };
}

/** No model ran, so nothing was billed. A 5xx, a refusal or an error in a 200 can come after one ran. */
function wasTurnedAway({ facts }: CallError, reply: HttpReply | undefined): boolean {
  if (!reply) return facts.outcome === UNREACHABLE;
  const isBeforeModel = facts.fault === 'account' || facts.fault === 'setting' || !!facts.busy;
  return isBeforeModel && reply.status >= 300 && reply.status < 500;
}

function checkedBody<Body>(
  reply: HttpReply,
  schema: z.ZodType<Body>,
  asked: Asked,
): { body: Body; usage: unknown } {
  const { status, headers, text } = reply;
  const json = parsedJson(text ?? '');
  const body = json ?? text;
  if (status >= 300) {
    const message = `${status} ${errorMessage(body) || 'status code (no body)'}`;
    throw serverFault(
      { status, message, headers, body },
      `HTTP ${message}`,
      `http ${status}`,
      asked,
    );
  }
  if (text === undefined) throw passing('the reply was cut off', 'cut body');
  if (json === undefined && /^\s*[{[]/.test(text))
    throw passing('the reply is not whole JSON', 'cut body');
  const inside = errorInside(body);
  if (inside) {
    const message = `the reply holds an error: ${inside.message}`;
    throw serverFault(inside, message, 'error in body', asked);
  }
  const parsed = schema.safeParse(body);
  if (parsed.success) return { body: parsed.data, usage: isRecord(body) && body.usage };
  throw badBody(body);
}

/** Makes a server's text safe to store: one short line without keys. */
export function serverText(text: string): string {
  // Keys are hidden first, because a key that was cut in two might not be recognised.
  const line = redact(text.slice(0, 20 * LONGEST_MESSAGE))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE - 1)}…` : line;
}

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Providers put the message of an error under `error`, `message` or `detail`, or under two of them. */
function errorMessage(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  const inner = isRecord(body) && (body.message || body.error || body.detail);
  return inner ? errorMessage(inner) : JSON.stringify(body);
}

function serverFault(
  error: HttpError,
  message: string,
  outcome: string,
  { state }: Asked,
): CallError {
  const { body } = error;
  // A web page comes from a firewall or a proxy, and its words say nothing about the account.
  const isPage = /<(!doctype|html)/i.test(typeof body === 'string' ? body : error.message);
  const text = isPage ? '' : `${error.message} ${JSON.stringify(body) ?? ''}`;
  const { remedy, ...facts } = classifyError({ status: error.status, text }, stateText(state));
  return new CallError(serverText(message) + (remedy ? ` ${remedy}` : ''), {
    outcome,
    ...facts,
    retryAfterMs: retryDelay(error.headers, text),
  });
}

/** Finds an error in the body of a 200. Gateways send these once generation has started. */
function errorInside(whole: unknown): HttpError | undefined {
  const body: unknown = Array.isArray(whole) ? whole[0] : whole;
  if (!isRecord(body)) return undefined;
  const choice = Array.isArray(body.choices) && isRecord(body.choices[0]) ? body.choices[0] : {};
  const { finish_reason: reason } = choice;
  const brokenOff = typeof reason === 'string' && BROKEN_OFF.test(reason);
  const error = choice.error || body.error || (brokenOff && `finish_reason is "${reason}"`);
  if (!error || (isRecord(error) && !Object.values(error).some(Boolean))) return undefined;
  const { code, status, message = error } = isRecord(error) ? error : { message: error };
  return {
    status: [code, status].map(Number).find((given) => given >= 400 && given < 600) ?? 502,
    message: typeof message === 'string' ? message : JSON.stringify(message),
    body: error,
  };
}

function passing(message: string, outcome: string): CallError {
  return new CallError(serverText(message), { outcome, fault: 'passing' });
}

function networkFault(error: unknown, signal: AbortSignal): CallError {
  if (signal.aborted) {
    const facts = { outcome: 'timeout', fault: 'passing', failure: 'timeout' } as const;
    return new CallError('no answer came in time', facts);
  }
  return passing(
    `the connection failed: ${messageOf(error) || codeOf(error)}`,
    NO_SERVER.test(codeOf(error) ?? '') ? UNREACHABLE : 'connection',
  );
}

/** A 200 that holds no answer, such as a proxy's page. */
function badBody(body: unknown): CallError {
  const text = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
  const html = /^\s*</.test(text);
  const what = html ? 'a web page' : 'not in the form of this API';
  return passing(`the reply is ${what}: ${text || '(empty)'}`, html ? 'html body' : 'bad body');
}

const AMOUNT = /^\d+(\.\d+)?$/;
/** Gemini's `retryDelay`, or a phrase such as "try again in 1.5s". */
const DELAY_IN_BODY =
  /(?:retry_?delay\W+|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?(ms|s)/i;

/** The milliseconds that a server asks us to wait, from its headers or else its error text. */
export function retryDelay(
  headers: HttpReply['headers'] | undefined,
  text: string,
): number | undefined {
  const exact = String(headers?.['retry-after-ms'] ?? '');
  if (AMOUNT.test(exact)) return Number(exact);
  const after = String(headers?.['retry-after'] ?? '');
  if (AMOUNT.test(after)) return Number(after) * 1000;
  const date = /[a-z]/i.test(after) ? Date.parse(after) : NaN;
  if (!Number.isNaN(date)) return Math.max(0, date - Date.now());
  const [, amount, unit] = DELAY_IN_BODY.exec(text) ?? [];
  return unit === undefined ? undefined : Number(amount) * (unit.toLowerCase() === 's' ? 1000 : 1);
}
