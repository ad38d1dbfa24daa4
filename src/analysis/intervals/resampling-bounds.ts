// Intervals that come from recomputing a figure on other rows: the jackknife and the bootstrap.
import { studentCriticalValue } from '../../stats/beta.js';
import { degreesOfFreedom, effectiveUnits, unseenShare } from '../../stats/design.js';
import { criticalValue } from '../../stats/distributions.js';
import { jackknifeInterval } from '../../stats/jackknife-interval.js';
import { ascendingOrder } from '../../stats/order.js';
import { proportionInterval } from '../../stats/proportion-interval.js';
import type { Groups, Interval } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import {
  CONSTANT,
  noInterval,
  percentileBounds,
  type Bounds,
  type IntervalPlan,
  type Target,
} from './interval.js';

/** Each omission costs a pass over the rows, so more units than this are omitted in batches. */
const MAX_OMISSIONS = 4000;

export interface Shape {
  /** The figure is a mean over groups, so their sizes do not matter. */
  equalWeights: boolean;
  /** The figure is a mean of losses or costs, which have a long upper tail. */
  skewed: boolean;
}

export function jackknifeBounds(target: Target, plan: IntervalPlan, shape: Shape): Bounds {
  const { statistic, range, rowWeights = [] } = target;
  const units = unitsOf(plan);
  const batches = inBatches(units, Math.min(MAX_OMISSIONS, plan.resamples));
  const limits = rowWeights.map((weights) => effectiveUnits(weights, units) - 1);
  const freedom = Math.max(1, Math.min(freedomOf(batches, shape), ...limits));
  const options = { ...plan, groups: batches, freedom, skewed: shape.skewed };
  const found = jackknifeInterval(statistic, range, options);
  if (found.constant) return constantBounds(target, plan);
  if (!Number.isFinite(found.lower) || !Number.isFinite(found.upper)) {
    const unit = plan.blocks ? 'period of time' : plan.groups ? 'group' : 'row';
    return noInterval('one_unit_decides', `, since the figure depends entirely on one ${unit}`);
  }
  return {
    ...limitedBySampleSize(found, target, plan),
    method: 'jackknife',
    ...(batches !== units && { resamples: batches.count }),
    notes: [],
  };
}

/** The percentile bootstrap, stretched as Student's interval is wider than a normal one. */
export function widenedBounds(target: Target, plan: IntervalPlan, shape: Shape): Bounds {
  const bounds = percentileBounds(target, plan);
  if (!bounds) return constantBounds(target, plan);
  if (bounds.lower === null || bounds.upper === null) return bounds;
  const { estimate, range } = target;
  const freedom = freedomOf(unitsOf(plan), shape);
  const stretch =
    (studentCriticalValue(plan.level, freedom) / criticalValue(plan.level)) *
    Math.sqrt((1 + 1 / freedom) * (plan.inflation ?? 1));
  const { below, above } = accuracyReach(target, plan);
  const interval = {
    lower: Math.max(range[0], estimate - Math.max(below, stretch * (estimate - bounds.lower))),
    upper: Math.min(range[1], estimate + Math.max(above, stretch * (bounds.upper - estimate))),
  };
  return { ...bounds, ...limitedBySampleSize(interval, target, plan), method: 'widened bootstrap' };
}

/**
 * How far a calibration error moves if the accuracy is at either end of its own interval. A
 * bootstrap understates that for a confident model, whose errors are rare.
 */
function accuracyReach(
  { calibration }: Target,
  plan: IntervalPlan,
): Record<'below' | 'above', number> {
  if (!calibration) return { below: 0, above: 0 };
  const { right, probability } = calibration;
  const accuracy = countWhere(right, Boolean) / right.length;
  const { lower, upper } = proportionInterval(right, plan);
  const gap = Math.abs(probability - accuracy);
  return {
    below: gap - Math.max(0, lower - probability, probability - upper),
    above: Math.max(probability - lower, upper - probability) - gap,
  };
}

/**
 * For a figure that no row moves, such as a perfect AUROC. The share of the population that the
 * sample could have missed is assumed to lie at either end of the range.
 */
function constantBounds(target: Target, plan: IntervalPlan): Bounds {
  const { estimate, range } = target;
  if (!Number.isFinite(range[1] - range[0])) return CONSTANT;
  const unseen = unseenOf(target, plan);
  return {
    lower: estimate - unseen * (estimate - range[0]),
    upper: estimate + unseen * (range[1] - estimate),
    method: 'sample size',
    notes: [],
  };
}

/** A nearly perfect score from 0 to 1 must not get a better bound than a perfect one. */
function limitedBySampleSize(
  { lower, upper }: Interval,
  target: Target,
  plan: IntervalPlan,
): Interval {
  if (target.range[0] !== 0 || target.range[1] !== 1) return { lower, upper };
  const unseen = unseenOf(target, plan);
  return { lower: Math.min(lower, 1 - unseen), upper: Math.max(upper, unseen) };
}

function unseenOf({ rowWeights = [], isAuroc }: Target, plan: IntervalPlan): number {
  const { rows, groups, blocks, inflation = 1, level } = plan;
  const drawn = blocks ? undefined : groups;
  const groupsWith = (weights: ArrayLike<number>): number =>
    drawn ? new Set(drawn.of.filter((_, row) => weights[row])).size : rows;
  const limits = rowWeights.flatMap((weights) => [effectiveUnits(weights), groupsWith(weights)]);
  const units = Math.min(drawn?.count ?? rows, ...limits);
  const unseen = unseenShare(units / inflation, level);
  // Unseen rows that rank at random cost an AUROC half their share. Tiny samples get no such credit.
  return isAuroc ? (unseen * (1 + unseen)) / 2 : unseen;
}

function unitsOf({ rows, groups }: IntervalPlan): Groups {
  return groups ?? { of: new Int32Array(rows).map((_, row) => row), count: rows };
}

function freedomOf(units: Groups, { equalWeights }: Shape): number {
  return equalWeights ? units.count - 1 : degreesOfFreedom(units);
}

/**
 * Deals the units into batches, in a scrambled order because files are often sorted by label.
 * docs/methods/intervals.md defines the order, so that `verify` can repeat it.
 */
function inBatches(units: Groups, count: number): Groups {
  if (units.count <= count) return units;
  let state = 1;
  const keys = new Int32Array(units.count).map(() => (state = (state * 16807) % (2 ** 31 - 1)));
  const batchOf = new Int32Array(units.count);
  ascendingOrder(keys).forEach((unit, place) => (batchOf[unit] = place % count));
  return { of: units.of.map((unit) => batchOf[unit]!), count };
}
