import { criticalValue, normalCdf } from './distributions.js';
import { tieBlocks } from './order.js';
import type { Groups, Statistic, Weights } from './statistic.js';

/**
 * The expected calibration error: the sum over bins of |d|, where d is a bin's right answers minus
 * its probabilities, over all rows. See Naeini, Cooper and Hauskrecht (2015). The bins are of
 * equal width, unless `binOf` gives each row's.
 *
 * Noise makes |d| positive where the true gap is 0, so plain percentiles lie too high. The lower
 * bound instead takes from the estimate what a resample's noise would add to it, with each gap
 * that could be noise set to 0 (Fang and Santos 2019, "Inference on directionally differentiable
 * functions"). The upper bound holds the signs fixed and takes no bias off.
 *
 * @example
 * eceStatistic([0.9, 0.9], [1, 0], { bins: 15, level: 0.95 }).at(Int32Array.of(1, 1), 2); // 0.4
 */
export function eceStatistic(
  probabilities: ArrayLike<number>,
  right: ArrayLike<number>,
  options: { bins: number; binOf?: Int32Array; level: number; groups?: Groups },
): Statistic {
  const rows = probabilities.length;
  const { bins, level, groups } = options;
  const binOf =
    options.binOf ??
    Int32Array.from(probabilities, (probability) => probabilityBin(probability, bins));
  const residuals = Float64Array.from(
    probabilities,
    (probability, row) => right[row]! - probability,
  );
  const scratch = new Float64Array(bins);
  // A bootstrap spends its time here. Going bin by bin keeps each sum in a register.
  const lists = Array.from({ length: bins }, (): number[] => []);
  binOf.forEach((bin, row) => lists[bin]!.push(row));
  const members = lists.map((list) => new Int32Array(list));
  const gapsAt = (weights: Weights, total: number): Float64Array => {
    for (let bin = 0; bin < bins; bin++)
      scratch[bin] = weightedSumAt(members[bin]!, residuals, weights) / total;
    return scratch;
  };
  const gaps = gapsAt(new Int32Array(rows).fill(1), rows).slice();
  const estimate = sumOfSizes(gaps);

  // A bin of 30 right answers at 0.97 hardly varies between resamples, though another sample
  // would. So a bin's variance is at least that of calibrated answers, and the part that
  // resampling cannot show widens the bounds directly.
  const seen = gapVariances(binOf, residuals, gaps, groups);
  const calibrated = new Float64Array(bins);
  binOf.forEach((bin, row) => {
    calibrated[bin]! += (probabilities[row]! * (1 - probabilities[row]!)) / rows ** 2;
  });
  const variances = seen.map((variance, bin) => Math.max(variance, calibrated[bin]!));
  const z = criticalValue(level);
  const clear = gaps.map((gap, bin) => (Math.abs(gap) > z * Math.sqrt(variances[bin]!) ? gap : 0));
  const unseenBelow = sumOfSizes(
    gaps.map((gap, bin) => {
      const unseen = z * (Math.sqrt(variances[bin]!) - Math.sqrt(seen[bin]!));
      return clear[bin] === 0 ? Math.min(Math.abs(gap), unseen) : 0;
    }),
  );
  const unseen = z * (Math.sqrt(sumOfSizes(variances)) - Math.sqrt(sumOfSizes(seen)));

  return {
    at: (weights, total) => (total > 0 ? sumOfSizes(gapsAt(weights, total)) : NaN),
    corrected(weights, total, into) {
      const resampled = gapsAt(weights, total);
      into.lower = estimate - Math.max(unseenBelow, unseen);
      into.upper = estimate + unseen;
      for (let bin = 0; bin < bins; bin++) {
        const noise = resampled[bin]! - gaps[bin]!;
        into.lower -= Math.abs(clear[bin]! + noise) - Math.abs(clear[bin]!);
        into.upper -= Math.sign(gaps[bin]!) * noise;
      }
    },
  };
}

function weightedSumAt(rows: Int32Array, values: Float64Array, weights: Weights): number {
  let sum = 0;
  for (let at = 0; at < rows.length; at++) sum += weights[rows[at]!]! * values[rows[at]!]!;
  return sum;
}

function sumOfSizes(values: Float64Array): number {
  return values.reduce((sum, value) => sum + Math.abs(value), 0);
}

/** The sandwich variance of each gap: Σ (a group's residuals in the bin − its size × gap)² ÷ n². */
function gapVariances(
  binOf: Int32Array,
  residuals: Float64Array,
  gaps: Float64Array,
  groups: Groups | undefined,
): Float64Array {
  const sizes = new Float64Array(groups?.count ?? binOf.length);
  const groupOf = groups?.of ?? binOf.map((_, row) => row);
  for (const group of groupOf) sizes[group]!++;
  const sums = new Float64Array(sizes.length);
  return gaps.map((gap, bin) => {
    sums.fill(0);
    for (let row = 0; row < binOf.length; row++) {
      if (binOf[row] === bin) sums[groupOf[row]!]! += residuals[row]!;
    }
    const squares = sums.reduce((all, sum, group) => all + (sum - sizes[group]! * gap) ** 2, 0);
    return squares / binOf.length ** 2;
  });
}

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

/**
 * Each row's bin, among `bins` that hold about as many rows each. Equal values all go to the bin
 * of their middle rank, so row order does not matter, and some bins may stay empty.
 *
 * @example
 * equalMassBins([0.6, 0.9, 0.9, 0.9], 2); // [0, 1, 1, 1]
 */
export function equalMassBins(values: ArrayLike<number>, bins: number): Int32Array {
  const { order, ends } = tieBlocks(values);
  const rows = order.length;
  const binOf = new Int32Array(rows);
  let place = 0;
  for (const end of ends) {
    const bin = Math.floor(((2 * rows - place - end) * bins) / (2 * rows));
    while (place < end) binOf[order[place++]!] = bin;
  }
  return binOf;
}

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
