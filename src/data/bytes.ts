import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../core/support/errors.js';
import { unreadable } from '../core/support/files.js';
import { MEGABYTE } from '../core/support/limits.js';
import { checkUnpacked } from './check-limits.js';

/** A file's content in pieces. Each call starts again, so nothing has to be held. */
export type Bytes = () => AsyncIterable<Buffer> | Iterable<Buffer>;

export function heldBytes(content: Uint8Array): Bytes {
  const buffer = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  return function* () {
    for (let at = 0; at < buffer.length; at += MEGABYTE) yield buffer.subarray(at, at + MEGABYTE);
  };
}

export async function fileBytes(path: string, hint?: string, shown = path): Promise<Bytes> {
  const fail = (error: unknown): never => {
    throw unreadable(path, error, hint, shown);
  };
  // A pipe can be read only once.
  if (!(await stat(path).catch(fail)).isFile()) return heldBytes(await readFile(path).catch(fail));
  return async function* () {
    try {
      yield* createReadStream(path, { highWaterMark: MEGABYTE }) as AsyncIterable<Buffer>;
    } catch (error) {
      fail(error);
    }
  };
}

export async function firstBytes(bytes: Bytes): Promise<Buffer> {
  for await (const piece of bytes()) return piece;
  return Buffer.alloc(0);
}

export async function allBytes(bytes: Bytes): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of bytes()) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** Decompresses once and discards the output, so a zip bomb or truncated file is rejected early. */
export async function gunzipped(packed: Bytes, file: string): Promise<Bytes> {
  async function* unpacked(): AsyncGenerator<Buffer> {
    const gunzip = createGunzip({ chunkSize: MEGABYTE });
    let size = 0;
    try {
      // An error in either stream is thrown by this loop.
      for await (const piece of pipeline(Readable.from(packed()), gunzip, () => undefined)) {
        size += (piece as Buffer).length;
        checkUnpacked(size, gunzip.bytesWritten, file);
        yield piece as Buffer;
      }
    } catch (error) {
      throw damaged(file, 'gzip', error);
    }
  }
  const trial = unpacked();
  while (!(await trial.next()).done);
  return unpacked;
}

/** Turns an error from a binary file's parser into an InputError. */
export function damaged(file: string, format: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError({
    file,
    message: `this ${format} file is cut short or corrupt: ${messageOf(error)}`,
    hint: 'Download or export it again.',
  });
}
