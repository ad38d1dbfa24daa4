import { bisect } from './search.js';

/**
 * The standard normal distribution function, to an absolute error near 1e-15. The one in
 * simple-statistics is a table of four decimals.
 *
 * It sums the series of Marsaglia (2004), "Evaluating the normal distribution".
 *
 * @example
 * normalCdf(1.96); // 0.9750021
 */
export function normalCdf(x: number): number {
  if (Math.abs(x) > 9) return x < 0 ? 0 : 1;
  let sum = x;
  for (let term = x, odd = 3; Math.abs(term) > Math.abs(sum) * 1e-17; odd += 2) {
    term *= (x * x) / odd;
    sum += term;
  }
  return Math.min(1, Math.max(0, 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI)));
}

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

/**
 * The chance of at most `hits` in `trials` independent tries. Terms are carried as logarithms,
 * since the first ones underflow long before the sum does.
 *
 * @example
 * binomialCdf(1, 4, 0.5); // 0.3125
 */
export function binomialCdf(hits: number, trials: number, chance: number): number {
  if (hits < 0) return 0;
  if (hits >= trials || chance <= 0) return 1;
  if (chance >= 1) return 0;
  const logOdds = Math.log(chance) - Math.log1p(-chance);
  let logTerm = trials * Math.log1p(-chance);
  let sum = 0;
  for (let count = 0; count <= hits; count++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log((trials - count) / (count + 1)) + logOdds;
  }
  return Math.min(1, sum);
}
