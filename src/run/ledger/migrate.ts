// Everything that depends on the version that wrote a ledger's entry.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PreregError } from '../../core/support/errors.js';
import { contentHashes } from '../../data/hash-rows.js';
import { besideSpec } from '../lock/lock-file.js';
import type { Lock } from '../lock/lock.js';
import { readRun, studyOfRun } from '../open-run.js';
import { inputsHash } from './enter-run.js';
import { LEDGER_SUFFIX, type Entry } from './ledger.js';

/**
 * The hashes of the rows that a run explored, by its `start` in the ledger `file`. It is undefined
 * if they cannot be found any more, and may well be the test rows of the spec at `specPath`.
 *
 * Formats 1 and 2 explored the test rows and listed none, so they are read through the run's folder.
 */
export async function rowsScoredBy(
  start: Entry,
  file: string,
  specPath: string,
  lock?: Lock,
): Promise<string[] | undefined> {
  if (start.row_hashes) return start.row_hashes;
  if (start.format < 3 ? start.status !== 'exploratory' : start.explored?.on !== 'test') return [];
  try {
    const run = await readRun(resolve(dirname(file), start.folder ?? '.'));
    if (run.record.id === start.run) {
      const { spec, items } = await studyOfRun(run, { data: dirname(file) });
      return items.test.flatMap((item) => contentHashes(item, spec.questions));
    }
  } catch (error) {
    if (!(error instanceof PreregError)) throw error;
  }
  // A ledger whose spec is gone may be this spec's, from before it was renamed.
  const stem = file.slice(0, -LEDGER_SUFFIX.length);
  const isOfAnotherSpec =
    file !== resolve(besideSpec(specPath, LEDGER_SUFFIX)) &&
    ['.yaml', '.yml'].some((ending) => existsSync(stem + ending));
  return isOfAnotherSpec && !(lock && start.inputs === inputsHash(lock)) ? [] : undefined;
}
