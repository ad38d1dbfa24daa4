import { explained, note, notesOf } from '../../core/note.js';
import { mapValues } from '../../core/support/records.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { holmAdjusted } from '../../stats/holm-adjusted.js';
import { mcnemarExact } from '../../stats/mcnemar-exact.js';
import { unreliableFitNotes } from '../calibration/fit-notes.js';
import { countWhere } from '../columns.js';
import { metricOf } from '../metrics/table.js';
import { readsTiers, type ScoredRun } from '../scored-run.js';
import { isCutShort } from '../sequential/obstacles.js';
import type { Figure, McNemar, MeasureResult } from '../summary/summary.js';
import { familyOf } from '../verdicts/hypothesis-family.js';
import { precisionOf } from '../verdicts/verdicts.js';
import { describeMeasure } from './describe-measure.js';
import { estimateMeasure } from './estimate-measure.js';
import { figuresByGroup } from './figures-by-group.js';
import { measureTarget } from './measure-target.js';
import { tooFewRowsNote } from './uncertified-gate.js';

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
