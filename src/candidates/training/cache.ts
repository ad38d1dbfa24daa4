import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { cachePath, writeAtomically } from '../../core/support/files.js';
import { hashJson } from '../../core/support/hash.js';
import { deserialise, serialise } from './saved.js';

/** Raise this with any change to what the same inputs give, or old entries would be served. */
const METHOD_VERSION = 5;
const CHECKSUM_BYTES = 32;

/**
 * Computes a value once for the same inputs. The cache only ever saves time: an entry that fails
 * its checksum is computed again, and one that cannot be written is dropped.
 */
export async function cached<T>(
  shelf: 'heads' | 'embeddings',
  inputs: unknown,
  compute: () => T | Promise<T>,
): Promise<T> {
  const key = hashJson([METHOD_VERSION, inputs]);
  const path = cachePath(shelf, key);
  const checksum = (body: Uint8Array): Buffer =>
    createHash('sha256').update(key).update(body).digest();

  const entry = await readFile(path).catch(() => Buffer.alloc(0));
  const stored = entry.subarray(CHECKSUM_BYTES);
  if (checksum(stored).equals(entry.subarray(0, CHECKSUM_BYTES))) return deserialise(stored) as T;

  const value = await compute();
  try {
    const body = serialise(value);
    await writeAtomically(path, [checksum(body), body]);
  } catch {
    // A read-only or full disk only costs the next run time.
  }
  return value;
}
