import {
  growthToCertify,
  independentRows,
  ratePValue,
  roundTowards,
  rowsWithoutError,
  type Certificate,
  type RateLimit,
} from './certify-rate.js';
import { effectiveRows } from './effective-rows.js';
import { firstPassing } from './search.js';

export interface RiskRow {
  /** Rows take the shortcut in ascending order of this score. Infinity never takes it. */
  score: number;
  /** Taking the shortcut on this row would do harm. */
  harmful: boolean;
  group?: string;
}

/**
 * The highest score up to which rows can take the shortcut, while the share of harmful rows that
 * take it is shown to be at most `limit`. That share only grows with the threshold, so one order
 * statistic of the harmful rows' scores bounds it, with no correction for multiple thresholds.
 * This is exact for independent rows. See Tong, Feng and Li (2018), "Neyman-Pearson classification
 * algorithms and NP receiver operating characteristics". The threshold stops after the last harmless
 * row within that bound, since a higher one would add only harm.
 *
 * With groups it is approximate. The effective number of rows is measured where the harm is at the
 * limit and at twice the limit, because the few harmful rows under a strict threshold cannot show
 * how much they cluster. That keeps to the risk without the further limit of `proportionRows`.
 */
export function certifyHarm(rows: readonly RiskRow[], rateLimit: RateLimit): Certificate {
  const { limit, risk } = rateLimit;
  const harmful = rows.filter((row) => row.harmful).sort((a, b) => a.score - b.score || 0);
  const count = harmful.length;
  const groups = harmful.map(({ group }) => group);
  // Ties are never split, so that the order of the rows does not matter.
  const effectiveAt = (share: number): number => {
    const last = harmful[Math.ceil(Math.min(share, 0.5) * count) - 1]?.score ?? 0;
    const isLast = last === harmful.at(-1)?.score;
    const isTaken = (row: number): boolean =>
      isLast ? harmful[row]!.score < last : harmful[row]!.score <= last;
    return independentRows(groups, isTaken, risk, effectiveRows);
  };
  const effective = Math.min(effectiveAt(limit), effectiveAt(2 * limit));
  const needed = rowsWithoutError(rateLimit);
  if (effective < needed) return { threshold: null, shortfall: needed / Math.max(effective, 0.5) };

  const tooMany = firstPassing(0, count, (k) => ratePValue(k / count, effective, limit) > risk);
  const bound = harmful[tooMany - 1]!.score;
  const within = rows.filter(({ score }) => score < bound);
  if (within.length > 0) {
    const harmless = within.filter((row) => !row.harmful);
    const gains = harmless.length > 0 ? harmless : within;
    const highest = gains.reduce((most, { score }) => Math.max(most, score), -Infinity);
    const next = harmful.find(({ score }) => score > highest)!.score;
    return { threshold: roundTowards(highest, next) };
  }
  // Too many harmful rows share the lowest score. More rows help only if they are under the limit.
  const tied = harmful.filter(({ score }) => score === bound).length / count;
  return { threshold: null, shortfall: growthToCertify(tied, effective, rateLimit) };
}

/**
 * The lowest score above which rows can be stopped, while the share of harmless rows that are
 * stopped is shown to be at most `limit`. It is `certifyHarm` with the order and the classes
 * reversed. A row with the score Infinity is always stopped.
 */
export function certifyStops(rows: readonly RiskRow[], rateLimit: RateLimit): Certificate {
  const reversed = rows.map(({ score, harmful, group }) => ({
    score: -Math.min(score, Number.MAX_VALUE),
    harmful: !harmful,
    group,
  }));
  const certificate = certifyHarm(reversed, rateLimit);
  if (certificate.threshold === null) return certificate;
  // The threshold lies between the rows that pass and those that may be stopped.
  const { threshold } = certificate;
  const [passes, stops] = [true, false].map((side) =>
    reversed.filter(({ score }) => score > threshold === side),
  );
  const highestPassing = passes!.reduce((most, { score }) => Math.max(most, -score), 0);
  const lowestStopped = stops!.reduce((least, { score }) => Math.min(least, -score), Infinity);
  return { threshold: roundTowards(highestPassing, Math.min(lowestStopped, highestPassing + 1)) };
}
