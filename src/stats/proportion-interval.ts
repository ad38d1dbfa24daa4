import { betaInterval } from './beta-interval.js';
import { type Design, groupSizes, sharedGroups, unseenShare } from './design.js';
import { effectiveRows } from './effective-rows.js';
import type { Groups, Interval } from './statistic.js';

/**
 * The Clopper-Pearson interval of a share of hits, on the effective number of rows. `method` can
 * replace it with another binomial interval.
 *
 * Rare hits may be concentrated in a few groups that the sample missed, which no variance estimate
 * can show. So each bound also allows for the share of groups that could have gone unseen being all
 * hits, or all misses. As a result, one hit never gives a lower upper bound than no hit.
 *
 * @example
 * proportionInterval([1, 1, 0], { level: 0.95 }); // { lower: 0.094, upper: 0.992 }
 */
export function proportionInterval(
  hits: ArrayLike<number>,
  design: Design,
  method = betaInterval,
): Interval {
  const share = Float64Array.from(hits).reduce((sum, hit) => sum + hit, 0) / hits.length;
  const { level, blocks, inflation = 1 } = design;
  const groups = blocks ? undefined : sharedGroups(design);
  const trials = Math.min(
    effectiveRows(hits, design),
    groups ? hits.length / kishEffect(hits, share, groups) / inflation : Infinity,
  );
  const { lower, upper } = method(share * trials, trials, level);
  if (!groups) return { lower, upper };
  const unseen = unseenShare(groups.count / inflation, level);
  return {
    lower: Math.min(lower, share * (1 - unseen)),
    upper: Math.max(upper, share + (1 - share) * unseen),
  };
}

/**
 * Kish's design effect, 1 + (Σn² ÷ Σn − 1) ρ, where ρ is the share of the variance that is not within
 * groups. If hits fill whole groups and only small ones were hit, the variance between groups is
 * too low. This assumes that a large group could have been hit in the same way.
 */
function kishEffect(hits: ArrayLike<number>, share: number, groups: Groups): number {
  if (share === 0 || share === 1) return 1;
  const [rows, sizes] = [hits.length, groupSizes(groups)];
  const counts = new Float64Array(groups.count);
  groups.of.forEach((group, row) => (counts[group]! += hits[row]!));
  const within = counts.reduce((sum, count, group) => sum + count * (1 - count / sizes[group]!), 0);
  const variance = (rows * share * (1 - share)) / (rows - 1);
  const correlation = Math.max(0, 1 - within / (rows - groups.count) / variance);
  return 1 + (sizes.reduce((sum, size) => sum + size * size, 0) / rows - 1) * correlation;
}
