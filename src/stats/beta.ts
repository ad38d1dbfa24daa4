import { gammaln } from 'simple-statistics';
import { bisect } from './search.js';

/**
 * The t for which Student's distribution lies between −t and t with probability `level`. For whole
 * degrees of freedom, that probability is a finite series in the angle atan(t ÷ √freedom).
 *
 * @example
 * studentCriticalValue(0.95, 4); // 2.776445
 */
export function studentCriticalValue(level: number, freedom: number): number {
  const odd = freedom % 2;
  const within = (angle: number): number => {
    if (!Number.isInteger(freedom)) return incompleteBeta(Math.sin(angle) ** 2, 0.5, freedom / 2);
    const cosine = Math.cos(angle);
    let sum = 0;
    for (let power = odd, term = cosine ** odd; power < freedom - 1; power += 2) {
      sum += term;
      term *= (cosine * cosine * (power + 1)) / (power + 2);
    }
    return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
  };
  return Math.sqrt(freedom) * Math.tan(bisect((angle) => within(angle) < level, 0, Math.PI / 2));
}

const MAX_TERMS = 100_000;

/**
 * The regularised incomplete beta function, which is the distribution function of Beta(a, b). The
 * chance of at most k hits in n trials is 1 − incompleteBeta(chance, k + 1, n − k), also for
 * fractional counts. It evaluates the continued fraction 8.17.22 of the NIST Digital Library of
 * Mathematical Functions.
 *
 * @example
 * incompleteBeta(0.5, 2, 3); // 0.6875
 */
export function incompleteBeta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x >= 1) return 1;
  // The fraction converges quickly only below the mean, so the other side uses the symmetry.
  return x < (a + 1) / (a + b + 2) ? lowerTail(x, a, b) : 1 - lowerTail(1 - x, b, a);
}

function lowerTail(x: number, a: number, b: number): number {
  let [fraction, upper, lower] = [1, 1, 0];
  for (let term = 1; term < MAX_TERMS; term++) {
    const m = term >> 1;
    const numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    const coefficient = (numerator * x) / ((a + term - 1) * (a + term));
    lower = 1 / (1 + coefficient * lower || 1e-300);
    upper = 1 + coefficient / upper || 1e-300;
    fraction *= upper * lower;
    if (Math.abs(upper * lower - 1) < 1e-15) break;
  }
  const logBeta = gammaln(a) + gammaln(b) - gammaln(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / a / fraction;
}
