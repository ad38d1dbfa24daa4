import { bisect } from './bisect.js';
import { criticalValue } from './critical-value.js';
import type { Interval } from './statistic.js';

/**
 * The differences of paired proportions that a score test would not reject. At a difference of 0
 * that test is McNemar's. Counts may be fractional. See Tango (1998), "Equivalence test and
 * confidence interval for the difference in proportions for the paired-sample design".
 *
 * @example
 * tangoInterval(0, 0, 100, 0.95); // { lower: -0.037, upper: 0.037 }
 */
export function tangoInterval(
  wins: number,
  losses: number,
  trials: number,
  level: number,
): Interval {
  const z = criticalValue(level);
  const upperFor = (won: number, lost: number): number => {
    const isKept = (difference: number): boolean => {
      const spread = difference * (1 - difference);
      const linear = (2 * trials - won + lost) * difference - won - lost;
      const root = Math.sqrt(Math.max(0, linear ** 2 + 8 * trials * lost * spread));
      // The likeliest chance of a loss, given the difference.
      const loss = (root - linear) / (4 * trials);
      const variance = Math.max(0, trials * (2 * loss + spread));
      return trials * difference - (won - lost) <= z * Math.sqrt(variance);
    };
    return bisect(isKept, (won - lost) / trials, 1);
  };
  return { lower: 0 - upperFor(losses, wins), upper: upperFor(wins, losses) };
}
