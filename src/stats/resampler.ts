import type { Random } from './random.js';
import type { Groups, Weights } from './statistic.js';

/**
 * Gives a function that fills `weights` with a bootstrap resample and returns their sum. With
 * groups it draws as many whole groups as there are, so the sum varies. See Davison and Hinkley
 * (1997), "Bootstrap methods and their application", section 3.8.
 *
 * @example
 * const weights = new Int32Array(3);
 * resampler(weights, undefined, seededRandom(7))(); // 3, and weights may be [2, 0, 1]
 */
export function resampler(
  weights: Weights,
  groups: Groups | undefined,
  random: Random,
): () => number {
  if (groups === undefined) return () => draw(weights, random);
  const drawn = new Int32Array(groups.count);
  const groupOf = groups.of;
  return () => {
    draw(drawn, random);
    let total = 0;
    for (let row = 0; row < weights.length; row++) total += weights[row] = drawn[groupOf[row]!]!;
    return total;
  };
}

/**
 * Draws are most of a bootstrap's time. So each resample seeds an sfc32 of its own, whose state
 * stays in registers, in place of calling `random` once for each row.
 */
function draw(counts: Int32Array, random: Random): number {
  const size = counts.length;
  const scale = size / 2 ** 32;
  let a = (random() * 2 ** 32) | 0;
  let b = (random() * 2 ** 32) | 0;
  let c = (random() * 2 ** 32) | 0;
  counts.fill(0);
  for (let pick = 0; pick < size; pick++) {
    const sum = (((a + b) | 0) + pick) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    counts[((sum >>> 0) * scale) | 0]!++;
  }
  return size;
}
