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
