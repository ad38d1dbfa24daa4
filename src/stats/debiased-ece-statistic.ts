import { eceStatistic } from './ece-statistic.js';
import { normalCdf } from './normal-cdf.js';
import { probabilityBin } from './probability-bin.js';
import type { Statistic } from './statistic.js';

/**
 * The ECE less its estimated bias, and at least 0. The bias is what normal noise on each bin's
 * accuracy would add: the estimator of Kumar, Liang and Ma (2019), "Verified uncertainty
 * calibration", in closed form. Some bias remains where the true gaps are near 0. It estimates
 * what the plain ECE does, so it shares that one's corrected bounds.
 *
 * @example
 * debiasedEceStatistic([0.5, 0.5], [1, 0], { bins: 15, level: 0.95 }).at(ones, 2); // 0
 */
export function debiasedEceStatistic(
  probabilities: ArrayLike<number>,
  right: ArrayLike<number>,
  options: Omit<Parameters<typeof eceStatistic>[2], 'binOf'>,
): Statistic {
  const { bins } = options;
  const binOf = Int32Array.from(probabilities, (probability) => probabilityBin(probability, bins));
  const sizes = new Float64Array(bins);
  const [hits, expected] = [sizes.slice(), sizes.slice()];
  return {
    ...eceStatistic(probabilities, right, options),
    at(weights, total) {
      for (const sums of [sizes, hits, expected]) sums.fill(0);
      for (let row = 0; row < binOf.length; row++) {
        const [bin, weight] = [binOf[row]!, weights[row]!];
        sizes[bin]! += weight;
        hits[bin]! += weight * right[row]!;
        expected[bin]! += weight * probabilities[row]!;
      }
      let sum = 0;
      for (let bin = 0; bin < bins; bin++) {
        if (sizes[bin] === 0) continue;
        const gap = Math.abs(hits[bin]! - expected[bin]!);
        sum += 2 * gap - foldedMean(gap, Math.sqrt(hits[bin]! * (1 - hits[bin]! / sizes[bin]!)));
      }
      return Math.max(0, sum / total);
    },
  };
}

/** The mean of |X| for a normal X. */
function foldedMean(mean: number, deviation: number): number {
  if (deviation === 0) return mean;
  const z = mean / deviation;
  return (
    deviation * Math.sqrt(2 / Math.PI) * Math.exp((-z * z) / 2) + mean * (2 * normalCdf(z) - 1)
  );
}
