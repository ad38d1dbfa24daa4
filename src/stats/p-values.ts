import { binomialCdf } from './distributions.js';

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

/**
 * P-values adjusted by Holm's step-down method (1979), in the order given. Rejecting those at or
 * under α holds the chance of any false rejection to α. `family` may count tests with no p-value.
 *
 * @example
 * holmAdjusted([0.04, 0.01]); // [0.04, 0.02]
 */
export function holmAdjusted(pValues: readonly number[], family = pValues.length): number[] {
  const order = pValues.map((_, at) => at).sort((a, b) => pValues[a]! - pValues[b]!);
  const adjusted = new Array<number>(pValues.length);
  let largest = 0;
  order.forEach((at, rank) => {
    largest = Math.max(largest, (family - rank) * pValues[at]!);
    adjusted[at] = Math.min(1, largest);
  });
  return adjusted;
}
