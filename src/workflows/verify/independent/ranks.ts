// The metrics that depend on the order of rows by a score.
import { usesRelease1Methods } from '../../../core/methods.js';
import { groupBy } from '../../../core/support/records.js';
import { count, sum } from './arithmetic.js';
import type { Context, Formula, Weights } from './formula.js';
import type { Row } from './rows.js';

/** The row numbers of each fold. Release 1 pooled the folds. */
export const byFold = (rows: Row[], { spec }: Context): number[][] => [
  ...groupBy(rows.keys(), (at) => (usesRelease1Methods(spec) ? 0 : rows[at]!.item.fold)).values(),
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
export function separation(
  isHigh: (row: Row) => boolean,
  score: (row: Row) => number,
  context: Context,
): Formula {
  return {
    isAuroc: true,
    masses: (rows) => [true, false].map((side) => rows.map((row) => Number(isHigh(row) === side))),
    weighted(rows) {
      const high = Uint8Array.from(rows, (row) => Number(isHigh(row)));
      const folds = byFold(rows, context).map((fold) => descending(fold, (at) => score(rows[at]!)));
      return (weights) => {
        const counts = folds.map(({ order, last }) => countPairs(order, last, high, weights));
        return sum(counts.map(({ wins }) => wins)) / sum(counts.map(({ pairs }) => pairs));
      };
    },
    omitting: (rows) => separationWithout(rows.map(isHigh), rows.map(score), byFold(rows, context)),
  };
}

/**
 * Leaving out some rows removes each won pair that one of them is in. A pair of two such rows is
 * removed twice, so it is added back. This needs no pass over the other rows.
 */
function separationWithout(
  high: boolean[],
  scores: number[],
  folds: number[][],
): (unit: number[]) => number {
  const foldOf = new Int32Array(high.length);
  folds.forEach((fold, number) => fold.forEach((at) => (foldOf[at] = number)));
  /** The classes of some rows, and the pairs that are won among them. `each` gets each row's. */
  const tally = (
    places: number[],
    each?: Float64Array,
  ): Record<'wins' | 'highs' | 'lows', number> => {
    const { order, last } = descending(places, (at) => scores[at]!);
    const lows = count(places, (at) => !high[at]);
    const seen = { wins: 0, highs: 0, lows: 0, rows: 0 };
    for (let end = 0, tiedHighs = 0; end < order.length; end++) {
      tiedHighs += Number(high[order[end]!]);
      if (!last[end]) continue;
      const tiedLows = end + 1 - seen.rows - tiedHighs;
      const ofHigh = lows - seen.lows - tiedLows / 2;
      for (; seen.rows <= end; seen.rows++) {
        const at = order[seen.rows]!;
        if (each) each[at] = high[at] ? ofHigh : seen.highs + tiedHighs / 2;
      }
      seen.wins += tiedHighs * ofHigh;
      seen.highs += tiedHighs;
      seen.lows += tiedLows;
      tiedHighs = 0;
    }
    return seen;
  };
  const wonBy = new Float64Array(high.length);
  const whole = folds.map((fold) => tally(fold, wonBy));
  const allWins = sum(whole.map(({ wins }) => wins));
  const allPairs = sum(whole.map(({ highs, lows }) => highs * lows));
  return (unit) => {
    let wins = allWins - sum(unit.map((at) => wonBy[at]!));
    let pairs = allPairs;
    for (const [fold, places] of groupBy(unit, (at) => foldOf[at]!)) {
      const [all, gone] = [whole[fold]!, tally(places)];
      wins += gone.wins;
      pairs += (all.highs - gone.highs) * (all.lows - gone.lows) - all.highs * all.lows;
    }
    return wins / pairs;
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
export function riskArea(rows: Row[], context: Context): (weights: Weights) => number {
  const isWrong = Uint8Array.from(rows, (row) => Number(!row.right));
  const folds = byFold(rows, context).map((fold) =>
    descending(fold, (at) => rows[at]!.confidence!),
  );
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
