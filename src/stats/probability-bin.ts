/**
 * Which of `bins` equal bins (lo, hi] holds a probability; the first also holds 0. A value within
 * float error of an edge is on it, and so in the lower bin.
 *
 * @example
 * probabilityBin(0.1 + 0.2, 10); // 2, the bin (0.2, 0.3]
 */
export function probabilityBin(probability: number, bins: number): number {
  return Math.min(bins - 1, Math.max(0, Math.ceil(probability * bins - 1e-9) - 1));
}
