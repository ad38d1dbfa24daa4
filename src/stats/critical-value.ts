import { bisect } from './bisect.js';
import { normalCdf } from './normal-cdf.js';

/**
 * The z for which a standard normal lies between −z and z with probability `level`. The probit of
 * simple-statistics is only an approximation.
 *
 * @example
 * criticalValue(0.95); // 1.959963984540054
 */
export function criticalValue(level: number): number {
  return bisect((z) => normalCdf(z) < (1 + level) / 2, 0, 9);
}
