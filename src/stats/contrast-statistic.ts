import type { Statistic } from './statistic.js';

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
