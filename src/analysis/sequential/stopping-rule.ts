import type { Item } from '../../core/item.js';
import { count } from '../../core/support/format.js';
import { mapValues } from '../../core/support/records.js';
import type { RunRecord } from '../../run/record.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import {
  holds,
  measuresIn,
  negated,
  settledForm,
  type Rule,
  type RuleFigure,
} from '../../spec/rules/rule.js';
import { uncertifiedGate } from '../measures/estimate-measure.js';
import type { ScoredRun } from '../scored-run.js';
import { precisionOf } from '../verdicts/verdicts.js';
import { seriesOf } from './measure-series.js';
import { canStopEarly, decidingMeasures, stoppingObstacles } from './obstacles.js';

const SMALLEST_STEP = 20;
const GROWTH = 0.05;

/**
 * The numbers of rows after which the rule is checked, for items in the order in which they are
 * asked. A step is 20 rows or 5% of those so far, and ends with a whole group. The last row has no
 * look, because the ordinary intervals judge a run that gets there.
 */
export function lookSizes(ordered: readonly Item[]): number[] {
  const sizes: number[] = [];
  let size = 0;
  for (;;) {
    size += Math.max(SMALLEST_STEP, Math.ceil(size * GROWTH));
    const group = ordered[size - 1]?.group;
    while (group !== undefined && ordered[size]?.group === group) size++;
    if (size >= ordered.length) return sizes;
    sizes.push(size);
  }
}

export type Look = (keep: (row: number) => boolean) => Record<string, RuleFigure>;

/** Gives the figures that the rules read, on some of a study's test rows. */
export function lookAt(study: ScoredRun): Look {
  const { spec } = study;
  const deciding = decidingMeasures(spec);
  const checked = spec.checks.flatMap((rule) => measuresIn(parseRule(rule)));
  const measures = [...new Set([...deciding, ...checked])].map((name) => {
    const measure = spec.measures[name]!;
    // A gate that had too few calibration rows settles nothing.
    const isBounded = deciding.includes(name) && !uncertifiedGate(study, measure).uncertified;
    const level = isBounded ? precisionOf(spec, name, true).level : undefined;
    return { name, level, series: seriesOf(study, measure) };
  });
  return (keep) =>
    Object.fromEntries(measures.map(({ name, level, series }) => [name, series(keep, level)]));
}

/** Whether every check holds, and each hypothesis has a rule that holds or has neither left open. */
export function isSettled(
  { checks, hypotheses }: ScoredRun['spec'],
  figures: Record<string, RuleFigure>,
): boolean {
  const isCertain = (rule: Rule): boolean => holds(settledForm(rule), figures);
  return (
    Object.values(figures).every(({ estimate }) => estimate !== null) &&
    checks.every((rule) => holds(parseRule(rule), figures)) &&
    Object.values(hypotheses).every(({ go, kill }) => {
      const rules = [parseRule(go), parseRule(kill)];
      return rules.some(isCertain) || rules.map(negated).every(isCertain);
    })
  );
}

/** The number of rows that a run asks, if the study's test items are in the order of asking. */
export function stoppingRow(study: ScoredRun): number {
  const { spec, dataset } = study;
  const look = lookAt(study);
  const stops = (size: number): boolean =>
    isSettled(
      spec,
      look((row) => row < size),
    );
  return lookSizes(dataset.test).find(stops) ?? dataset.test.length;
}

const MOST_LOOKS = 50;

export interface SequentialSummary {
  /** The test rows that were scored, of those in the lock. */
  rows: number;
  of: number;
  /** Whether the locked rule ended the run before its last row. */
  stopped_early: boolean;
  /** Why the run had to go to the end, by measure. */
  cannot_stop?: Record<string, string>;
  /** For each measure that decides a verdict, its always-valid bounds as the rows came in. */
  looks: Record<string, (Omit<RuleFigure, 'n'> & { rows: number })[]>;
}

/** `ordered` holds all of the lock's test items, in the order in which they are asked. */
export function summariseSequential(
  study: ScoredRun,
  record: RunRecord,
  ordered: readonly Item[],
): SequentialSummary {
  const { spec, dataset } = study;
  const rows = dataset.test.length;
  const size = {
    rows,
    of: ordered.length,
    stopped_early: !record.stopped && rows < ordered.length,
  };
  if (!canStopEarly(spec)) return { ...size, cannot_stop: stoppingObstacles(spec), looks: {} };

  const placeOf = new Map(ordered.map(({ id }, place) => [id, place]));
  const places = dataset.test.map(({ id }) => placeOf.get(id)!);
  const sizes = lookSizes(ordered).filter((one) => one < rows);
  const stride = Math.ceil(sizes.length / (MOST_LOOKS - 1));
  const look = lookAt(study);
  const looks = [...sizes.filter((_, at) => at % stride === 0), rows].map((one) => ({
    rows: one,
    figures: look((row) => one === rows || places[row]! < one),
  }));
  const measures = Object.fromEntries(decidingMeasures(spec).map((name) => [name, name]));
  return {
    ...size,
    looks: mapValues(measures, (name) =>
      looks.map(({ rows, figures }) => {
        const { estimate, lower, upper } = figures[name]!;
        return { rows, estimate, lower, upper };
      }),
    ),
  };
}

/** For the commands that compute their own figures from a run that ended before its last row. */
export function shortRunWarnings({
  dataset,
  planned = dataset.test,
}: Pick<ScoredRun, 'dataset' | 'planned'>): string[] {
  if (dataset.test.length === planned.length) return [];
  return [
    `The run stopped after ${count(dataset.test.length)} of ${count(planned.length)} test rows. The test figures rest on those rows alone, and their intervals do not allow for the stop.`,
  ];
}

export function earlyStopWarnings(
  { stoppedEarly, dataset }: ScoredRun,
  record: RunRecord,
): string[] {
  if (!stoppedEarly) return [];
  const of = count(record.stopped?.planned ?? record.sequential!.of);
  const who = record.stopped ? 'The run was stopped by hand' : 'The locked rule stopped the run';
  return [
    `${who} after ${count(dataset.test.length)} of ${of} test rows. A rule holds only if it holds throughout bounds that are valid at any stopping time. An estimate at an early stop leans high, in favour of the verdict, and the other intervals do not allow for the stop.`,
  ];
}
