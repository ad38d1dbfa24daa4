import type { Statistic } from './statistic.js';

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
