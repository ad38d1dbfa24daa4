// These use other algorithms than src/stats does, so that one mistake cannot be made in both.
import { crossing } from '../../src/workflows/verify/independent/arithmetic.js';

/** Φ(z) − ½, by its Taylor series (Marsaglia 2004). */
function normalMass(z: number): number {
  let [term, total] = [z, z];
  for (let odd = 3; odd < 400; odd += 2) total += term *= (z * z) / odd;
  return (total * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

export const normalCutoff = (level: number): number =>
  crossing((x) => normalMass(x) - level / 2, 0, 8);

/** By Stirling's series, after shifting the argument up. */
function logGamma(x: number): number {
  if (x < 30) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

/** The distribution function of Beta(a, b), by its hypergeometric series. */
export function betaCdf(x: number, a: number, b: number): number {
  if (x > 0.5) return 1 - betaCdf(1 - x, b, a);
  let logTerm =
    a * Math.log(x) + b * Math.log1p(-x) + logGamma(a + b) - logGamma(a + 1) - logGamma(b);
  for (let k = 0, total = 0; ; k++) {
    total += Math.exp(logTerm);
    const ratio = (x * (a + b + k)) / (a + 1 + k);
    if (!(ratio >= 1 || logTerm > -45)) return total;
    logTerm += Math.log(ratio);
  }
}

/** The two-sided cutoff of Student's t, since t² ÷ (t² + ν) follows Beta(½, ν ÷ 2). */
export function studentCutoff(level: number, freedom: number): number {
  const mass = (logT: number): number =>
    betaCdf(1 / (1 + freedom * Math.exp(-2 * logT)), 0.5, freedom / 2);
  return Math.exp(crossing((logT) => mass(logT) - level, -10, 14));
}

/** By linear interpolation between the two nearest ranks. */
export function quantileOfSorted(sorted: ArrayLike<number>, share: number): number {
  const rank = share * (sorted.length - 1);
  const below = Math.floor(rank + 1e-9);
  const [low = NaN, high = NaN] = [sorted[below], sorted[Math.ceil(rank - 1e-9)]];
  return low === high ? low : low + (rank - below) * (high - low);
}

export const ascending = (values: readonly number[]) => new Float64Array(values).sort();
