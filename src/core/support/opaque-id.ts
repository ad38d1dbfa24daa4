import { sha256 } from './hash.js';

/** Hashes an id. Ids are published even when the data is not, so they must not reveal a path or name. */
export function opaqueId(text: string): string {
  return sha256(text).slice(0, 12);
}
