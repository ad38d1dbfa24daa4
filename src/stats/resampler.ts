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

function draw(counts: Int32Array, random: Random): number {
  const size = counts.length;
  counts.fill(0);
  for (let pick = 0; pick < size; pick++) counts[(random() * size) | 0]!++;
  return size;
}
