import { note } from '../../core/note.js';
import { groupBy } from '../../core/support/records.js';
import type { RuleFigure } from '../../spec/rules/rule.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import {
  meanSequence,
  quantileSequence,
  type SequenceDesign,
} from '../../stats/confidence-sequence.js';
import type { Interval } from '../../stats/statistic.js';
import { selectRows } from '../columns.js';
import type { Bounds, Target } from '../intervals/interval.js';
import { groupsOf } from '../measures/counted-rows.js';
import { measureTarget, type MeasureTarget } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import { columnsFor, type ScoredRun } from '../scored-run.js';
import { whyNoSequence } from './obstacles.js';

/** A cost has no known maximum, so its upper bound assumes this multiple of the highest one seen. */
const COST_HEADROOM = 2;

/** A measure on the test rows that `keep` accepts. Without a level, it has no bounds. */
export type Series = (keep: (row: number) => boolean, level?: number) => RuleFigure;

/** Bounds on the counted rows at these places. */
type Sequence = (places: Int32Array, design: SequenceDesign) => Interval;

export function seriesOf(study: ScoredRun, measure: Measure): Series {
  const found = measureTarget(study, measure, study.spec.intervals.level);
  const { rows, target } = found;
  const sequence = sequenceOf(study, measure, found);
  const planned = study.planned ?? study.dataset.test;
  const units = groupBy(planned.keys(), (row) => planned[row]!.group ?? row);
  const largest = [...units.values()].reduce((most, { length }) => Math.max(most, length), 1);
  const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);
  return (keep, level) => {
    const weights = rows.map((row) => Number(keep(row)));
    const places = rows.map((_, place) => place).filter((place) => weights[place]);
    const n = places.length;
    const estimate = 'reason' in target || n === 0 ? null : finite(target.statistic.at(weights, n));
    if (estimate === null || level === undefined || !sequence)
      return { estimate, lower: null, upper: null, n };
    const groups = groupsOf(
      study.dataset.test,
      places.map((place) => rows[place]!),
    );
    const { lower, upper } = sequence(places, { level, groups, largest });
    return { estimate, lower: finite(lower), upper: finite(upper), n };
  };
}

/** The bounds of a measure in a run that ended before its last row. */
export function sequenceBounds(study: ScoredRun, measure: Measure, level: number): Bounds {
  const { lower, upper } = seriesOf(study, measure)(() => true, level);
  const bounds = { lower, upper, method: 'confidence sequence' as const };
  if (lower === null && upper === null) {
    const why = whyNoSequence(study.spec, measure) ?? 'these rows do not give any';
    return {
      ...bounds,
      reason: note('no_sequence', `It has no bounds that hold at an early stop: ${why}.`),
      notes: [],
    };
  }
  const isOpen = lower === null || upper === null;
  const notes = metricOf(measure).amounts
    ? [
        note(
          'cost_headroom',
          'Its bounds assume that no call costs over twice as much as the costliest one seen.',
          { about: 'interval' },
        ),
      ]
    : [];
  return {
    ...bounds,
    ...(isOpen && { reason: note('too_few_rows', 'There are too few rows for both bounds.') }),
    notes,
  };
}

function sequenceOf(
  study: ScoredRun,
  measure: Measure,
  { rows, target, sides }: MeasureTarget,
): Sequence | undefined {
  if ('reason' in target || whyNoSequence(study.spec, measure)) return undefined;
  const { hits, minus } = target.proportion ?? {};
  if (hits && minus) {
    const differences = Float64Array.from(hits, (hit, place) => hit - minus[place]!);
    return (places, design) => meanSequence(pick(differences, places), [-1, 1], design);
  }
  const [first, second] = [measure.of, measure.minus ?? measure.over ?? []]
    .flat()
    .map((name, at) => {
      const columns = selectRows(columnsFor(study, measure, name, 'test'), rows);
      return sideSequence(sides![at] as Target, metricOf(measure).amounts?.(columns));
    });
  if (sides!.length === 1) return first;
  if (!first || !second) return undefined;
  // Each side gets half of the risk, so that both hold at once.
  return (places, design) => {
    const halved = { ...design, level: (1 + design.level) / 2 };
    const [a, b] = [first(places, halved), second(places, halved)];
    return measure.minus === undefined
      ? { lower: a.lower / b.upper || 0, upper: a.upper / b.lower }
      : { lower: a.lower - b.upper, upper: a.upper - b.lower };
  };
}

function sideSequence(
  { proportion, quantile }: Target,
  amounts?: Float64Array,
): Sequence | undefined {
  if (proportion)
    return (places, design) => meanSequence(pick(proportion.hits, places), [0, 1], design);
  if (quantile) {
    return (places, design) => {
      const found = quantileSequence(pick(quantile.values, places), quantile.share, design);
      return { ...found, lower: Math.max(0, found.lower) };
    };
  }
  return (
    amounts &&
    ((places, design): Interval => {
      const values = pick(amounts, places);
      const highest = values.reduce((most, value) => Math.max(most, value));
      return meanSequence(values, [0, COST_HEADROOM * highest], design);
    })
  );
}

function pick(values: ArrayLike<number>, places: Int32Array): Float64Array {
  const picked = new Float64Array(places.length);
  for (let at = 0; at < places.length; at++) picked[at] = values[places[at]!]!;
  return picked;
}
