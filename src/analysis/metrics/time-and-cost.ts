import { note, type Explained, type Note } from '../../core/note.js';
import { meanStatistic, quantileStatistic } from '../../stats/statistic.js';
import { countWhere, type Columns } from '../columns.js';
import {
  ANSWER,
  ANY_QUESTION,
  COST,
  LATENCY,
  type Estimator,
  type Metric,
  type Undefined,
} from './metric.js';

export function latency(percentile: number): Metric {
  const share = percentile / 100;
  return {
    unit: 'ms',
    range: [0, Infinity],
    family: 'quantile',
    assumes: () => ['latency'],
    questionTypes: ANY_QUESTION,
    omitsTimeouts: true,
    describe: () => `p${percentile} latency`,
    needs: () => [ANSWER, LATENCY],
    build: ({ columns }) => ({
      statistic: quantileStatistic(columns.latency, share),
      quantile: { values: columns.latency, share },
    }),
  };
}

/** Replaces an infinite wait, because interpolating with Infinity gives NaN even at weight 0. */
const NEVER = 1e200;

/**
 * A percentile of the total wait, including retries and back-off. A failure counts as an infinite
 * wait.
 */
export function wait(percentile: number): Metric {
  return {
    unit: 'ms',
    range: [0, Infinity],
    family: 'quantile',
    questionTypes: ANY_QUESTION,
    describe: () => `p${percentile} of the whole wait`,
    needs: () => [],
    build({ candidate, columns }) {
      const found = wholeWaits(candidate, columns);
      if ('reason' in found) return found;
      return { ...waitQuantile(candidate, found.waits, percentile), notes: found.notes };
    },
  };
}

export function wholeWaits(
  candidate: string,
  { wait, failure }: Columns,
): { waits: Float64Array; notes: Note[] } | Undefined {
  const untimed = countWhere(wait, (ms, row) => Number.isNaN(ms) && !failure[row]);
  if (untimed > 0 && untimed === countWhere(failure, (kind) => !kind))
    return { reason: note('lacking', 'gave no latency.', { candidate, lacks: 'latency' }) };
  return {
    waits: wait.map((ms, row) => (failure[row] || Number.isNaN(ms) ? Infinity : ms)),
    notes:
      untimed > 0
        ? [
            note('untimed', `gave no latency for ${untimed} answers, which count as late.`, {
              candidate,
              rows: untimed,
            }),
          ]
        : [],
  };
}

export function waitQuantile(who: string, waits: Float64Array, percentile: number): Estimator {
  const quantile = quantileStatistic(
    waits.map((ms) => Math.min(ms, NEVER)),
    percentile / 100,
  );
  const at: typeof quantile.at = (weights, total) => {
    const ms = quantile.at(weights, total);
    return ms > NEVER / 1e100 ? Infinity : ms;
  };
  if (at(new Int32Array(waits.length).fill(1), waits.length) < Infinity)
    return { statistic: { at }, quantile: { values: waits, share: percentile / 100 } };
  const says = `failed so often that its p${percentile} wait is infinite.`;
  return { reason: note('infinite_wait', says, { candidate: who }) };
}

/** JSON cannot store Infinity, so an infinite wait is null and is recognised by its reason. */
export function isInfiniteWait({ coded }: Explained): boolean {
  return coded?.reason?.code === 'infinite_wait';
}

const amounts = ({ cost }: Columns): Float64Array => cost.map((usd) => usd * 1000);

export const cost: Metric = {
  unit: 'usd_per_1000',
  range: [0, Infinity],
  family: 'mean',
  assumes: () => ['cost'],
  unplannedSpread: 'how cost varies between items',
  questionTypes: ANY_QUESTION,
  describe: () => 'cost per 1,000 decisions',
  needs: () => [ANSWER, COST],
  amounts,
  build: ({ columns }) => ({ statistic: meanStatistic(amounts(columns)) }),
};
