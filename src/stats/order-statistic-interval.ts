import { binomialCdf } from './binomial-cdf.js';
import { bisect } from './bisect.js';
import type { Interval } from './statistic.js';

/**
 * Two of the values between which a quantile lies with probability at least `level`, whatever the
 * distribution: the count of values below a quantile is binomial. A bound is infinite where even
 * the outermost value will not do. For grouped rows, `trials` is their effective number.
 *
 * @example
 * orderStatisticInterval([1, 2, 3, 4, 5, 6], 0.5, 0.95); // { lower: 1, upper: 6 }
 */
export function orderStatisticInterval(
  values: ArrayLike<number>,
  share: number,
  level: number,
  trials = values.length,
): Interval {
  const sorted = Float64Array.from(values).sort();
  const whole = Math.max(1, Math.floor(trials));
  /** How many values lie at or beyond the bound, on the side that holds `chance` of them. */
  const depth = (chance: number): number => {
    const isRare = (count: number): boolean =>
      binomialCdf(Math.floor(count), whole, chance) <= (1 - level) / 2;
    return Math.floor((Math.round(bisect(isRare, 0, whole)) * sorted.length) / whole);
  };
  return {
    lower: sorted[depth(share) - 1] ?? -Infinity,
    upper: sorted[sorted.length - depth(1 - share)] ?? Infinity,
  };
}
