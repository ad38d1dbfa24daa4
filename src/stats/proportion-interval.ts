import { incompleteBeta } from './beta.js';
import { sharedGroups, unseenShare, type Design } from './design.js';
import { proportionRows } from './effective-rows.js';
import { bisect } from './search.js';
import type { Interval } from './statistic.js';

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
  const trials = proportionRows(hits, design);
  const { lower, upper } = method(share * trials, trials, design.level);
  const groups = sharedGroups(design);
  if (!groups || design.blocks) return { lower, upper };
  const unseen = unseenShare(groups.count / (design.inflation ?? 1), design.level);
  return {
    lower: Math.min(lower, share * (1 - unseen)),
    upper: Math.max(upper, share + (1 - share) * unseen),
  };
}

/**
 * The Clopper-Pearson interval written as quantiles of beta distributions, so that the counts may
 * be fractional, as effective rows are.
 *
 * @example
 * betaInterval(0.5, 10, 0.95); // { lower: 0.0001, upper: 0.3813 }
 */
function betaInterval(hits: number, trials: number, level: number): Interval {
  const lowerFor = (count: number): number =>
    count < 1e-9
      ? 0
      : bisect((x) => incompleteBeta(x, count, trials - count + 1) < (1 - level) / 2, 0, 1);
  return { lower: lowerFor(hits), upper: 1 - lowerFor(trials - hits) };
}
