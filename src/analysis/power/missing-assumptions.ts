import type { ResolvedSpec } from '../../spec/resolved.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { type Assumed, assumedOf } from '../../spec/sections/plan-schema.js';
import { candidatesOf } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';

/** The candidates that a measure reads, each with the assumptions that it needs of them. */
export function assumptionsFor(spec: ResolvedSpec, measure: Measure): [string, keyof Assumed][] {
  const keys = metricOf(measure).assumes?.(spec.questions[measure.question!]!) ?? [];
  const needs = candidatesOf(measure).flatMap((name) =>
    keys.map((key): [string, keyof Assumed] => [name, key]),
  );
  if (needs.length === 0) return [];
  return measure.fallback === undefined ? needs : [...needs, [measure.fallback, 'accuracy']];
}

/** What a measure depends on that `plan:` cannot state, if anything. It then needs a pilot run. */
export function beyondAssumptions(
  spec: ResolvedSpec,
  measure: Measure,
  boundsRead: boolean,
): string | undefined {
  if (assumptionsFor(spec, measure).length === 0) return `what ${measure.metric} depends on`;
  if (measure.probe) return 'what a probe will do';
  if (measure.calibrated) return 'what recalibration will do';
  if (measure.where) return 'figures for the rows that "where" keeps';
  return boundsRead ? metricOf(measure).unplannedSpread : undefined;
}

export function missingAssumptions(
  spec: ResolvedSpec,
  measure: Measure,
  boundsRead: boolean,
): string[] {
  const beyond = beyondAssumptions(spec, measure, boundsRead);
  if (beyond) return [`needs --pilot, since plan: cannot state ${beyond}`];

  const needs = assumptionsFor(spec, measure);
  const question = measure.question!;
  const { options } = spec.questions[question]!;
  const telling = options.length === 2 ? options : [measure.option!];
  const missing = needs.flatMap(([name, key]) => {
    const assumed = assumedOf(spec.plan, name, question);
    const path = `plan.candidates.${name}.${key}`;
    if (key !== 'recall') return assumed[key] === undefined ? [path] : [];
    const stated = telling.some((option) => Object.hasOwn(assumed.recall ?? {}, option));
    return stated ? [] : [`${path}.${measure.option ?? options[0]}`];
  });
  if (spec.dataset.group !== undefined && spec.plan?.group_correlation === undefined)
    missing.push('plan.group_correlation');
  return missing.length > 0 ? [`needs ${missing.join(', ')}`] : [];
}
