/**
 * Whether probabilities can be a rounded distribution. Providers round each to two decimals; the
 * cap keeps a vector of zeros from passing where there are hundreds of options.
 */
export function sumsToOne(
  probabilities: readonly number[],
  options = probabilities.length,
): boolean {
  const total = probabilities.reduce((sum, probability) => sum + probability, 0);
  return Math.abs(total - 1) <= Math.min(0.005 * options, 0.1) + 1e-9;
}

export function isShare(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value <= 1;
}
