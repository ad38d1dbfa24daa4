import { binomialCdf } from './binomial-cdf.js';

/**
 * The two-sided p-value of McNemar's exact test: if two candidates were equally good, each of the
 * rows on which they differ would be a coin toss. The rows must be independent.
 *
 * @example
 * mcnemarExact(0, 5); // 0.0625
 */
export function mcnemarExact(wins: number, losses: number): number {
  return Math.min(1, 2 * binomialCdf(Math.min(wins, losses), wins + losses, 0.5));
}
