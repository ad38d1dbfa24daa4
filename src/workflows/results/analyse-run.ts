import { join } from 'node:path';
import { analyse, type AnalysisInput } from '../../analysis/analyse.js';
import type { ScoredRun } from '../../analysis/scored-run.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import type { Decision } from '../../run/decision.js';
import type { Results } from '../../run/ledger/enter-run.js';
import { historyOf } from '../../run/ledger/history.js';
import { finishOf, readLedger, type Headline } from '../../run/ledger/ledger.js';
import { readManifest } from '../../run/manifest.js';
import { hasCurrentMethods } from '../../run/migrate.js';
import { namesForLedger } from '../../run/model-changes.js';
import type { RunWithData } from '../../run/open-run.js';
import { firstRows } from '../../run/plan-calls.js';
import { beforeFirstGap, onItems, reachedByAll } from '../../run/reached.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { withoutData } from './stored-summary.js';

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

/** Reads a finished run's decisions into columns. `inMemory` holds them, if they were already read. */
export async function scoreRun(run: RunWithData, inMemory?: readonly Decision[]): Promise<ScoredRun> {
  const spec = run.lock.resolved;
  const { dataset: all, decisions, planned } = await scoredPart(run, inMemory);
  // If no candidate was asked the calibration rows, a gate that is tried later is cross-fitted.
  const dataset = spec.calibrated?.length === 0 ? { ...all, calibration: [] } : all;
  return { spec, dataset, planned, decisionTable: await tabulateDecisions(spec, dataset, decisions) };
}

/** The summary of a finished run by the current methods, from its own files. */
export async function analyseRun(
  run: RunWithData,
  progress: Progress,
  inMemory?: readonly Decision[],
): Promise<Summary> {
  progress({ task: 'analysing' });
  const { folder, record } = run;
  const ledger = await readLedger(join(folder, RUN_FILES.ledger));
  const summary: Summary = await analyse(await scoredPart(run, inMemory));
  if (!hasCurrentMethods(record))
    summary.recorded = { verdicts: finishOf(ledger, record.id)?.verdicts ?? {} };
  summary.history = historyOf(ledger, record);
  const withheld = (await readManifest(folder))?.form === 'without-data';
  return withheld ? withoutData(summary, run) : summary;
}

const headline = ({ estimate, lower, upper, n, unit }: Headline): Headline => ({ estimate, lower, upper, n, unit });

/** What the ledger keeps of a summary, so that a run can be listed after its folder is gone. */
export function resultsOf({ hypotheses, measures, candidates }: Summary): Results {
  const used = Object.values(hypotheses).flatMap((hypothesis) => hypothesis.measures);
  return {
    verdicts: mapValues(hypotheses, ({ verdict }) => verdict),
    measures: Object.fromEntries(used.map((name) => [name, headline(measures[name]!)])),
    accuracy: mapValues(candidates, ({ questions }) =>
      mapValues(questions, ({ accuracy }) => headline(accuracy)),
    ),
    models: mapValues(candidates, ({ models }) => namesForLedger(models)),
  };
}
