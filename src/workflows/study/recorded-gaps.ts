import {
  ANSWER,
  CERTAINTY,
  COST,
  DISTRIBUTION,
  LATENCY,
  SECOND_ANSWER,
  type Need,
} from '../../analysis/metrics/metric.js';
import { metricOf } from '../../analysis/metrics/table.js';
import { tabulateDecisions, type DecisionTable } from '../../analysis/tabulate-decisions.js';
import { kindOf } from '../../candidates/kinds.js';
import type { Problem } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import type { Decision } from '../../run/decision.js';
import { contextOf, type LoadedStudy } from '../../run/loaded-study.js';
import { callPlanner } from '../../run/plan-calls.js';
import { toDecisions } from '../../run/to-decisions.js';

/** What a file of recorded answers must hold to meet each need. None of them reveals a result. */
const REMEDIES = new Map<Need, string>([
  [CERTAINTY, 'Name a `confidence` or `probabilities` column under `columns:`.'],
  [
    DISTRIBUTION,
    'Name `probabilities` under `columns:`. For one column per option, write `probabilities: p_*`.',
  ],
  [LATENCY, 'Name a `latency_ms` or `latency_s` column under `columns:`.'],
  [COST, 'Name `cost_usd` under `columns:`, or name the token counts and give a `price:`.'],
  [SECOND_ANSWER, 'A file of recorded answers has only one answer for each item.'],
]);

/** Warns about each measure that needs something which a recorded candidate's file does not hold. */
export async function recordedGaps(study: LoadedStudy, progress: Progress): Promise<Problem[]> {
  const { measures, candidates } = study.spec;
  const tables = new Map<string, DecisionTable>();
  const problems: Problem[] = [];
  for (const [name, measure] of Object.entries(measures)) {
    const needs = metricOf(measure)
      .needs(measure)
      .filter((need) => REMEDIES.has(need));
    for (const candidate of new Set([measure.of, measure.minus, measure.over])) {
      const config = candidate === undefined ? undefined : candidates[candidate];
      if (!candidate || !config || kindOf(config).runs !== 'recorded' || needs.length === 0)
        continue;
      if (!tables.has(candidate)) tables.set(candidate, await replay(study, candidate, progress));
      const columns = tables.get(candidate)!.columns(candidate, measure.question!, 'test');
      const answered = [...study.items.test.keys()].filter((row) => ANSWER.met(columns, row));
      for (const need of needs) {
        const lacking = answered.filter((row) => !need.met(columns, row)).length;
        if (lacking === 0) continue;
        const effect = lacking === answered.length ? 'cannot be computed' : 'leaves out some rows';
        problems.push({
          path: ['measures', name],
          message: `measure "${name}" ${effect}: "${candidate}" has no ${need.name} in ${count(lacking)} of its ${count(answered.length)} test answers`,
          hint: REMEDIES.get(need),
          warning: true,
        });
      }
    }
  }
  return problems;
}

async function replay(
  study: LoadedStudy,
  name: string,
  progress: Progress,
): Promise<DecisionTable> {
  const config = study.spec.candidates[name]!;
  const spec = { ...study.spec, candidates: { [name]: config } };
  const candidate = await kindOf(config).create(config, contextOf(study, name, progress));
  const { signal } = new AbortController();
  async function* decisions(): AsyncGenerator<Decision> {
    for (const call of callPlanner({ spec, items: study.items })(name)) {
      const reply = await candidate.decide({ ...call, id: call.item, signal });
      yield* toDecisions(call, call.questions, reply, undefined);
    }
  }
  return tabulateDecisions(spec, study.items, decisions());
}
