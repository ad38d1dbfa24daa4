import { type Design, groupSizes, sharedGroups } from './design.js';
import { effectiveRows } from './effective-rows.js';
import type { Groups } from './statistic.js';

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
