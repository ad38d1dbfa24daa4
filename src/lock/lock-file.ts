import { extname } from 'node:path';
import { IntegrityError } from '../support/errors.js';
import { readStored } from '../support/stored.js';
import { digestOf } from './digest.js';
import { LOCK_FORMAT, type Lock } from './lock.js';

/** The file that belongs to a spec, such as spec.lock.json for spec.yaml. */
export function besideSpec(specPath: string, suffix: string): string {
  return specPath.slice(0, specPath.length - extname(specPath).length) + suffix;
}

export const LOCK_SUFFIX = '.lock.json';

/** The lock at a path, or undefined if there is none. */
export async function readLock(path: string): Promise<Lock | undefined> {
  const lock = await readStored<Lock>(path, LOCK_FORMAT);
  if (lock === undefined || lock.digest === digestOf(lock)) return lock;
  throw new IntegrityError({
    file: path,
    message: 'this lock was edited: its content does not give its digest',
    hint: 'Restore it from version control.',
  });
}
