import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { collecting, type Problem } from '../../core/support/errors.js';
import { shortDigest } from '../../run/lock/digest.js';
import { changesSinceLock } from '../../run/lock/open-locked.js';
import type { StoredRun } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { readSpec } from '../../spec/read-spec.js';
import { conclude } from './findings.js';
import type { Findings } from './verification.js';

/** Reading the run has checked the lock's digests. Gives whether the spec's copy can be read. */
export async function checkLock({ folder, lock }: StoredRun, findings: Findings): Promise<boolean> {
  const chain = lock.earlier?.length ? ', as does each lock that it amends' : '';
  findings.checked.push(
    `The lock gives its digest, ${shortDigest(lock.digest)}${chain}, and is the run's.`,
  );
  const path = join(folder, RUN_FILES.spec);
  const faults: Problem[] = existsSync(path) ? [] : [{ file: path, message: 'it is missing' }];
  const file = faults.length > 0 ? undefined : await collecting(faults, () => readSpec(path));
  if (file) faults.push(...changesSinceLock(lock, file));
  conclude(findings, faults, `${RUN_FILES.spec} is the locked spec.`);
  return file !== undefined;
}
