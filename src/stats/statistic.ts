import { ascendingOrder } from './order.js';

export interface Interval {
  lower: number;
  upper: number;
}

/** How often each row counts. All ones is the sample itself; anything else is a resample. */
export type Weights = Int32Array;

/**
 * A figure of fixed rows as a function of their weights. It sorts when it is built, so that a
 * resample costs one pass and no allocation. `total` is the sum of the weights.
 */
export interface Statistic {
  /** NaN where the figure is undefined. */
  at(weights: Weights, total: number): number;
  /** For a biased figure: what a resample contributes to each bound, in place of `at`. */
  corrected?(weights: Weights, total: number, into: Interval): void;
}

/** Each row's group, numbered from 0 without gaps. */
export interface Groups {
  of: Int32Array;
  count: number;
}

/** The statistic with every row counted once. */
export function estimateOf(statistic: Statistic, rows: number): number {
  return statistic.at(new Int32Array(rows).fill(1), rows);
}

/**
 * The mean. Of zeros and ones it is a proportion.
 *
 * @example
 * meanStatistic([1, 0, 0]).at(Int32Array.of(2, 1, 1), 4); // 0.5
 */
export function meanStatistic(values: ArrayLike<number>): Statistic {
  const own = Float64Array.from(values);
  return {
    at(weights, total) {
      let sum = 0;
      for (let row = 0; row < own.length; row++) sum += weights[row]! * own[row]!;
      return sum / total;
    },
  };
}

export type Contrast = 'minus' | 'over';

/**
 * The difference or ratio of two statistics of the same rows. Both see the same weights, which is
 * what pairs a bootstrap. A ratio is only meant for figures that cannot be negative.
 *
 * @example
 * contrastStatistic(meanStatistic([3, 5]), 'over', meanStatistic([1, 3])).at(ones, 2); // 2
 */
export function contrastStatistic(a: Statistic, contrast: Contrast, b: Statistic): Statistic {
  const combine =
    contrast === 'minus'
      ? (x: number, y: number) => x - y
      : (x: number, y: number) => (y > 0 ? Math.max(0, x) / y : NaN);
  const other = { lower: NaN, upper: NaN };
  const statistic: Statistic = {
    at: (weights, total) => combine(a.at(weights, total), b.at(weights, total)),
  };
  if (a.corrected && b.corrected) {
    statistic.corrected = (weights, total, into) => {
      a.corrected!(weights, total, into);
      b.corrected!(weights, total, other);
      into.lower = combine(into.lower, other.upper);
      into.upper = combine(into.upper, other.lower);
    };
  }
  return statistic;
}

/**
 * A quantile by linear interpolation, as if each row were repeated by its weight. It is type 7 of
 * Hyndman and Fan (1996), "Sample quantiles in statistical packages", and NumPy's default.
 *
 * @example
 * quantileStatistic([40, 10, 20], 0.75).at(Int32Array.of(1, 1, 1), 3); // 30
 */
export function quantileStatistic(values: ArrayLike<number>, share: number): Statistic {
  const order = ascendingOrder(values);
  return {
    at(weights, total) {
      if (total === 0) return NaN;
      const position = (total - 1) * share;
      const rank = Math.floor(position);
      // From the top, since the quantiles in use lie in the upper half.
      let place = order.length;
      let below = total;
      while (below > Math.min(rank + 1, total - 1)) below -= weights[order[--place]!]!;
      const next = values[order[place]!]!;
      while (below > rank) below -= weights[order[--place]!]!;
      const value = values[order[place]!]!;
      return value + (position - rank) * (next - value);
    },
  };
}
