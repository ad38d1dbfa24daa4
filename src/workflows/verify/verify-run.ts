import { join, resolve } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { IntegrityError } from '../../core/support/errors.js';
import { mapValues } from '../../core/support/records.js';
import { readFinishedRun, studyOfRun, type StoredRun } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { analyseRun } from '../results/analyse-run.js';
import { readSummary } from '../results/stored-summary.js';
import { checkCandidates } from './check-candidates.js';
import { checkDecisions, wholeLog } from './check-decisions.js';
import { checkBundle, checkLock, checkTimestamps } from './check-files.js';
import { checkLedger, checkOriginals } from './check-ledger.js';
import { checkReports } from './check-reports.js';
import { checkRecomputed, compareWithReplay } from './check-summary.js';
import {
  attempting,
  type Findings,
  type Verification,
  type VerifyOptions,
} from './verification.js';

type Recomputed = Pick<Verification, 'recomputed' | 'not_recomputed' | 'current_verdicts'>;

/** Checks a finished run or a published bundle. Faults are thrown together, as an IntegrityError. */
export async function verifyRun(
  folder: string,
  options: VerifyOptions = {},
): Promise<Verification> {
  const findings: Findings = { faults: [], checked: [], unconfirmed: [], notes: [] };
  const run = await readFinishedRun(folder);
  const hasSpec = await checkLock(run, findings);
  const summary = await attempting(findings, () => requiredSummary(folder));
  const ledger = await checkLedger(run, summary, findings);
  if (summary) await checkTimestamps(run, options, findings);
  const specFolder = resolve(options.data ?? join(folder, run.record.spec_folder));
  if (ledger) await checkOriginals(run, ledger, specFolder, findings);
  const figures =
    hasSpec && (await attempting(findings, () => checkResults(run, summary, options, findings)));
  await attempting(findings, () => checkBundle(run, findings));

  const { faults, checked, unconfirmed, notes } = findings;
  if (faults.length > 0 || !figures || !summary) throw new IntegrityError(faults);
  const { id, status, lock } = summary;
  const verdicts = verdictsIn(summary);
  return { format: 1, id, status, lock, verdicts, checked, ...figures, unconfirmed, notes };
}

const verdictsIn = ({ hypotheses }: Summary): Verification['verdicts'] =>
  mapValues(hypotheses, ({ verdict }) => verdict);

async function requiredSummary(folder: string): Promise<Summary> {
  const summary = await readSummary(folder);
  if (summary) return summary;
  throw new IntegrityError({ file: join(folder, RUN_FILES.summary), message: 'it is missing' });
}

/** The steps that need the data. Figures are compared only where the decisions are complete. */
async function checkResults(
  stored: StoredRun,
  summary: Summary | undefined,
  options: VerifyOptions,
  findings: Findings,
): Promise<Recomputed | undefined> {
  const { progress = () => {} } = options;
  progress({ task: 'reading the data' });
  const study = await studyOfRun(stored, options);
  findings.checked.push('Every row of the data is the locked one.');
  const run = { ...stored, dataset: study.items };
  progress({ task: 'reading the decisions' });
  const log = await wholeLog(run.folder);
  if (!checkDecisions(run, log, findings)) return undefined;
  await checkCandidates(run, study, log, options, findings);
  if (!summary) return undefined;

  progress({ task: 'recomputing' });
  const decisions = log.map(({ decision }) => decision);
  const figures = checkRecomputed(run, decisions, summary, findings);
  const current = await analyseRun(run, progress, decisions);
  compareWithReplay(run, summary, current, findings);
  await checkReports(run, current, { decisions, progress }, findings);
  return { ...figures, ...(current.recorded && { current_verdicts: verdictsIn(current) }) };
}
