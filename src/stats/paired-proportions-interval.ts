import { tangoInterval } from './binomial-intervals.js';
import { sharedGroups, unseenShare, type Design } from './design.js';
import { criticalValue } from './distributions.js';
import { effectiveRows } from './effective-rows.js';
import { bisect } from './search.js';
import type { Interval } from './statistic.js';

type Hits = ArrayLike<number>;

/**
 * Tango's interval for the first share of hits minus the second, on the effective number of rows.
 * `method` can replace it with another interval for paired counts.
 *
 * @example
 * proportionDifferenceInterval([1, 1, 1, 0], [1, 0, 0, 0], { level: 0.95 }).upper; // 0.85
 */
export function proportionDifferenceInterval(
  first: Hits,
  second: Hits,
  design: Design,
  method = tangoInterval,
): Interval {
  const { wins, losses } = sharesOf(first, second);
  const trials = trialsOf(first, second, 1, design);
  const found = method(wins * trials, losses * trials, trials, design.level);
  const rare = rareDisagreements(first, second, design);
  return { lower: Math.min(found.lower, rare.lower), upper: Math.max(found.upper, rare.upper) };
}

/**
 * The score interval for the first share of hits divided by the second, on the effective number of
 * rows. The second must have a hit.
 */
export function proportionRatioInterval(first: Hits, second: Hits, design: Design): Interval {
  const { wins, losses, both } = sharesOf(first, second);
  const divisor = both + losses;
  const trials = trialsOf(first, second, (both + wins) / divisor, design);
  const found = pairedRatioInterval(both * trials, wins * trials, losses * trials, design.level);
  const rare = rareDisagreements(first, second, design);
  return {
    lower: Math.max(0, Math.min(found.lower, 1 + rare.lower / divisor)),
    upper: Math.max(found.upper, 1 + rare.upper / divisor),
  };
}

function sharesOf(first: Hits, second: Hits): Record<'wins' | 'losses' | 'both', number> {
  let [wins, losses, both] = [0, 0, 0];
  const rows = first.length;
  for (let row = 0; row < rows; row++) {
    if (first[row] && second[row]) both++;
    else if (first[row]) wins++;
    else if (second[row]) losses++;
  }
  return { wins: wins / rows, losses: losses / rows, both: both / rows };
}

/** If the two never disagree, the rows count as independent and `rareDisagreements` sets the bounds. */
function trialsOf(first: Hits, second: Hits, ratio: number, design: Design): number {
  const gaps = Float64Array.from(first, (hit, row) => hit - ratio * second[row]!);
  const agree = ratio === 1 && gaps.every((gap) => gap === 0);
  return effectiveRows(gaps, agree ? { ...design, groups: undefined } : design);
}

/**
 * Bounds on the difference for when disagreements are rare, and may be concentrated in groups that
 * the sample missed. Of the groups without a win, the share that could have gone unseen is assumed
 * to be all losses, and the other way round. So one loss never raises the lower bound.
 */
function rareDisagreements(first: Hits, second: Hits, design: Design): Interval {
  const { wins, losses } = sharesOf(first, second);
  const groups = sharedGroups(design);
  if (!groups || design.blocks) return { lower: wins - losses, upper: wins - losses };
  const unseen = unseenShare(groups.count / (design.inflation ?? 1), design.level);
  const groupsWithout = (a: Hits, b: Hits): number =>
    1 - new Set(groups.of.filter((_, row) => a[row]! > b[row]!)).size / groups.count;
  return {
    lower: wins - Math.max(losses, unseen * groupsWithout(first, second)),
    upper: Math.max(wins, unseen * groupsWithout(second, first)) - losses,
  };
}

/**
 * The ratios of paired proportions that a score test would not reject. At a ratio of 1 that test is
 * McNemar's. `both` counts the rows that are hits on both sides, `wins` those that are hits only in
 * the numerator, and `losses` only in the denominator. Counts may be fractional. This is the score
 * interval of Nam and Blackwelder (2002), and of Tang, Tang and Chan (2003).
 *
 * @example
 * pairedRatioInterval(1, 1, 7, 0.95); // { lower: 0.065, upper: 0.907 }
 */
function pairedRatioInterval(both: number, wins: number, losses: number, level: number): Interval {
  const z = criticalValue(level);
  const either = both + wins + losses;
  const lowerFor = (won: number, lost: number): number => {
    const isRejected = (ratio: number): boolean => {
      const linear = (both + lost) * ratio ** 2 - (both + won + 2 * lost);
      const root = Math.sqrt(Math.max(0, linear ** 2 - 4 * lost * either * (1 - ratio ** 2)));
      // The variance uses the likeliest cell counts, given the ratio.
      const variance = Math.max(0, (root - linear) / 2 + either * (ratio - 1));
      return both + won - ratio * (both + lost) > z * Math.sqrt(variance);
    };
    if (both + won === 0) return 0;
    const ratioAt = (share: number): number => share / (1 - share);
    const estimate = (both + won) / (2 * both + won + lost);
    return ratioAt(bisect((share) => isRejected(ratioAt(share)), 0, estimate));
  };
  return { lower: lowerFor(wins, losses), upper: 1 / lowerFor(losses, wins) };
}
