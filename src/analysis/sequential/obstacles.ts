import type { Problem } from '../../core/support/errors.js';
import { mapValues } from '../../core/support/records.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { comparisonsIn, measuresIn } from '../../spec/rules/rule.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { familyOfMetric } from '../intervals/interval-choice.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';

/** The measures whose bounds decide a verdict: those of the hypotheses, and any bound in a check. */
export function decidingMeasures({ hypotheses, checks }: ResolvedSpec): string[] {
  const claimed = Object.values(hypotheses).flatMap(({ go, kill }) =>
    [go, kill].flatMap((rule) => measuresIn(parseRule(rule))),
  );
  const checked = checks
    .flatMap((rule) => comparisonsIn(parseRule(rule)))
    .filter(({ field }) => field === 'lower' || field === 'upper');
  return [...new Set([...claimed, ...checked.map(({ measure }) => measure)])];
}

/** Why a measure has no bounds that hold at any stopping time, or undefined if it has them. */
export function whyNoSequence(spec: ResolvedSpec, measure: Measure): string | undefined {
  const { amounts } = metricOf(measure);
  const family = familyOfMetric(measure);
  if (family !== 'proportion' && family !== 'quantile' && !amounts)
    return 'it is not a proportion, a latency quantile or a cost';
  if (measure.average === 'groups') return 'it is a mean over groups';
  if (spec.dataset.time !== undefined) return 'rows that are split by time are not independent';
  if (spec.dataset.folds !== undefined) return 'cross-validated rows are not independent';
  return whyNotKnownYet(spec, measure);
}

/** Probes and repeats are asked after every scored call. */
export function isAskedLast(measure: Measure): boolean {
  return measure.probe !== undefined || metricOf(measure).repeated === true;
}

/** Whether a stop chose how many rows a measure has, so that ordinary intervals do not hold. */
export function isCutShort(
  { stoppedEarly = false, stoppedByHand = false }: ScoredRun,
  measure: Measure,
): boolean {
  return stoppedEarly || (stoppedByHand && isAskedLast(measure));
}

/** Why a measure's rows are not final as soon as they have been asked. */
function whyNotKnownYet({ gate, dataset }: ResolvedSpec, measure: Measure): string | undefined {
  const { gated, points } = metricOf(measure);
  if (isAskedLast(measure)) return 'probes and repeats are asked last';
  if (measure.threshold_from === 'cross-fit') return 'its threshold is chosen on other test rows';
  const readsGate = gated || (points && gate?.question === measure.question);
  const hasCalibration = Boolean(dataset.calibration ?? dataset.split?.calibration);
  return readsGate && !hasCalibration
    ? "without a calibration split, the gate's threshold depends on the test rows"
    : undefined;
}

/** The reason for each measure that keeps a sequential run going to the end. */
export function stoppingObstacles(spec: ResolvedSpec): Record<string, string> {
  const deciding = decidingMeasures(spec);
  const checked = spec.checks.flatMap((rule) => measuresIn(parseRule(rule)));
  const reasons = mapValues(spec.measures, (measure, name) => {
    if (deciding.includes(name)) return whyNoSequence(spec, measure);
    return checked.includes(name) ? whyNotKnownYet(spec, measure) : undefined;
  });
  return Object.fromEntries(
    Object.entries(reasons).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

export function canStopEarly(spec: ResolvedSpec): boolean {
  return (
    spec.sequential === true &&
    Object.keys(spec.hypotheses).length > 0 &&
    Object.keys(stoppingObstacles(spec)).length === 0
  );
}

/** Names everything that keeps a sequential run going to its last row. */
export function sequentialWarnings(spec: ResolvedSpec): Problem[] {
  if (!spec.sequential) return [];
  if (Object.keys(spec.hypotheses).length === 0) {
    const message = 'there is no hypothesis to settle, so the run will go to the end';
    return [{ path: ['sequential'], message, warning: true }];
  }
  return Object.entries(stoppingObstacles(spec)).map(([name, reason]) => ({
    path: ['measures', name],
    message: `measure "${name}" cannot stop early, so the run will go to the end: ${reason}`,
    warning: true,
  }));
}
