import { binomialCdf, criticalValue } from './distributions.js';
import { bisect } from './search.js';
import type { Interval } from './statistic.js';

/**
 * The proportions that an exact binomial test would not reject, so coverage is at least `level`.
 * A fractional count, such as a share of groups, is rounded outwards. See Clopper and Pearson
 * (1934), "The use of confidence or fiducial limits illustrated in the case of the binomial".
 *
 * @example
 * clopperPearsonInterval(10, 10, 0.95); // { lower: 0.6915, upper: 1 }
 */
export function clopperPearsonInterval(hits: number, trials: number, level: number): Interval {
  const upperFor = (count: number): number => {
    const whole = Math.ceil(count - 1e-9);
    if (whole >= trials) return 1;
    return bisect((chance) => binomialCdf(whole, trials, chance) > (1 - level) / 2, 0, 1);
  };
  return { lower: 1 - upperFor(trials - hits), upper: upperFor(hits) };
}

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

/**
 * A conservative interval for a difference of paired proportions, which is the share of wins
 * minus the share of losses. Each share gets an exact interval at half the risk (Bonferroni).
 *
 * @example
 * pairedExactInterval(0, 0, 100, 0.95); // { lower: -0.0429, upper: 0.0429 }
 */
export function pairedExactInterval(
  wins: number,
  losses: number,
  trials: number,
  level: number,
): Interval {
  const won = clopperPearsonInterval(wins, trials, (1 + level) / 2);
  const lost = clopperPearsonInterval(losses, trials, (1 + level) / 2);
  return { lower: won.lower - lost.upper, upper: won.upper - lost.lower };
}
