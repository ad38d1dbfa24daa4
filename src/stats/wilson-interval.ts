import { criticalValue } from './critical-value.js';
import type { Interval } from './statistic.js';

/**
 * The proportions that a score test would not reject. Unlike the normal interval, it keeps its
 * width at 0 and 1. See Wilson (1927), "Probable inference, the law of succession, and
 * statistical inference".
 *
 * @example
 * wilsonInterval(174, 200, 0.95); // { lower: 0.8163, upper: 0.9097 }
 */
export function wilsonInterval(hits: number, trials: number, level: number): Interval {
  const z = criticalValue(level);
  const centre = (hits + (z * z) / 2) / (trials + z * z);
  const reach = (z * Math.sqrt((hits * (trials - hits)) / trials + (z * z) / 4)) / (trials + z * z);
  return { lower: hits === 0 ? 0 : centre - reach, upper: hits === trials ? 1 : centre + reach };
}
