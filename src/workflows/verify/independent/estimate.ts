import type { Item } from '../../../core/item.js';
import { groupBy } from '../../../core/support/records.js';
import { plainValue } from '../../../data/table.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { ANSWER_FORMULAS } from './answer-formulas.js';
import { weightedQuantile, weightedSum } from './arithmetic.js';
import { GATE_FORMULAS } from './gate-formulas.js';
import { POINT_FORMULAS } from './point-formulas.js';
import { armOf, PROBE_FORMULAS } from './probe-formulas.js';
import {
  cellOf,
  NotRecomputed,
  type Context,
  type Formula,
  type Row,
  type Weights,
} from './rows.js';
import { recalibrated } from './temperature.js';

const FORMULAS = { ...ANSWER_FORMULAS, ...GATE_FORMULAS, ...PROBE_FORMULAS, ...POINT_FORMULAS };

export interface Estimate {
  /** Not finite where the figure is undefined. */
  estimate: number;
  n: number;
  /** The counted rows. `on` gives the figure with a weight for each. */
  items: Item[];
  on: (weights: Weights) => number;
  /** One side, or the two of a comparison. */
  sides: Side[];
  /** For a mean over groups: marks one row of each group that counts. */
  defined?: Float64Array;
}

interface Side {
  formula: Formula;
  rows: Row[];
}

export function estimate(measure: Measure, context: Context): Estimate {
  const formulaOf = FORMULAS[measure.metric];
  if (!formulaOf) throw new NotRecomputed(`${measure.metric} has no second implementation`);
  const other = measure.minus ?? measure.over;
  const sides = [measure.of, ...(other === undefined ? [] : [other])].map((of) => {
    const formula = formulaOf({ ...measure, of }, context);
    return {
      formula,
      rows: countedRows({ ...measure, of }, formula, context, other === undefined),
    };
  });
  const { formula, rows: first } = sides[0]!;
  let places = first.map((_, at) => at).filter((at) => sides.every(({ rows }) => rows[at]));
  if ('ofList' in formula) {
    const placeOf = new Map(places.map((at) => [first[at]!, at]));
    places = listsOf([...placeOf.keys()], context)
      .filter((list) => list.some(({ label }) => label === 'yes'))
      .flat()
      .map((row) => placeOf.get(row)!);
  }
  const items = places.map((at) => context.test[at]!);

  const counted = sides.map(({ formula, rows }) => ({
    formula,
    rows: places.map((at) => rows[at]!),
  }));
  for (const side of counted) side.formula.fix?.(side.rows);
  const averaged = measure.average === 'groups';
  const groups = groupBy(items.keys(), (row) => items[row]!.group ?? row);
  const byGroup = averaged ? meansOverGroups(counted, [...groups.values()], context) : undefined;
  const [left, right] = byGroup?.means ?? counted.map((side) => figureOn(side, context));
  const contrast = (a: number, b: number): number =>
    !Number.isFinite(a + b) ? NaN : measure.minus === undefined ? a / b : a - b;
  const on: Estimate['on'] = right ? (weights) => contrast(left!(weights), right(weights)) : left!;
  // An ECE is biased upward in small samples, so it has no mean over groups.
  const value =
    averaged && measure.metric === 'ece' ? NaN : on(new Int32Array(items.length).fill(1));
  return { estimate: value, n: items.length, items, on, sides: counted, defined: byGroup?.defined };
}

/** The row of each test item, or undefined where it does not count. */
function countedRows(
  measure: Measure,
  formula: Formula,
  context: Context,
  alone: boolean,
): (Row | undefined)[] {
  const asked = {
    candidate: measure.of,
    question: measure.question!,
    arm: armOf(measure, context.spec),
  };
  const temperature = measure.calibrated && context.temperature(asked.candidate, asked.question);
  const among = alone && 'hit' in formula ? formula.among : undefined;
  return context.test.map((item) => {
    if (measure.where && !matches(item, measure.where)) return undefined;
    const given = context.rowOf(item, asked);
    if (!given || given.decision.unseen) return undefined;
    const row = temperature ? recalibrated(given, temperature) : given;
    return (formula.counts?.(row) ?? true) && (among?.(row) ?? true) ? row : undefined;
  });
}

function matches(item: Item, where: Measure['where'] = {}): boolean {
  const isAmong = (column: string, values: string | string[]): boolean =>
    [values]
      .flat()
      .map(plainValue)
      .includes(plainValue(cellOf(item, column)));
  return Object.entries(where).every(([column, wanted]) =>
    typeof wanted === 'object' && 'not' in wanted
      ? !isAmong(column, wanted.not) && (wanted.is === undefined || isAmong(column, wanted.is))
      : isAmong(column, wanted),
  );
}

function listsOf(rows: Row[], { spec }: Context): Row[][] {
  const within = spec.point && 'within' in spec.point ? spec.point.within : undefined;
  const listOf = ({ item }: Row): string =>
    JSON.stringify([item.group, within && cellOf(item, within)]);
  return [...groupBy(rows, listOf).values()];
}

function figureOn({ formula, rows }: Side, context: Context): Estimate['on'] {
  if ('weighted' in formula) return formula.weighted(rows);
  if ('quantile' in formula) return weightedQuantile(rows.map(formula.of), formula.quantile);
  const fromTotals = (
    parts: ((row: Row) => number)[],
    from = ([a, b]: number[]): number => a! / b!,
  ): Estimate['on'] => {
    const columns = parts.map((part) => new Float64Array(rows.map(part)));
    return (weights) => from(columns.map((column) => weightedSum(column, weights)));
  };
  if ('totals' in formula) return fromTotals(formula.totals, formula.from);
  if ('mean' in formula) return fromTotals([formula.mean, () => 1]);
  if ('hit' in formula) {
    const among = formula.among ?? (() => true);
    return fromTotals([
      (row) => Number(among(row) && formula.hit(row)),
      (row) => Number(among(row)),
    ]);
  }
  // Groups are drawn whole, so the first row of a list can stand for it.
  const scores = new Map(listsOf(rows, context).map((list) => [list[0]!, formula.ofList(list)]));
  return fromTotals([(row) => scores.get(row) ?? 0, (row) => Number(scores.has(row))]);
}

/** Each side's mean over the groups in which all sides are defined. `defined` marks one row of each. */
function meansOverGroups(
  sides: Side[],
  groups: number[][],
  context: Context,
): { means: Estimate['on'][]; defined: Float64Array } {
  const values = sides.map(() => new Float64Array(sides[0]!.rows.length));
  const defined = new Float64Array(sides[0]!.rows.length);
  for (const group of groups) {
    const within = sides.map(({ formula, rows }) =>
      figureOn(
        { formula, rows: group.map((at) => rows[at]!) },
        context,
      )(new Int32Array(group.length).fill(1)),
    );
    if (!within.every(Number.isFinite)) continue;
    defined[group[0]!] = 1;
    within.forEach((value, side) => (values[side]![group[0]!] = value));
  }
  const means = values.map(
    (side) => (weights: Weights) => weightedSum(side, weights) / weightedSum(defined, weights),
  );
  return { means, defined };
}
