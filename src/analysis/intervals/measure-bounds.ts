import { note } from '../../core/note.js';
import { groupBy } from '../../core/support/records.js';
import type { IntervalChoice, Measure } from '../../spec/sections/measure-schema.js';
import { pairedExactInterval, wilsonInterval } from '../../stats/binomial-intervals.js';
import type { BootstrapPlan } from '../../stats/bootstrap-interval.js';
import { effectiveRows } from '../../stats/effective-rows.js';
import {
  proportionDifferenceInterval,
  proportionRatioInterval,
} from '../../stats/paired-proportions-interval.js';
import { proportionInterval } from '../../stats/proportion-interval.js';
import { orderStatisticInterval, quantileInterval } from '../../stats/quantile-interval.js';
import { savingInterval } from '../../stats/saving-interval.js';
import type { Interval } from '../../stats/statistic.js';
import { isAlone } from '../metrics/metric.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import { dependenceOf } from './dependence.js';
import { familyOfMetric, isSmooth } from './interval-choice.js';
import {
  CONSTANT,
  noInterval,
  percentileBounds,
  type Bounds,
  type IntervalPlan,
  type Target,
} from './interval.js';
import { jackknifeBounds, widenedBounds } from './resampling-bounds.js';

/** With fewer rows or groups than this, the plain bootstrap is known to be too narrow. */
const FEW_UNITS = 30;

/**
 * The interval of a measure. `rows` are the indices of its test items. If rows may be correlated in
 * several ways, each way gives an interval, and the result spans them all.
 */
export function measureBounds(
  study: ScoredRun,
  measure: Measure,
  target: Target,
  rows: Int32Array,
  plan: BootstrapPlan,
): Bounds {
  if (measure.interval === 'bootstrap') return plainBounds(target, plan);
  if (metricOf(measure).ranks && !plan.groups)
    return noInterval('single_group', ' from a single group');

  const { clusterings, inflation } = dependenceOf(study, measure, rows);
  const designs = [{}, ...clusterings].map((design) => ({ ...plan, ...design, inflation }));
  const spanned = designs.map((design) => boundsUnder(measure, target, design)).reduce(spanning);
  const bounds = withUnseenShare(spanned, target);
  if (bounds.method === 'none') return bounds;
  const causes = new Set(clusterings.map(({ cause }) => cause));
  if (inflation > 1) causes.add('training');
  return causes.size > 0 ? { ...bounds, allows_for: [...causes] } : bounds;
}

/**
 * `interval: bootstrap`, for replicating other people's studies: the plain percentile bootstrap, or
 * Wilson's interval for a proportion of independent rows.
 */
function plainBounds(target: Target, plan: BootstrapPlan): Bounds {
  const [units, noun] = plan.groups ? [plan.groups.count, 'groups'] : [plan.rows, 'rows'];
  if (target.proportion && !target.proportion.minus && units === plan.rows)
    return countingBounds(target, plan, 'score')!;
  const bounds = percentileBounds(target, plan);
  if (!bounds) return (target.proportion && countingBounds(target, plan, 'exact')) ?? CONSTANT;
  if (bounds.resamples === undefined || units >= FEW_UNITS) return bounds;
  const says = `With only ${units} ${noun} to resample, the interval may be too narrow.`;
  return {
    ...bounds,
    notes: [...bounds.notes, note('few_units', says, { about: 'interval', units })],
  };
}

function boundsUnder(measure: Measure, target: Target, plan: IntervalPlan): Bounds {
  const { interval: choice, average } = measure;
  const { rows, groups } = plan;
  const isOneGroup = groups?.count === 1 && rows > 1;
  if (isOneGroup) return noInterval('single_group', ' from a single group');
  const equalWeights = average === 'groups' && groups !== undefined;
  const counted =
    !equalWeights &&
    choice !== 'jackknife' &&
    choice !== 'widened' &&
    countingBounds(target, plan, choice);
  if (counted) return counted;
  if (target.savings && choice === undefined && !plan.blocks)
    return savingBounds(target.savings, plan);
  if (rows < 2) return noInterval('single_row', ' from a single row');

  const family = familyOfMetric(measure);
  const skewed = family === 'mean' && isAlone(measure) && target.range[1] > 1;
  const method = isSmooth(measure) && choice !== 'widened' ? jackknifeBounds : widenedBounds;
  const bounds = method({ ...target, isAuroc: family === 'auroc' }, plan, { equalWeights, skewed });
  if (!target.leastUpper || equalWeights || bounds.upper === null) return bounds;
  return { ...bounds, upper: Math.max(bounds.upper, target.leastUpper(plan)) };
}

function savingBounds(
  { bill, saved }: NonNullable<Target['savings']>,
  { groups, level }: IntervalPlan,
): Bounds {
  const paying = [...bill.keys()].filter((row) => bill[row]! > 0);
  const units = [...groupBy(paying, (row) => groups?.of[row] ?? row).values()].map((rows) => ({
    bill: rows.reduce((sum, row) => sum + bill[row]!, 0),
    saved: rows.reduce((sum, row) => sum + saved[row]!, 0),
  }));
  if (units.length < 2) return noInterval('single_group', ' from a single group');
  return { ...savingInterval(units, level), method: 'bayesian bootstrap', notes: [] };
}

/** The part of a total that the sample may have missed counts fully against each bound. */
function withUnseenShare(bounds: Bounds, { unseenPart, range }: Target): Bounds {
  const { lower, upper } = bounds;
  if (!unseenPart || lower === null || upper === null) return bounds;
  return {
    ...bounds,
    lower: lower - unseenPart * (lower - range[0]),
    upper: upper + unseenPart * (range[1] - upper),
  };
}

/** The narrowest interval that contains both. A null bound is unlimited. */
function spanning(a: Bounds, b: Bounds): Bounds {
  if (a.method === 'none') return a;
  if (b.method === 'none') return b;
  const reason = a.reason ?? b.reason;
  return {
    ...a,
    lower: a.lower === null || b.lower === null ? null : Math.min(a.lower, b.lower),
    upper: a.upper === null || b.upper === null ? null : Math.max(a.upper, b.upper),
    ...(reason !== undefined && { reason }),
  };
}

// Intervals that come from counting rows: those of proportions and of quantiles.
/** Undefined if the figure is not a proportion, a comparison of two, or a quantile. */
function countingBounds(
  { proportion, ratio, quantile, estimate }: Target,
  plan: IntervalPlan,
  choice?: IntervalChoice,
): Bounds | undefined {
  const by = (method: Bounds['method'], interval: Interval): Bounds => ({
    ...interval,
    method,
    notes: [],
  });
  if (quantile) return quantileBounds(quantile, estimate, plan, choice);
  if (ratio) return by('score', proportionRatioInterval(ratio.hits, ratio.over, plan));
  if (!proportion) return undefined;
  const { hits, minus } = proportion;
  if (!minus) {
    return choice === 'score'
      ? by('wilson', proportionInterval(hits, plan, wilsonInterval))
      : by('clopper-pearson', proportionInterval(hits, plan));
  }
  return choice === 'exact'
    ? by('clopper-pearson', proportionDifferenceInterval(hits, minus, plan, pairedExactInterval))
    : by('tango', proportionDifferenceInterval(hits, minus, plan));
}

function quantileBounds(
  { values, share }: NonNullable<Target['quantile']>,
  estimate: number,
  plan: IntervalPlan,
  choice?: IntervalChoice,
): Bounds {
  // The margin keeps rounding in the estimate from moving a row across it.
  const beyond = values.map((value) => (value > estimate * (1 + 1e-9) ? 1 : 0));
  const trials = effectiveRows(beyond, plan);
  const method = choice === 'exact' ? orderStatisticInterval : quantileInterval;
  let { lower, upper } = method(values, share, plan.level, trials);
  if (plan.blocks) {
    // A few slow blocks must not remove a bound that the rows give, so the extreme value is used.
    lower = Math.max(
      lower,
      values.reduce((a, b) => Math.min(a, b)),
    );
    upper = Math.min(
      upper,
      values.reduce((a, b) => Math.max(a, b)),
    );
  }
  const bounds = {
    lower: Number.isFinite(lower) ? Math.min(lower, estimate) : null,
    upper: Number.isFinite(upper) ? Math.max(upper, estimate) : null,
    notes: [],
  };
  if (bounds.upper !== null) return { ...bounds, method: 'order statistics' };
  const enough = Math.ceil(Math.log((1 - plan.level) / 2) / Math.log(share));
  const reason =
    trials < enough
      ? note('too_few_rows', `An upper bound takes at least ${enough} independent rows.`, {
          rows_needed: enough,
        })
      : note('too_many_failures', 'Too many calls failed for the wait to have an upper bound.');
  return { ...bounds, method: bounds.lower === null ? 'none' : 'order statistics', reason };
}
