// The metrics that depend on the order of rows by a score.
import { groupBy } from '../../../core/support/records.js';
import { sum } from './arithmetic.js';
import type { Formula, Row, Weights } from './rows.js';

/** The row numbers of each fold. */
export const byFold = (rows: Row[]): number[][] => [
  ...groupBy(rows.keys(), (at) => rows[at]!.item.fold).values(),
];

/** Some row numbers from the highest score down, with a flag on the last row of each tie. */
export function descending(
  places: number[],
  scoreAt: (at: number) => number,
): { order: Int32Array; last: Uint8Array } {
  const sorted = places.map((at) => ({ at, score: scoreAt(at) })).sort((a, b) => b.score - a.score);
  return {
    order: Int32Array.from(sorted, ({ at }) => at),
    last: Uint8Array.from(sorted, ({ score }, place) => Number(score !== sorted[place + 1]?.score)),
  };
}

/** The chance that a high row scores above a low row of the same fold. Ties count half. */
export function separation(isHigh: (row: Row) => boolean, score: (row: Row) => number): Formula {
  return {
    weighted(rows) {
      const high = Uint8Array.from(rows, (row) => Number(isHigh(row)));
      const folds = byFold(rows).map((fold) => descending(fold, (at) => score(rows[at]!)));
      return (weights) => {
        const counts = folds.map(({ order, last }) => countPairs(order, last, high, weights));
        return sum(counts.map(({ wins }) => wins)) / sum(counts.map(({ pairs }) => pairs));
      };
    },
  };
}

/** The pairs of a high and a low row, and those that the high row wins. */
function countPairs(
  order: Int32Array,
  last: Uint8Array,
  high: Uint8Array,
  weights: Weights,
): { wins: number; pairs: number } {
  let twiceWins = 0;
  let highs = 0;
  let lows = 0;
  let highsAbove = 0;
  let lowsAbove = 0;
  for (let place = 0; place < order.length; place++) {
    const at = order[place]!;
    const weight = weights[at]! * high[at]!;
    highs += weight;
    lows += weights[at]! - weight;
    if (!last[place]) continue;
    twiceWins += (lows - lowsAbove) * (highs + highsAbove);
    highsAbove = highs;
    lowsAbove = lows;
  }
  return { wins: twiceWins / 2, pairs: highs * lows };
}

/** The mean, over rows, of the error rate among the rows of its fold that are at least as confident. */
export function riskArea(rows: Row[]): (weights: Weights) => number {
  const isWrong = Uint8Array.from(rows, (row) => Number(!row.right));
  const folds = byFold(rows).map((fold) => descending(fold, (at) => rows[at]!.confidence!));
  return (weights) => {
    let [area, total] = [0, 0];
    for (const { order, last } of folds) {
      let [kept, wrong, counted] = [0, 0, 0];
      for (let place = 0; place < order.length; place++) {
        const at = order[place]!;
        kept += weights[at]!;
        wrong += weights[at]! * isWrong[at]!;
        if (!last[place] || kept === counted) continue;
        area += ((kept - counted) * wrong) / kept;
        counted = kept;
      }
      total += kept;
    }
    return area / total;
  };
}
