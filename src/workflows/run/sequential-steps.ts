import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { recalibratedStudy } from '../../analysis/calibration/recalibrated-study.js';
import { gatedStudy } from '../../analysis/gate/gated-study.js';
import { canStopEarly } from '../../analysis/sequential/obstacles.js';
import { isSettled, lookAt, lookSizes } from '../../analysis/sequential/stopping-rule.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import type { Step } from '../../run/calls/run-candidates.js';
import { BASE_ARM, type Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { testOrder } from '../../run/plan-calls.js';
import { RUN_FILES } from '../../run/run-folder.js';

/**
 * The steps of a sequential run. The rule is checked only when every call up to a look has its
 * decision, so the stopping row does not depend on concurrency or on resuming. It sets
 * `record.sequential`.
 */
export async function* sequentialSteps(run: RunWithData): AsyncGenerator<Step> {
  const spec = run.lock.resolved;
  const ordered = testOrder(spec, run.dataset.test);
  const firstRows = (size: number): Set<string> =>
    new Set([...run.dataset.calibration, ...ordered.slice(0, size)].map(({ id }) => id));
  const readLog = logFollower(join(run.folder, RUN_FILES.decisions));

  let rows = ordered.length;
  for (const size of canStopEarly(spec) ? lookSizes(ordered) : []) {
    const asked = firstRows(size);
    yield (call): boolean => isScored(call) && asked.has(call.item);
    const dataset = { ...run.dataset, test: run.dataset.test.filter(({ id }) => asked.has(id)) };
    const decisions = (await readLog()).filter(({ item }) => asked.has(item));
    const decisionTable = await tabulateDecisions(spec, dataset, decisions);
    const study = recalibratedStudy({ spec, dataset, decisionTable, planned: ordered });
    const look = lookAt(spec.gate ? gatedStudy(study, spec.gate) : study);
    if (
      !isSettled(
        spec,
        look(() => true),
      )
    )
      continue;
    rows = size;
    break;
  }
  // The last step also asks the probes and repeats of the rows that are scored.
  const scored = firstRows(rows);
  yield ({ item }): boolean => scored.has(item);
  run.record.sequential = { rows, of: ordered.length };
}

function isScored({ repeat, arm }: Pick<Decision, 'repeat' | 'arm'>): boolean {
  return repeat === 0 && arm === BASE_ARM;
}

/** Returns the scored decisions of a growing log, and parses each line only once. */
function logFollower(path: string): () => Promise<Decision[]> {
  const decisions: Decision[] = [];
  let start = 0;
  return async () => {
    const added = await text(createReadStream(path, { start }));
    start += Buffer.byteLength(added);
    for (const line of added.split('\n')) {
      const decision = line.trim() === '' ? undefined : (JSON.parse(line) as Decision);
      if (decision && isScored(decision)) decisions.push(decision);
    }
    return decisions;
  };
}
