import { quantileSorted } from 'simple-statistics';
import type { Random } from './random.js';
import type { Groups, Interval, Statistic, Weights } from './statistic.js';

export interface BootstrapPlan {
  rows: number;
  groups?: Groups;
  resamples: number;
  level: number;
  random: Random;
}

export interface BootstrapInterval extends Interval {
  /** Resamples in which the statistic was undefined. */
  undefinedResamples: number;
  /** True if the resamples do not vary, in which case the bounds are meaningless. */
  collapsed: boolean;
}

/**
 * The percentile bootstrap of Efron (1979). An undefined resample counts against both bounds,
 * because dropping it would narrow the interval; a tail full of them gives a bound that is not
 * finite.
 *
 * @example
 * const plan = { rows: 4, resamples: 10_000, level: 0.95, random: seededRandom(7) };
 * bootstrapInterval(meanStatistic([1, 2, 3, 4]), plan); // { lower: 1.5, upper: 3.5, … }
 */
export function bootstrapInterval(statistic: Statistic, plan: BootstrapPlan): BootstrapInterval {
  const weights = new Int32Array(plan.rows);
  const resample = resampler(weights, plan.groups, plan.random);
  const lows = new Float64Array(plan.resamples);
  // Both bounds are read from a lower tail, so negating a statistic mirrors them to the last bit.
  const negatedHighs = new Float64Array(plan.resamples);
  const replicate = { lower: NaN, upper: NaN };
  let undefinedResamples = 0;
  for (let round = 0; round < plan.resamples; round++) {
    const total = resample();
    if (statistic.corrected) statistic.corrected(weights, total, replicate);
    else replicate.lower = replicate.upper = statistic.at(weights, total);
    const defined = Number.isFinite(replicate.lower) && Number.isFinite(replicate.upper);
    if (!defined) undefinedResamples++;
    lows[round] = defined ? replicate.lower : -Infinity;
    negatedHighs[round] = defined ? -replicate.upper : -Infinity;
  }
  const low = lowerTail(lows, plan.level);
  const high = lowerTail(negatedHighs, plan.level);
  const collapsed = low.flat || high.flat;
  return { lower: low.bound + 0, upper: 0 - high.bound, undefinedResamples, collapsed };
}

function lowerTail(replicates: Float64Array, level: number): { bound: number; flat: boolean } {
  const sorted = Array.from(replicates.sort());
  const bound = quantileSorted(sorted, (1 - level) / 2);
  const opposite = quantileSorted(sorted, (1 + level) / 2);
  // Sums of equal values differ in their last bits from one resample to the next.
  const flat = Number.isFinite(bound) && opposite - bound <= 1e-11 * Math.max(1, Math.abs(bound));
  return { bound, flat };
}

/**
 * Gives a function that fills `weights` with a bootstrap resample and returns their sum. With
 * groups it draws as many whole groups as there are, so the sum varies. See Davison and Hinkley
 * (1997), "Bootstrap methods and their application", section 3.8.
 *
 * @example
 * const weights = new Int32Array(3);
 * resampler(weights, undefined, seededRandom(7))(); // 3, and weights may be [2, 0, 1]
 */
function resampler(weights: Weights, groups: Groups | undefined, random: Random): () => number {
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
