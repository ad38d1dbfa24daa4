import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf, messageOf } from '../support/errors.js';
import { httpError, tooLarge } from './http-error.js';

/** It never holds more than `limit` bytes of output. */
type Decoder = (body: Buffer, limit: number) => Promise<Uint8Array>;

/**
 * The library allocates whatever size the first frame declares. This empty frame declares none,
 * so our limit is allocated instead, and zstd itself stops there.
 */
const EMPTY_FRAME = Buffer.from('28b52ffd0000010000', 'hex');
/** ZSTD_error_dstSize_tooSmall, which the library gives only in its message. */
const ZSTD_OUTPUT_FULL = /code -70$/;

let zstdStarted: Promise<void> | undefined;

async function unzstd(body: Buffer, limit: number): Promise<Uint8Array> {
  const { init, decompress } = await import('@bokuweb/zstd-wasm');
  await (zstdStarted ??= init());
  return decompress(Buffer.concat([EMPTY_FRAME, body]), { defaultHeapSize: limit });
}

const DECODERS = new Map<string, Decoder>([
  ['identity', (body) => Promise.resolve(body)],
  ['gzip', (body, limit) => promisify(gunzip)(body, { maxOutputLength: limit })],
  ['zstd', unzstd],
]);

/** The decoder for a Content-Encoding. */
export function decoderFor(header = ''): Decoder {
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
