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
