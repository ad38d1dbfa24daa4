import { note, type Note } from '../../core/note.js';
import { ACT } from '../../core/policy.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { meanStatistic } from '../../stats/statistic.js';
import type { Columns } from '../columns.js';
import { ANY_QUESTION, type Metric, type Sample, type Undefined } from './metric.js';
import { waitQuantile } from './time-and-cost.js';

// The candidate is always asked. The fallback is asked too wherever the gate does not act.

const CASCADE = {
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('fallback'),
  gated: true,
  needs: () => [],
} as const satisfies Partial<Metric>;

export const cascadeAccuracy: Metric = {
  ...CASCADE,
  unit: 'share',
  family: 'proportion',
  range: [0, 1],
  describe: ({ fallback }) => `cascade accuracy (then ${fallback})`,
  build(sample) {
    const { tier, right } = sample.columns;
    const second = sample.columnsOf(sample.measure.fallback!);
    return { hits: right.map((hit, row) => (tier[row] === ACT ? hit : second.right[row]!)) };
  },
};

export function cascadeLatency(percentile: number): Metric {
  return {
    ...CASCADE,
    unit: 'ms',
    family: 'quantile',
    range: [0, Infinity],
    describe: ({ fallback }) => `cascade p${percentile} latency (then ${fallback})`,
    build(sample) {
      const waits = bothStages(sample, 'wait', 'latency');
      if ('reason' in waits) return waits;
      const { failure } = sample.columnsOf(sample.measure.fallback!);
      const unanswered = (row: number): boolean =>
        sample.columns.tier[row] !== ACT && failure[row]! > 0;
      const whole = waits.sums.map((ms, row) => (unanswered(row) ? Infinity : ms));
      return { ...waitQuantile(sample.measure.fallback!, whole, percentile), notes: waits.notes };
    },
  };
}

export const cascadeCost: Metric = {
  ...CASCADE,
  unit: 'usd_per_1000',
  family: 'mean',
  range: [0, Infinity],
  describe: ({ fallback }) => `cascade cost per 1,000 decisions (then ${fallback})`,
  build(sample) {
    const costs = bothStages(sample, 'cost', 'cost');
    if ('reason' in costs) return costs;
    return { statistic: meanStatistic(costs.sums.map((usd) => usd * 1000)), notes: costs.notes };
  },
};

/**
 * Adds the two stages row by row. A missing value is an error, because skipping the row would
 * favour the cascade.
 */
function bothStages(
  sample: Sample,
  column: 'wait' | 'cost',
  noun: string,
): { sums: Float64Array; notes: Note[] } | Undefined {
  const { candidate, columns, measure } = sample;
  const second = sample.columnsOf(measure.fallback!);
  const lacking = new Set<string>();
  let unmeasured = 0;
  const of = (name: string, stage: Columns, row: number): number => {
    if (!Number.isNaN(stage[column][row])) return stage[column][row]!;
    if (stage.failure[row]) unmeasured++;
    else lacking.add(name);
    return 0;
  };
  const sums = Float64Array.from(
    columns.tier,
    (tier, row) =>
      of(candidate, columns, row) + (tier === ACT ? 0 : of(measure.fallback!, second, row)),
  );
  if (lacking.size > 0)
    return {
      reason: note('lacking', `${[...lacking].join(' and ')} gave no ${noun} on some rows.`, {
        lacks: noun,
      }),
    };
  const says = `${unmeasured} failed calls have no ${noun}, and count as 0.`;
  return {
    sums,
    notes: unmeasured > 0 ? [note('failures_count_as_0', says, { rows: unmeasured })] : [],
  };
}
