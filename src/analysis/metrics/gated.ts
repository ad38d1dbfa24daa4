import { PERCENTILES, ranksByRisk, type GateSettings } from '../../core/gate-schema.js';
import { note, type Note } from '../../core/note.js';
import { ACT } from '../../core/policy.js';
import { milliseconds } from '../../core/support/duration.js';
import { shortcutsOf } from '../../points/point.js';
import { contrastStatistic, meanStatistic } from '../../stats/statistic.js';
import type { Columns } from '../columns.js';
import { relativeCosts } from '../gate/fit-policy.js';
import {
  ANY_QUESTION,
  isAlone,
  proportionWhenAlone,
  type Estimator,
  type Metric,
  type Sample,
} from './metric.js';
import { wholeWaits } from './time-and-cost.js';

export const coverage: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  questionTypes: ANY_QUESTION,
  gated: true,
  describe: () => 'gate coverage',
  needs: () => [],
  build: ({ columns }) => ({ hits: columns.tier.map((tier) => (tier === ACT ? 1 : 0)) }),
};

const neverActs = (candidate: string): Note =>
  note('never_acts', `The gate of ${candidate} acts on none of these rows.`);

export const selectiveError: Metric = {
  unit: 'share',
  range: [0, 1],
  family: proportionWhenAlone,
  questionTypes: ANY_QUESTION,
  gated: true,
  describe: () => 'selective error',
  needs: () => [],
  scope: (measure) =>
    isAlone(measure)
      ? { holds: ({ tier }, row) => tier[row] === ACT, whyEmpty: neverActs(measure.of) }
      : undefined,
  build: (sample) =>
    isAlone(sample.measure) ? { hits: wrongActs(sample) } : lossPerAct(sample, []),
};

export const weightedError: Metric = {
  ...selectiveError,
  family: 'mean',
  unit: 'score',
  range: [0, Infinity],
  describe: () => 'cost-weighted selective error',
  build: (sample) => lossPerAct(sample, relativeCosts(sample.gate!, sample.question.options)),
};

/** A harm gate acts by taking the shortcut, which is wrong if the label is not a shortcut. */
function wrongActs({ columns, question, gate, point }: Sample): Uint8Array {
  if (!ranksByRisk(gate)) return columns.right.map((right) => 1 - right);
  const shortcuts = shortcutsOf(point!);
  return Uint8Array.from(columns.label, (at) => Number(!shortcuts.includes(question.options[at]!)));
}

function lossPerAct(sample: Sample, costs: readonly number[]): Estimator {
  const { candidate, columns } = sample;
  const wrong = wrongActs(sample);
  const acted = Float64Array.from(columns.tier, (tier) => (tier === ACT ? 1 : 0));
  if (!acted.includes(1)) return { reason: neverActs(candidate) };
  const loss = acted.map((act, row) =>
    act && wrong[row] ? (costs[columns.answer[row]!] ?? 1) : 0,
  );
  return {
    statistic: contrastStatistic(meanStatistic(loss), 'over', meanStatistic(acted)),
    rowWeights: [acted],
  };
}

/** The right answers that came by the deadline: the budget of the highest percentile that has one. */
export function onTime({ right, wait }: Columns, { latency = {} }: GateSettings): Uint8Array {
  const budget = PERCENTILES.flatMap((percentile) => latency[percentile] ?? []).at(-1);
  if (budget === undefined) return right;
  const deadline = milliseconds(budget)!;
  return right.map((hit, row) => (wait[row]! <= deadline ? hit : 0));
}

export const accuracyWithinBudget: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  questionTypes: ANY_QUESTION,
  gated: true,
  timed: true,
  describe: () => 'accuracy within the latency budget',
  needs: () => [],
  build({ candidate, columns, gate }) {
    if (gate!.latency === undefined) return { hits: columns.right };
    const timed = wholeWaits(candidate, columns);
    return 'reason' in timed ? timed : { hits: onTime(columns, gate!), notes: timed.notes };
  },
};
