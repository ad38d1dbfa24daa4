import { hashJson } from '../../core/support/hash.js';
import type { Lock, LockContent, StoredLock } from './lock.js';

/** The identity of a lock. The same study has the same digest, whenever and wherever it is locked. */
export function digestOf(lock: LockContent & Partial<StoredLock>): string {
  const incidental = {
    digest: undefined,
    locked_at: undefined,
    locked_with: undefined,
    fingerprints: undefined,
    earlier: undefined,
  };
  return hashJson({ ...lock, ...incidental });
}

/** A hash of when and by which version a lock, and each lock that it amends, was written. */
export function metadataHash(lock: Lock): string {
  return hashJson([...(lock.earlier ?? []), lock].map((one) => [one.locked_at, one.locked_with]));
}

/** A prefix of a digest, for display. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 12);
}
