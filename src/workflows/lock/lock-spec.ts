import { IntegrityError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { writeStored } from '../../core/support/stored.js';
import { findLeakage } from '../../data/leakage/find-leakage.js';
import { leakageWarnings } from '../../data/leakage/leakage-warnings.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import { makeLock } from '../../run/lock/make-lock.js';
import { openLocked } from '../../run/lock/open-locked.js';
import { readSpec } from '../../spec/read-spec.js';
import { powerWarnings } from '../plan/power-warnings.js';
import { openStudy } from '../study/open-study.js';

export interface LockResult {
  /** The lock's file. */
  path: string;
  digest: string;
  /** False where the spec already had this lock. */
  created: boolean;
  warnings: Problem[];
}

/** Writes spec.lock.json beside a spec. A lock that is there is checked, and never replaced. */
export async function lockSpec(
  specPath: string,
  { progress = () => {} }: { progress?: Progress } = {},
): Promise<LockResult> {
  const path = besideSpec(specPath, LOCK_SUFFIX);
  const existing = await readLock(path);
  if (existing) {
    await openLocked(await readSpec(specPath), existing, progress).catch((error: unknown) => {
      if (!(error instanceof IntegrityError)) throw error;
      const hint =
        'Declare the change with `prereg amend --reason …`, or copy the spec to another name and lock that.';
      throw new IntegrityError([
        ...error.problems.slice(0, -1),
        { file: path, message: 'a different lock is here, and it was left as it is', hint },
      ]);
    });
    return { path, digest: existing.digest, created: false, warnings: [] };
  }
  const { study, warnings } = await openStudy(specPath, progress);
  warnings.push(...leakageWarnings(findLeakage(study.items, study.spec)).map(study.file.locate));
  warnings.push(...powerWarnings(study));
  const lock = await makeLock(study, progress);
  await writeStored(path, lock.stored);
  return { path, digest: lock.digest, created: true, warnings };
}
