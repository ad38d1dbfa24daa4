import { incompleteBeta } from './beta.js';
import { binomialCdf } from './distributions.js';
import { bisect } from './search.js';
import type { Interval } from './statistic.js';

/**
 * An interval for a quantile from interpolated order statistics, for any distribution. For grouped
 * rows, `trials` is their effective number. A bound is infinite if even the outermost value is not
 * far enough out. See Hutson (1999), "Calculating nonparametric confidence intervals for quantiles
 * using fractional order statistics".
 *
 * @example
 * quantileInterval([1, 2, 3, 4, 5, 6], 0.5, 0.95); // { lower: 1.22, upper: 5.78 }
 */
export function quantileInterval(
  values: ArrayLike<number>,
  share: number,
  level: number,
  trials = values.length,
): Interval {
  const sorted = Float64Array.from(values).sort();
  const rows = sorted.length;
  /** The rank of the bound, counted from the end that has the share `tail` beyond the quantile. */
  const depth = (tail: number): number | undefined => {
    const isSafe = (rank: number): boolean =>
      incompleteBeta(tail, rank, trials + 1 - rank) >= (1 + level) / 2;
    return isSafe(1) ? (bisect(isSafe, 1, trials) * (rows + 1)) / (trials + 1) : undefined;
  };
  const valueAt = (rank: number): number => {
    const place = Math.min(rows, Math.max(1, rank)) - 1;
    const [below, above] = [sorted[Math.floor(place)]!, sorted[Math.ceil(place)]!];
    return below === above ? below : below + (place % 1) * (above - below);
  };
  const [low, high] = [depth(share), depth(1 - share)];
  return {
    lower: low === undefined ? -Infinity : valueAt(low),
    upper: high === undefined ? Infinity : valueAt(rows + 1 - high),
  };
}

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
