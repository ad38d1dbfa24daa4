import type { Problem } from '../../core/support/errors.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { IntervalChoice, Measure } from '../../spec/sections/measure-schema.js';
import { isAlone, type IntervalFamily } from '../metrics/metric.js';
import { metricOf } from '../metrics/table.js';

export function familyOfMetric(measure: Measure): IntervalFamily | undefined {
  const { family } = metricOf(measure);
  return typeof family === 'function' ? family(measure) : family;
}

/** Whether leaving out one group changes the figure smoothly, which the jackknife needs. */
export function isSmooth(measure: Measure): boolean {
  // A mean over groups is smooth in the groups, whatever is averaged.
  if (measure.average === 'groups') return true;
  const family = familyOfMetric(measure);
  return family !== undefined && ['proportion', 'auroc', 'mean', 'f1'].includes(family);
}

/** The values of `interval:` that fit a measure. */
export function choicesFor(measure: Measure): IntervalChoice[] {
  const family = measure.average === 'groups' ? undefined : familyOfMetric(measure);
  if (family === 'proportion' && measure.over === undefined) return ['score', 'exact', 'bootstrap'];
  if (family === 'quantile' && isAlone(measure)) return ['exact', 'widened', 'bootstrap'];
  return isSmooth(measure) ? ['jackknife', 'widened', 'bootstrap'] : ['widened', 'bootstrap'];
}

export function intervalProblems(measure: Measure): Problem[] {
  const choices = choicesFor(measure);
  if (measure.interval === undefined || choices.includes(measure.interval)) return [];
  return [
    {
      path: ['interval'],
      message: `The interval "${measure.interval}" does not fit this measure of ${measure.metric}.`,
      hint: `Use ${choices.join(' or ')}, or remove "interval:" for the default.`,
    },
  ];
}

/** Whether a measure's interval comes from a bootstrap, unless its resamples happen not to vary. */
export function usesBootstrap(measure: Measure, spec: ResolvedSpec): boolean {
  const { interval, average } = measure;
  const family = average === 'groups' ? undefined : familyOfMetric(measure);
  if (interval === 'bootstrap')
    return !(family === 'proportion' && isAlone(measure) && spec.dataset.group === undefined);
  if (interval !== undefined) return interval === 'widened';
  return !isSmooth(measure) && !(family === 'quantile' && isAlone(measure));
}
