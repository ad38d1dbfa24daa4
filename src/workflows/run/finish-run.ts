import type { Decision } from '../../run/decision.js';
import { join } from 'node:path';
import { analyse, type AnalysisInput } from '../../analysis/analyse.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { writeAtomically } from '../../core/support/files.js';
import type { Progress } from '../../core/support/progress.js';
import { writeStored } from '../../core/support/stored.js';
import { announceStep } from '../../run/announce-step.js';
import { enterFinish } from '../../run/ledger/enter-run.js';
import { historyOf } from '../../run/ledger/history.js';
import { readLedger } from '../../run/ledger/ledger.js';
import { readManifest } from '../../run/manifest.js';
import { modelChanges } from '../../run/model-changes.js';
import type { RunWithData } from '../../run/open-run.js';
import { beforeFirstGap, onItems, reachedByAll } from '../../run/reached.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FILES, writeRecord } from '../../run/run-folder.js';
import { firstRows } from '../../run/test-order.js';
import { numberGroups } from '../publish/number-groups.js';
import { renderRun } from '../report/report-files.js';
import { resultsOf } from './results-of.js';

/** The input of the analysis. For a stopped run, it has only the items that every candidate reached without a gap. */
export async function scoredPart(
  run: RunWithData,
  inMemory?: readonly Decision[],
): Promise<AnalysisInput> {
  const read = async function* (): AsyncGenerator<Decision> {
    yield* inMemory ?? readDecisions(join(run.folder, RUN_FILES.decisions));
  };
  const { stopped, sequential } = run.record;
  if (!stopped && !sequential) return { ...run, decisions: read() };
  const spec = run.lock.resolved;
  const dataset = stopped
    ? beforeFirstGap(spec, run.dataset, await reachedByAll(spec, run.dataset, read()))
    : firstRows(spec, run.dataset, sequential!.rows);
  const decisions = onItems(dataset, read());
  return { ...run, dataset, decisions, planned: run.dataset.test };
}

/** The summary of a finished run, from its own files. `inMemory` holds its decisions, if they were already read. */
export async function analyseRun(
  run: RunWithData,
  progress: Progress,
  inMemory?: readonly Decision[],
): Promise<Summary> {
  progress({ task: 'analysing' });
  const ledger = await readLedger(join(run.folder, RUN_FILES.ledger));
  const found = await analyse(await scoredPart(run, inMemory));
  const summary = { ...found, history: historyOf(ledger, run.record) };
  const withheld = (await readManifest(run.folder))?.form === 'without-data';
  return withheld ? numberGroups(summary, run) : summary;
}

/** Analyses a run that has all its decisions, enters it in the ledger, and writes its summary and report. */
export async function finishRun(
  specPath: string,
  begun: RunWithData,
  progress: Progress,
): Promise<Summary> {
  const record = {
    ...begun.record,
    finished_at: begun.record.finished_at ?? new Date().toISOString(),
    model_changes: await modelChanges(specPath, begun),
  };
  const run = { ...begun, record };
  const found = await analyseRun(run, progress);
  const ledger = await enterFinish(specPath, run, resultsOf(found));
  const summary = { ...found, history: historyOf(ledger, record) };
  await writeStored(join(run.folder, RUN_FILES.summary), summary);
  announceStep('writing the report', run.lock, progress);
  const reports = await renderRun(summary, run, { form: 'run', withData: true });
  for (const [name, content] of Object.entries(reports))
    await writeAtomically(join(run.folder, name), content);
  // Last, so that a run counts as finished only once all of its files are there.
  await writeRecord(run.folder, record);
  return summary;
}
