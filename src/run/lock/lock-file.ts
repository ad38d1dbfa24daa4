import { extname } from 'node:path';
import { IntegrityError } from '../../core/support/errors.js';
import { readStored } from '../../core/support/stored.js';
import { upgradeLock } from '../migrate.js';
import { digestOf, LOCK_FORMAT, lockSchema, type Lock, type StoredLock } from './lock.js';

/** The file that belongs to a spec, such as spec.lock.json for spec.yaml. */
export function besideSpec(specPath: string, suffix: string): string {
  return specPath.slice(0, specPath.length - extname(specPath).length) + suffix;
}

export const LOCK_SUFFIX = '.lock.json';

/** The lock at a path, or undefined if there is none. */
export async function readLock(path: string): Promise<Lock | undefined> {
  const lock = await readStored(path, LOCK_FORMAT, lockSchema);
  if (lock === undefined || matchesDigests(lock)) return lock && upgradeLock(lock);
  throw new IntegrityError({
    file: path,
    message:
      'this lock was edited: its content, or that of a lock that it amends, does not give its digest',
    hint: 'Restore it from version control.',
  });
}

function matchesDigests(lock: StoredLock): boolean {
  const chain = [...(lock.earlier ?? []), lock];
  return chain.every(
    (link, at) =>
      link.digest === digestOf(link) && link.amendment?.previous === chain[at - 1]?.digest,
  );
}
