// Intervals that come from counting rows: those of proportions and of quantiles.
import { note } from '../../core/note.js';
import type { IntervalChoice } from '../../spec/sections/interval-schema.js';
import { effectiveRows } from '../../stats/effective-rows.js';
import { orderStatisticInterval } from '../../stats/order-statistic-interval.js';
import { pairedExactInterval } from '../../stats/paired-exact-interval.js';
import {
  proportionDifferenceInterval,
  proportionRatioInterval,
} from '../../stats/paired-proportions-interval.js';
import { proportionInterval } from '../../stats/proportion-interval.js';
import { quantileInterval } from '../../stats/quantile-interval.js';
import type { Interval } from '../../stats/statistic.js';
import { wilsonInterval } from '../../stats/wilson-interval.js';
import type { Bounds, IntervalPlan, Target } from './interval.js';

/** Undefined if the figure is not a proportion, a comparison of two, or a quantile. */
export function countingBounds(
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
