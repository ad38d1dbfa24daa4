/** Providers round to two decimals, and no temperature could lift an exact 0. */
export const PROBABILITY_FLOOR = 1e-6;

/** The floored logarithm. It drops float error first, so that 1 − 0.7 stays tied with 0.3. */
export function flooredLog(probability: number): number {
  return Math.log(Math.max(Math.round(probability * 1e15) / 1e15, PROBABILITY_FLOOR));
}

/**
 * Temperature scaling (Guo et al., 2017): p ∝ max(p, 1e-6)^(1/T). A temperature above 1 flattens a
 * distribution, and one below 1 sharpens it.
 *
 * @example
 * temper([0.9, 0.1], 2); // [0.75, 0.25]
 */
export function temper(probabilities: readonly number[], temperature: number): number[] {
  const logs = probabilities.map(flooredLog);
  const top = logs.reduce((most, log) => Math.max(most, log));
  const weights = logs.map((log) => Math.exp((log - top) / temperature));
  // Summed by size, so that the same shares on other options give the same bits and stay tied.
  const ascending = Float64Array.from(weights).sort();
  const exact = ascending.reduce((sum, weight) => sum + weight);
  // At 1, equal shares stay equal however the rest is divided, which float error would undo.
  const total = temperature === 1 ? Number(exact.toFixed(12)) : exact;
  return weights.map((weight) => weight / total);
}
