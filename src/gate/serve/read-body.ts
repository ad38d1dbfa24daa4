import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf, messageOf } from '../../core/support/errors.js';
import { loadZstd } from '../../core/support/zstd.js';
import { httpError, tooLarge, tooSlow } from './access.js';

export interface BodyLimits {
  /** In bytes, both as sent and decompressed. */
  maxBody: number;
  /** How long a client may take to send its request. */
  receiveMs: number;
}

export async function readJsonBody(request: IncomingMessage, limits: BodyLimits): Promise<unknown> {
  const { headers } = request;
  // A web page needs a CORS preflight to send this type, and the server never grants one.
  if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    const message = 'the Content-Type must be application/json; a gate takes no images';
    throw httpError(415, 'unsupported_media_type', message);
  }
  const decode = decoderFor(headers['content-encoding']);
  if (Number(headers['content-length']) > limits.maxBody) throw tooLarge(limits.maxBody);
  const bytes = await decode(await receive(request, limits), limits.maxBody);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw httpError(400, 'invalid_json', `the body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

/** Bytes past the limit are read and dropped: a client that is cut off would not see the 413. */
function receive(request: IncomingMessage, { maxBody, receiveMs }: BodyLimits): Promise<Buffer> {
  let timer: NodeJS.Timeout;
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // Node's own timeout stops once the server closes, and a stalled client would hold it open.
    timer = setTimeout(() => reject(tooSlow()), receiveMs);
    request
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= maxBody) chunks.push(chunk);
        else if (size - chunk.length <= maxBody) reject(tooLarge(maxBody));
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', () => reject(httpError(400, 'incomplete_body', 'the body was cut short')));
  }).finally(() => clearTimeout(timer));
}

/** A decoder never holds more than `limit` bytes of output. */
type Decoder = (body: Buffer, limit: number) => Promise<Uint8Array>;

/** ZSTD_error_dstSize_tooSmall, which the library gives only in its message. */
const ZSTD_OUTPUT_FULL = /code -70$/;

const DECODERS = new Map<string, Decoder>([
  ['identity', (body) => Promise.resolve(body)],
  ['gzip', (body, limit) => promisify(gunzip)(body, { maxOutputLength: limit })],
  ['zstd', async (body, limit) => (await loadZstd())(body, limit)],
]);

/** The decoder for a Content-Encoding. */
function decoderFor(header = ''): Decoder {
  const encoding = header.trim().toLowerCase() || 'identity';
  const decode = DECODERS.get(encoding);
  if (!decode) {
    const message = 'the Content-Encoding must be zstd, gzip or none';
    throw httpError(415, 'unsupported_encoding', message, { 'accept-encoding': 'zstd, gzip' });
  }
  return (body, limit) =>
    decode(body, limit).catch((error: unknown) => {
      if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE' || ZSTD_OUTPUT_FULL.test(messageOf(error)))
        throw tooLarge(limit);
      throw httpError(400, 'invalid_encoding', `the body is not valid ${encoding}`);
    });
}
