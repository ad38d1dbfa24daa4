import { createReadStream } from 'node:fs';
import { InputError } from '../core/support/errors.js';
import { MEGABYTE, MOST_SPEC_BYTES } from '../core/support/limits.js';
import { unreadable } from '../core/support/unreadable.js';
import { decodeWhole } from '../data/decode-text.js';

/** A spec is UTF-8, or has a byte-order mark. */
export async function specText(path: string): Promise<string> {
  // Not node:stream/consumers, which detaches an ArrayBuffer. V8 then checks for that on every
  // access to a typed array, which slows training and resampling for the rest of the process.
  const chunks = await createReadStream(path, { end: MOST_SPEC_BYTES })
    .toArray()
    .catch((error: unknown) => {
      throw unreadable(path, error, 'Write a spec with `prereg init`.');
    });
  const bytes = Buffer.concat(chunks as Buffer[]);
  if (bytes.length > MOST_SPEC_BYTES) {
    const message = `this file is over ${MOST_SPEC_BYTES / MEGABYTE} MB, too large for a spec`;
    throw new InputError({ file: path, message, hint: 'Rows belong in the files that it names.' });
  }
  return decodeWhole(bytes, path);
}
