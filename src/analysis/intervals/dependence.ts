import { kindOf } from '../../candidates/kinds.js';
import type { Item } from '../../core/item.js';
import { groupBy } from '../../core/support/records.js';
import type { Decision } from '../../run/decision.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { sharedGroups, type Design } from '../../stats/design.js';
import { mcnemarExact } from '../../stats/p-values.js';
import { proportionDifferenceInterval } from '../../stats/paired-proportions-interval.js';
import type { Groups } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import { groupsOf, rowsWhere } from '../measures/counted-rows.js';
import { candidatesOf } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import type { Allowance } from '../summary/summary.js';

/** Few long blocks absorb slow drift, and more blocks give more degrees of freedom. */
const TIME_BLOCKS = 5;
const ROUND_BLOCKS = 20;

/**
 * In cross-validation each row helps to train the model that is tested on the others, so the
 * outcomes are correlated across folds. Each pair of rows then counts twice, which can double the
 * variance.
 */
const TRAINING_INFLATION = 2;

/** One more way, besides the declared groups, in which rows may be correlated. */
export interface Clustering extends Pick<Design, 'blocks'> {
  cause: Allowance;
  groups: Groups;
}

export interface Dependence {
  clusterings: Clustering[];
  inflation: number;
}

/** What an interval must allow for besides the declared groups. `rows` are indices of test items. */
export function dependenceOf(study: ScoredRun, measure: Measure, rows: Int32Array): Dependence {
  const items = Array.from(rows, (row) => study.dataset.test[row]!);
  const { unit, timed, ranks } = metricOf(measure);
  const needsWholeGroups = ranks || measure.average === 'groups';
  const isTimed = unit === 'ms' || timed;
  const names = [...candidatesOf(measure), ...(measure.fallback ? [measure.fallback] : [])];
  const trains =
    unit !== 'ms' && unit !== 'usd_per_1000' && names.some((name) => isTrained(study, name));
  return {
    clusterings: [
      ...itemClusterings(items),
      ...(isTimed ? roundClusterings(study, measure, names, rows) : []),
    ].filter(({ cause }) => cause === 'time' || !needsWholeGroups),
    inflation: trains ? TRAINING_INFLATION : 1,
  };
}

/** The same for a comparison of two candidates on a whole split. */
function splitDependence(study: ScoredRun, items: readonly Item[]): Dependence {
  const trains = Object.keys(study.spec.candidates).some((name) => isTrained(study, name));
  return { clusterings: itemClusterings(items), inflation: trains ? TRAINING_INFLATION : 1 };
}

/** Whether each fold has its own model of this candidate. */
export function isTrained({ spec }: ScoredRun, candidate: string): boolean {
  if (spec.dataset.folds === undefined) return false;
  const config = spec.candidates[candidate]!;
  return kindOf(config).supervised?.(config) ?? false;
}

function itemClusterings(items: readonly Item[]): Clustering[] {
  const found: Clustering[] = [];
  if (items.every(({ time }) => time !== undefined)) {
    const units = [...groupBy(items.keys(), (row) => items[row]!.group ?? row).values()];
    const groups = inBlocks(units, (row) => items[row]!.time!, TIME_BLOCKS);
    if (groups.count < units.length) found.push({ cause: 'time', groups, blocks: true });
  }
  if (items.some(({ duplicates }) => duplicates !== undefined)) {
    const sets = [...groupBy(items.keys(), (row) => items[row]!.duplicates ?? row).values()];
    const groups = sharedGroups({ groups: inBlocks(sets, (row) => row, Infinity) });
    if (groups) found.push({ cause: 'duplicates', groups });
  }
  return found;
}

/** Candidates that were interleaved share their rounds, so they give one clustering between them. */
function roundClusterings(
  { decisionTable }: ScoredRun,
  { question }: Measure,
  candidates: readonly string[],
  rows: Int32Array,
): Clustering[] {
  const distinct: Groups[] = [];
  for (const candidate of candidates) {
    const { round } = decisionTable.columns(candidate, question!, 'test');
    const roundOf = (place: number): number => round[rows[place]!]!;
    const units = [...groupBy(rows.keys(), roundOf).values()];
    const groups = inBlocks(units, roundOf, ROUND_BLOCKS);
    const isKnown = distinct.some(({ of }) => of.every((block, at) => block === groups.of[at]));
    if (groups.count > 1 && groups.count < rows.length && !isKnown) distinct.push(groups);
  }
  return distinct.map((groups) => ({ cause: 'rounds', groups, blocks: true }));
}

/** Sorts units of rows by their latest row, and cuts them into blocks with equally many units. */
function inBlocks(units: number[][], timeOf: (row: number) => number, most: number): Groups {
  const count = Math.min(most, units.length);
  const of = new Int32Array(units.reduce((rows, unit) => rows + unit.length, 0));
  units
    .map((unit) => ({
      unit,
      time: unit.reduce((last, row) => Math.max(last, timeOf(row)), -Infinity),
    }))
    .sort((a, b) => a.time - b.time)
    .forEach(({ unit }, place) => {
      for (const row of unit) of[row] = Math.floor((place * count) / units.length);
    });
  return { of, count };
}

const TIE_RISK = 0.05;

/**
 * Whether the rows of a split cannot tell two candidates' shares of hits apart. Independent rows
 * get McNemar's exact test. For other rows, the interval of the difference must contain 0.
 */
export function areTied(
  study: ScoredRun,
  split: Decision['split'],
  first: Uint8Array,
  second: Uint8Array,
): boolean {
  const items = study.dataset[split];
  const groups = sharedGroups({ groups: groupsOf(items, rowsWhere(items, undefined)) });
  const { clusterings, inflation } = splitDependence(study, items);
  if (!groups && clusterings.length === 0 && inflation === 1) {
    const only = (a: Uint8Array, b: Uint8Array): number =>
      countWhere(a, (hit, row) => hit && !b[row]);
    return mcnemarExact(only(first, second), only(second, first)) > TIE_RISK;
  }
  return [{ groups }, ...clusterings].some((clustering) => {
    if (clustering.groups?.count === 1) return true;
    const design = { ...clustering, inflation, level: 1 - TIE_RISK };
    const { lower, upper } = proportionDifferenceInterval(first, second, design);
    return lower <= 0 && upper >= 0;
  });
}
