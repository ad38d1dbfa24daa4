import type { Item } from '../../core/item.js';
import { explained, note, notesOf } from '../../core/note.js';
import { compareText } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import type { Where } from '../../data/table.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { holmAdjusted, mcnemarExact } from '../../stats/p-values.js';
import { unreliableFitNotes } from '../calibration/summarise-recalibration.js';
import { countWhere } from '../columns.js';
import { metricOf } from '../metrics/table.js';
import { readsTiers, type ScoredRun } from '../scored-run.js';
import { isCutShort } from '../sequential/obstacles.js';
import type { Figure, GroupFigure, McNemar, MeasureResult } from '../summary/summary.js';
import { familyOf, precisionOf } from '../verdicts/verdicts.js';
import { estimateMeasure, tooFewRowsNote } from './estimate-measure.js';
import { measureTarget } from './measure-target.js';

/** The figures that the spec asks for. */
export function declaredMeasures(study: ScoredRun): Record<string, MeasureResult> {
  const { spec } = study;
  const measures = mapValues(spec.measures, (measure, name): MeasureResult => {
    const cutShort = isCutShort(study, measure);
    const precision = precisionOf(spec, name, cutShort);
    const by_group = figuresByGroup(study, measure);
    const figure = estimateMeasure(study, measure, precision);
    const mcnemar = cutShort ? undefined : mcnemarOf(study, measure, figure);
    const heldOut = metricOf(measure).crossFitted?.(measure);
    const cross_fitted =
      heldOut && figure.estimate !== null ? estimateMeasure(study, heldOut, precision) : undefined;
    return {
      ...figure,
      ...explained(figure.coded?.reason, [
        ...[figure, cross_fitted ?? []].flat().flatMap(notesOf),
        ...(figure.uncertified ? [tooFewRowsNote(figure.uncertified)] : []),
        ...unreliableFitNotes(study, measure).map((says) => note('unreliable_fit', says)),
      ]),
      level: precision.level,
      description:
        describeMeasure(measure, Object.keys(spec.questions).length) +
        deciderSuffix(study, measure),
      definition: measure,
      ...(cross_fitted && { cross_fitted }),
      ...(mcnemar && { mcnemar }),
      ...(by_group && { by_group }),
    };
  });

  const family = familyOf(spec);
  const tests = (family?.measures ?? [])
    .map((name) => measures[name]!.mcnemar)
    .filter((test): test is McNemar & { p: number } => typeof test?.p === 'number');
  const size = Math.max(tests.length, family?.size ?? 0);
  holmAdjusted(
    tests.map(({ p }) => p),
    size,
  ).forEach((p, at) => (tests[at]!.p_holm = p));
  return measures;
}

function deciderSuffix(study: ScoredRun, measure: Measure): string {
  if (!metricOf(measure).points) return '';
  return readsTiers(study, measure) ? ', on what the gate acts on' : ', following every answer';
}

/** For a difference of two proportions. */
function mcnemarOf(
  study: ScoredRun,
  measure: Measure,
  { allows_for }: Figure,
): McNemar | undefined {
  if (measure.minus === undefined) return undefined;
  const { target, rows, groups } = measureTarget(study, measure, study.spec.intervals.level);
  const { hits, minus } = ('proportion' in target && target.proportion) || {};
  if (!hits || !minus) return undefined;
  const first_only = countWhere(hits, (hit, row) => hit && !minus[row]);
  const second_only = countWhere(hits, (hit, row) => !hit && minus[row]);
  const counts = { first_only, second_only };
  if (groups && groups.count < rows.length)
    return { ...counts, p: null, reason: 'rows that share a group are not independent' };
  if (allows_for) return { ...counts, p: null, reason: 'the rows may not be independent' };
  return { ...counts, p: mcnemarExact(first_only, second_only) };
}

/** A measure in plain words. The question is named only where there are several. */
export function describeMeasure(measure: Measure, questionCount: number): string {
  let text = `${metricOf(measure).describe(measure)} of ${measure.of}`;
  if (measure.minus !== undefined) text += ` minus that of ${measure.minus}`;
  if (measure.over !== undefined) text += ` divided by that of ${measure.over}`;
  if (measure.probe)
    text += `, under the probe ${measure.probe}${measure.length ? ` at length ${measure.length}` : ''}`;
  if (measure.calibrated) text += ', after recalibration';
  if (measure.average === 'groups') text += ', as a mean over groups';
  if (questionCount > 1) text += `, on ${measure.question}`;
  const conditions = Object.entries(measure.where ?? {}).map(describeCondition);
  return conditions.length > 0 ? `${text}, where ${conditions.join(' and ')}` : text;
}

function describeCondition([column, wanted]: [string, Where[string]]): string {
  const negated = typeof wanted === 'object' && !Array.isArray(wanted);
  const values = [negated ? wanted.not : wanted].flat().map((value) => `"${value}"`);
  return `${column} is ${negated ? 'not ' : ''}${values.join(' or ')}`;
}

/** Per-group figures are omitted if there are more groups than this. */
export const MAX_LISTED_GROUPS = 30;
const RESAMPLES = 1000;

export function groupNames(items: readonly Item[]): string[] {
  return [...new Set(items.flatMap(({ group }) => group ?? []))].sort(compareText);
}

/** A measure within each group. Each interval describes only that group, so rows are its units. */
function figuresByGroup(study: ScoredRun, measure: Measure): GroupFigure[] | undefined {
  const { test } = study.dataset;
  const names = groupNames(test);
  if (names.length < 2 || names.length > MAX_LISTED_GROUPS) return undefined;
  const dataset = { ...study.dataset, test: test.map((item) => ({ ...item, group: undefined })) };
  const precision = { level: study.spec.intervals.level, resamples: RESAMPLES };
  const pooled = { ...measure, average: undefined, interval: undefined };
  return names.map((group) => {
    const within = {
      ...study,
      dataset,
      keep: (_: Item, row: number) => test[row]!.group === group,
    };
    const { estimate, lower, upper, n, reason } = estimateMeasure(within, pooled, precision);
    return { group, estimate, lower, upper, n, ...(reason && { reason }) };
  });
}
