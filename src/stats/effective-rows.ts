import { studentCriticalValue } from './beta.js';
import { degreesOfFreedom, groupSizes, sharedGroups, type Design } from './design.js';
import type { Groups } from './statistic.js';

/**
 * How many independent rows would estimate the mean of `values` as precisely as these rows do. It
 * uses the delete-one-group variance, and shrinks further because few groups estimate that variance
 * poorly. If all values are equal, each group counts as one row. It needs at least two groups. This
 * adapts Korn and Graubard (1998), "Confidence intervals for proportions with small expected number
 * of positive counts estimated from survey data".
 *
 * @example
 * effectiveRows([1, 1, 1, 1], { groups: { of: Int32Array.of(0, 0, 1, 1), count: 2 }, level: 0.95 }); // 2
 */
export function effectiveRows(values: ArrayLike<number>, design: Design): number {
  const { level, blocks, inflation = 1 } = design;
  const [rows, groups] = [values.length, sharedGroups(design)];
  if (!groups) return rows / inflation;
  const own = Float64Array.from(values);
  if (own.every((value) => value === own[0])) return (blocks ? rows : groups.count) / inflation;

  const sums = new Float64Array(groups.count);
  own.forEach((value, row) => (sums[groups.of[row]!]! += value));
  const total = sums.reduce((sum, part) => sum + part);
  const without = groupSizes(groups).map((size, group) => (total - sums[group]!) / (rows - size));
  const grouped = (sumOfSquares(without) * (groups.count - 1)) / groups.count;
  const independent = sumOfSquares(own) / (rows * (rows - 1));
  const penalty =
    studentCriticalValue(level, degreesOfFreedom(groups)) / studentCriticalValue(level, rows - 1);
  return rows / Math.max(1, grouped / independent) / penalty ** 2 / inflation;
}

/** The sum of squared deviations from the mean. */
function sumOfSquares(values: Float64Array): number {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
}

/**
 * The effective rows of a share of hits. They are no more than Kish's design effect allows.
 *
 * @example
 * proportionRows([1, 1, 0], { level: 0.95 }); // 3
 */
export function proportionRows(hits: ArrayLike<number>, design: Design): number {
  const { blocks, inflation = 1 } = design;
  const groups = blocks ? undefined : sharedGroups(design);
  const most = groups ? hits.length / kishEffect(hits, groups) / inflation : Infinity;
  return Math.min(effectiveRows(hits, design), most);
}

/**
 * Kish's design effect, 1 + (Σn² ÷ Σn − 1) ρ, where ρ is the share of the variance that is not within
 * groups. If hits fill whole groups and only small ones were hit, the variance between groups is
 * too low. This assumes that a large group could have been hit in the same way.
 */
function kishEffect(hits: ArrayLike<number>, groups: Groups): number {
  const [rows, sizes] = [hits.length, groupSizes(groups)];
  const counts = new Float64Array(groups.count);
  groups.of.forEach((group, row) => (counts[group]! += hits[row]!));
  const share = counts.reduce((sum, count) => sum + count) / rows;
  if (share === 0 || share === 1) return 1;
  const within = counts.reduce((sum, count, group) => sum + count * (1 - count / sizes[group]!), 0);
  const variance = (rows * share * (1 - share)) / (rows - 1);
  const correlation = Math.max(0, 1 - within / (rows - groups.count) / variance);
  return 1 + (sizes.reduce((sum, size) => sum + size * size, 0) / rows - 1) * correlation;
}
