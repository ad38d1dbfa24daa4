import { join } from 'node:path';
import { analyse, type AnalysisInput } from '../analysis/analyse.js';
import type { Summary } from '../analysis/summary.js';
import { markdownReport } from '../report/markdown.js';
import { writeAtomically } from '../support/files.js';
import type { Progress } from '../support/progress.js';
import { writeStored } from '../support/stored.js';
import type { RunWithData } from './open-run.js';
import { onItems, reachedByAll } from './reached.js';
import { readDecisions } from './read-decisions.js';
import { RUN_FILES, writeRecord } from './run-folder.js';

/** What a run's figures rest on: all of it, or of a stopped run the items that every candidate reached. */
export async function scoredPart(run: RunWithData): Promise<AnalysisInput> {
  const log = join(run.folder, RUN_FILES.decisions);
  if (!run.record.stopped) return { ...run, decisions: readDecisions(log) };
  const dataset = await reachedByAll(run.lock.resolved, run.dataset, readDecisions(log));
  return { ...run, dataset, decisions: onItems(dataset, readDecisions(log)) };
}

export async function analyseRun(run: RunWithData, progress: Progress): Promise<Summary> {
  progress({ task: 'analysing' });
  return analyse(await scoredPart(run));
}

/** Analyses a run that has all its decisions, and writes its summary and report. */
export async function finishRun(run: RunWithData, progress: Progress): Promise<Summary> {
  const record = { ...run.record, finished_at: run.record.finished_at ?? new Date().toISOString() };
  const summary = await analyseRun({ ...run, record }, progress);
  await writeStored(join(run.folder, RUN_FILES.summary), summary);
  await writeAtomically(join(run.folder, RUN_FILES.markdown), markdownReport(summary));
  // Last, so that a run counts as finished only once all of its files are there.
  await writeRecord(run.folder, record);
  return summary;
}
