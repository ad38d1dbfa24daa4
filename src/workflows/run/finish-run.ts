import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import type { Progress } from '../../core/support/progress.js';
import { writeStored } from '../../core/support/stored.js';
import { announceStep } from '../../run/announce-step.js';
import { enterFinish } from '../../run/ledger/enter-run.js';
import { historyOf } from '../../run/ledger/history.js';
import { METHODS } from '../../run/migrate.js';
import { modelChanges } from '../../run/model-changes.js';
import { summaryHash } from '../../run/open-intact.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES, writeRecord } from '../../run/run-folder.js';
import { analyseRun, resultsOf } from '../results/analyse-run.js';
import { renderRun, writeFiles } from '../results/render-run.js';
import { withoutData } from '../results/stored-summary.js';

/** Analyses a run that has all its decisions, enters it in the ledger, and writes its summary and report. */
export async function finishRun(
  specPath: string,
  begun: RunWithData,
  progress: Progress,
): Promise<Summary> {
  const record = {
    ...begun.record,
    methods: METHODS,
    finished_at: begun.record.finished_at ?? new Date().toISOString(),
    model_changes: await modelChanges(begun),
  };
  const run = { ...begun, record };
  const found = await analyseRun(run, progress);
  const hashes = { whole: summaryHash(found), without_data: summaryHash(withoutData(found, run)) };
  const ledger = await enterFinish(specPath, run, { summary: hashes, ...resultsOf(found) });
  const summary = { ...found, history: historyOf(ledger, record) };
  await writeStored(join(run.folder, RUN_FILES.summary), summary);
  announceStep('writing the report', run.lock, progress);
  await writeFiles(run.folder, await renderRun(summary, run, { form: 'run', withData: true }));
  // Last, so that a run counts as finished only once all of its files are there.
  await writeRecord(run.folder, record);
  return summary;
}
