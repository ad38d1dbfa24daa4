import type { ScoredRun } from '../../analysis/scored-run.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import type { Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { scoredPart } from '../run/finish-run.js';

/** Reads a finished run's decisions into columns. `inMemory` holds them, if they were already read. */
export async function scoreRun(
  run: RunWithData,
  inMemory?: readonly Decision[],
): Promise<ScoredRun> {
  const spec = run.lock.resolved;
  const { dataset, decisions } = await scoredPart(run, inMemory);
  return { spec, dataset, decisionTable: await tabulateDecisions(spec, dataset, decisions) };
}
