import { criticalValue } from './critical-value.js';
import { probabilityBin } from './probability-bin.js';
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
