import { binomialCdf } from './binomial-cdf.js';
import { bisect } from './bisect.js';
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
