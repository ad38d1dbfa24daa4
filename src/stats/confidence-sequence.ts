import { bisect, firstPassing } from './search.js';
import type { Groups, Interval } from './statistic.js';

/** The shares of its wealth that each of eight gamblers bets, from 0.02 to 0.8 in equal ratios. */
const STAKES = Array.from({ length: 8 }, (_, at) => 0.02 * 40 ** (at / 7));

export interface SequenceDesign {
  /** The chance that the bounds hold at every sample size at once. */
  level: number;
  /** A group is one bet. Without groups, each row is. */
  groups?: Groups;
  /**
   * The size of the largest group that could be drawn, seen or not. Bets are scaled by it, so that
   * none can lose more than its stake. The default is 1, for independent rows.
   */
  largest?: number;
}

/** `count` bets on groups of `size` rows, whose values sum to `sum`. */
interface Bets {
  sum: number;
  size: number;
  count: number;
}

/**
 * Bounds on a mean of values within `range` that hold wherever sampling stops. A mean is rejected
 * once betting against it has multiplied the wealth by 2 ÷ (1 − level), which by Ville's inequality
 * rarely ever happens to the true mean. See Waudby-Smith and Ramdas (2024), "Estimating means of
 * bounded random variables by betting".
 *
 * @example
 * meanSequence(new Array(100).fill(1), [0, 1], { level: 0.99 }); // { lower: 0.913, upper: 1 }
 */
export function meanSequence(
  values: ArrayLike<number>,
  [floor, ceiling]: readonly [number, number],
  design: SequenceDesign,
): Interval {
  const bets = betsOn(values, design.groups);
  const lowest = (own: Bets[]): number =>
    bisect((mean) => isAbove(own, mean, design), 0, ceiling - floor);
  const fromFloor = bets.map((bet) => ({ ...bet, sum: bet.sum - floor * bet.size }));
  const fromCeiling = bets.map((bet) => ({ ...bet, sum: ceiling * bet.size - bet.sum }));
  const [lower, upper] = [fromFloor, fromCeiling].map((own) =>
    own.every(({ sum }) => sum <= 0) ? 0 : lowest(own),
  );
  return { lower: floor + lower!, upper: ceiling - upper! };
}

/**
 * Bounds on a quantile that hold wherever sampling stops, from bets on the share of values on
 * either side of each observed value. A bound that the values cannot give is infinite.
 */
export function quantileSequence(
  values: ArrayLike<number>,
  share: number,
  design: SequenceDesign,
): Interval {
  const own = Float64Array.from(values);
  const sorted = own.toSorted();
  const exceeds = (isHit: (value: number) => boolean, chance: number): boolean =>
    isAbove(
      betsOn(
        own.map((value) => Number(isHit(value))),
        design.groups,
      ),
      chance,
      design,
    );
  const first = (passes: (bound: number) => boolean): number =>
    firstPassing(-1, sorted.length, (at) => passes(sorted[at]!));
  return {
    lower:
      sorted[first((bound) => !exceeds((value) => value >= bound, 1 - share)) - 1] ?? -Infinity,
    upper: sorted[first((bound) => exceeds((value) => value <= bound, share))] ?? Infinity,
  };
}

/** Equal bets are counted together, so that a proportion costs the same at any size. */
function betsOn(values: ArrayLike<number>, groups: Groups | undefined): Bets[] {
  const sums = new Float64Array(groups?.count ?? values.length);
  const sizes = new Int32Array(sums.length);
  for (let row = 0; row < values.length; row++) {
    const unit = groups ? groups.of[row]! : row;
    sums[unit]! += values[row]!;
    sizes[unit]!++;
  }
  const bySize = new Map<number, Map<number, Bets>>();
  sums.forEach((sum, unit) => {
    const size = sizes[unit]!;
    const bySum = bySize.get(size) ?? bySize.set(size, new Map()).get(size)!;
    const bets = bySum.get(sum) ?? bySum.set(sum, { sum, size, count: 0 }).get(sum)!;
    bets.count++;
  });
  return [...bySize.values()].flatMap((bySum) => [...bySum.values()]);
}

/** Whether the bets show that a mean of values of 0 or more is above `mean`. */
function isAbove(
  bets: readonly Bets[],
  mean: number,
  { level, largest = 1 }: SequenceDesign,
): boolean {
  let wealth = 0;
  for (const stake of STAKES) {
    let log = 0;
    for (const { sum, size, count } of bets)
      log += count * Math.log1p((stake * (sum / mean - size)) / largest);
    wealth += Math.exp(log) / STAKES.length;
  }
  return wealth >= 2 / (1 - level);
}
