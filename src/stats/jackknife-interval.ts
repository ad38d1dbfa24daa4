import { studentCriticalValue } from './beta.js';
import type { Groups, Interval, Statistic } from './statistic.js';

export interface JackknifePlan {
  rows: number;
  groups?: Groups;
  level: number;
  /** The degrees of freedom. The default is one less than the number of groups or rows. */
  freedom?: number;
  /** Multiplies the variance. */
  inflation?: number;
  /**
   * Moves the upper bound further out, for a mean with a long upper tail. A sample that misses the
   * tail has both a low mean and a low standard error.
   */
  skewed?: boolean;
}

/**
 * Each omission costs a pass over the rows, so with more units than this, several are omitted at
 * once.
 */
const MAX_OMISSIONS = 10_000;

/**
 * Student's t interval, with the standard error that leaving out each group (or row) in turn
 * gives. It is symmetric on the logit scale of a bounded range, and on the log scale of a range
 * with only a floor. The bounds are NaN where an omission leaves the statistic undefined, or none
 * moves it. It does not suit a statistic that jumps, such as a quantile. See Miller (1974), "The
 * jackknife: a review".
 *
 * @example
 * jackknifeInterval(meanStatistic([1, 2, 3]), [-Infinity, Infinity], { rows: 3, level: 0.95 });
 * // { lower: -0.484, upper: 4.484 }
 */
export function jackknifeInterval(
  statistic: Statistic,
  [floor, ceiling]: readonly [number, number],
  { rows, groups, level, freedom, inflation = 1, skewed }: JackknifePlan,
): Interval & { constant?: true } {
  const weights = new Int32Array(rows).fill(1);
  const estimate = statistic.at(weights, rows);
  const count = Math.min(MAX_OMISSIONS, groups?.count ?? rows);
  const members = Array.from({ length: count }, (): number[] => []);
  for (let row = 0; row < rows; row++) members[(groups?.of[row] ?? row) % count]!.push(row);
  const replicates = members.map((left) => {
    for (const row of left) weights[row] = 0;
    const value = statistic.at(weights, rows - left.length);
    for (const row of left) weights[row] = 1;
    return value;
  });
  const mean = replicates.reduce((sum, value) => sum + value, 0) / count;
  const squares = replicates.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const error = Math.sqrt((squares * (count - 1)) / count);
  // Sums of equal values differ in their last bits from one omission to the next.
  if (error <= 1e-11 * Math.abs(estimate)) return { lower: NaN, upper: NaN, constant: true };
  if (Number.isNaN(error)) return { lower: NaN, upper: NaN };

  const reach = studentCriticalValue(level, freedom ?? count - 1) * error * Math.sqrt(inflation);
  const [below, above] = [estimate - floor, ceiling - estimate];
  const moved = (step: number): number => {
    if (floor === -Infinity) return estimate + step;
    if (ceiling === Infinity) return floor + below * Math.exp(step / below);
    const odds = (above / below) * Math.exp(-step / below - step / above);
    return floor + (ceiling - floor) / (1 + odds);
  };
  return { lower: moved(-reach), upper: moved(skewed ? reach + reach ** 2 / (2 * below) : reach) };
}
