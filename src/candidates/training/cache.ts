import { readFile } from 'node:fs/promises';
import { cachePath, writeAtomically } from '../../core/support/files.js';
import { hashJson, sha256 } from '../../core/support/hash.js';
import { deserialise, serialise } from './serialise.js';

/** Raise this with any change to what the same inputs give, or old entries would be served. */
const METHOD_VERSION = 3;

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
  const checksumLine = (body: string): string => `${sha256(key + body)}\n`;

  const entry = await readFile(path, 'utf8').catch(() => '');
  const stored = entry.slice(entry.indexOf('\n') + 1);
  if (entry.startsWith(checksumLine(stored))) return deserialise(stored) as T;

  const value = await compute();
  try {
    const body = serialise(value);
    await writeAtomically(path, [checksumLine(body), body]);
  } catch {
    // A read-only or full disk, or a value too large for one string, only costs the next run time.
  }
  return value;
}
