import { clopperPearsonInterval } from './clopper-pearson-interval.js';
import type { Interval } from './statistic.js';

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
