import { join, resolve } from 'node:path';
import type { Summary } from '../analysis/summary.js';
import { readFinishedRun, studyOfRun } from '../run/open-run.js';
import { RUN_FILES } from '../run/run-folder.js';
import { IntegrityError } from '../support/errors.js';
import { mapValues } from '../support/records.js';
import { readStored } from '../support/stored.js';
import { checkDecisions, wholeLog } from './check-decisions.js';
import { checkLedger, checkOriginals } from './check-ledger.js';
import { checkLock } from './check-lock.js';
import { attempting } from './findings.js';
import type { Findings, Verification, VerifyOptions } from './verification.js';

/** Checks a finished run or a published bundle. Any fault is an IntegrityError that lists all. */
export async function verifyRun(folder: string, options: VerifyOptions = {}): Promise<Verification> {
  const findings: Findings = { faults: [], checked: [], notes: [] };
  const run = await readFinishedRun(folder);
  const summary = await readStored<Summary>(join(folder, RUN_FILES.summary), 1);
  if (!summary) throw new IntegrityError(`${RUN_FILES.summary} is missing`);
  const verdicts = mapValues(summary.hypotheses, ({ verdict }) => verdict);
  await checkLock(run, findings);
  const ledger = await checkLedger(run, verdicts, findings);
  const specFolder = resolve(options.data ?? join(folder, run.record.spec_folder));
  if (ledger) await checkOriginals(run, ledger, specFolder, findings);
  const study = await attempting(findings, () => studyOfRun(run, options));
  if (study) checkDecisions({ ...run, dataset: study.items }, await wholeLog(folder), findings);
  const { faults, checked, notes } = findings;
  if (faults.length > 0) throw new IntegrityError(faults);
  const { id, status, lock } = summary;
  const not_recomputed = [{ key: 'measures', reason: 'no second implementation' }];
  return { format: 1, id, status, lock, verdicts, checked, recomputed: [], not_recomputed, notes };
}
