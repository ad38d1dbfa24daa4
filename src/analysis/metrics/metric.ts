import type { z } from 'zod';
import type { GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { note, type Note } from '../../core/note.js';
import type { Question, QuestionType } from '../../core/question.js';
import type { Point, PointType } from '../../points/table.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import type { Assumed } from '../../spec/sections/plan-schema.js';
import type { Groups, Statistic } from '../../stats/statistic.js';
import { FAILED, type Columns } from '../columns.js';
import type { Target } from '../intervals/interval.js';
import type { Unit } from '../summary/summary.js';

/** Metrics in one family share their interval methods and have about the same coverage. */
export type IntervalFamily =
  'proportion' | 'auroc' | 'mean' | 'f1' | 'ece' | 'quantile' | 'escalation';

/**
 * A `metric:` of the spec. It declares everything that other code needs to know about it, so no
 * other file tests for its name. Its methods receive measures with the defaults filled in.
 * `Own` is the type of any parameters that the metric introduces.
 */
export interface Metric<Own = unknown> {
  unit: Unit;
  range: readonly [number, number];
  questionTypes: readonly QuestionType[];
  /** The schema of each parameter that it takes. A parameter without a default is required. */
  parameters?: Readonly<Record<string, z.ZodType>>;
  defaults?(type: QuestionType): Partial<Measure & Own>;
  /** Selects the interval methods. A metric without a family can only be bootstrapped. */
  family?: IntervalFamily | ((measure: Measure) => IntervalFamily | undefined);
  /** The keys of `plan:` that determine its value. Without any, planning needs a pilot run. */
  assumes?(question: Question): readonly (keyof Assumed)[];
  /** What its interval depends on that `plan:` cannot state, if anything. */
  unplannedSpread?: string;
  /** It depends on how long calls took, although its unit is not ms. */
  timed?: true;
  /** It leaves out attempts that timed out, so the sensitivity analysis counts them. */
  omitsTimeouts?: true;
  /** It measures failures, so the sensitivity analysis does not leave them out. */
  aboutFailures?: true;
  /** For a mean of amounts of 0 or more: each row's amount. A sequential run can then bound it. */
  amounts?: (columns: Columns) => Float64Array;
  /** It compares the repeats of an item. */
  repeated?: true;
  /** It reads each row's tier, so it needs the spec's `gate:`. */
  gated?: true;
  /** It compares a probed item with the original, so it needs `probe:`. */
  probed?: 'any' | 'injection';
  /** It needs a `point:` of one of these types, and follows the gate if there is one. */
  points?: readonly PointType[];
  /** It ranks rows within their group, so it needs groups. */
  ranks?: true;
  /** If the measure is fitted on the rows that score it, its counterpart on held-out rows. */
  crossFitted?(measure: Measure & Own): Measure | undefined;
  /** A noun phrase, such as `recall for "spam"`. */
  describe(measure: Measure & Own): string;
  /** Restricts the metric to the rows that have this label. */
  label?(measure: Measure & Own): string;
  /** Restricts the rows using only the dataset, so every candidate gets the same rows. */
  about?(items: readonly Item[], measure: Measure & Own, point: Point | undefined): Subject;
  /** A row counts only if every candidate in the measure has all of these. */
  needs(measure: Measure & Own): readonly Need[];
  /**
   * Restricts those rows to a proportion's denominator, using the answers of the candidate `of`.
   */
  scope?(measure: Measure & Own, question: Question): Scope | undefined;
  build(sample: Sample & { measure: Own }): Estimator;
}

export interface Need {
  /** Completes "gave no …". */
  name: string;
  met(columns: Columns, row: number): boolean;
  /** A warning to add if only some rows meet the need. */
  caveat?: Note;
  /** Excluding these rows is part of the metric's definition, so no note is added. */
  quiet?: true;
}

export interface Subject {
  keeps(item: Item): boolean;
  whyEmpty: Note;
  /** Explains any exclusion that a reader would not expect. */
  note?: Note;
}

export interface Scope {
  holds(columns: Columns, row: number): boolean;
  /** The reason to report if no row is in scope. */
  whyEmpty: Note;
}

/** One candidate on the test rows that count, of which there is at least one. */
export interface Sample {
  candidate: string;
  isRemote(): boolean;
  columns: Columns;
  measure: Measure;
  question: Question;
  level: number;
  gate?: GateSettings;
  point?: Point;
  groups?: Groups;
  /** Each row's fold, under cross-validation. Scores from different folds must not be compared. */
  folds?: Int32Array;
  itemAt: (row: number) => Item;
  /** Any candidate on the same rows. */
  columnsOf(candidate: string): Columns;
  /** Any candidate on the calibration rows that the measure's `where` keeps. */
  calibrationOf(candidate: string): Columns;
}

/** What a metric knows about its statistic that gives it a better interval. */
export type Structure = Pick<
  Target,
  'quantile' | 'calibration' | 'leastUpper' | 'rowWeights' | 'unseenPart' | 'savings'
>;

/** A proportion returns its hits instead of a statistic, so that binomial intervals can be used. */
export type Estimator =
  | { hits: Uint8Array; notes?: Note[] }
  | ({ statistic: Statistic; notes?: Note[] } & Structure)
  | Undefined;

export interface Undefined {
  reason: Note;
}

/** Whether the measure is of one candidate, and not a difference or ratio of two. */
export const isAlone = ({ minus, over }: Measure): boolean => (minus ?? over) === undefined;

/** In a comparison the two candidates have different denominators, so the rows are not paired. */
export const proportionWhenAlone = (measure: Measure): IntervalFamily =>
  isAlone(measure) ? 'proportion' : 'mean';

/** With two options, accuracy and one recall determine the whole confusion matrix. */
export const binaryConfusionMatrix = ({ options }: Question): (keyof Assumed)[] =>
  options.length === 2 ? ['accuracy', 'recall'] : [];

export const ANY_QUESTION: readonly QuestionType[] = ['choice', 'score', 'noul'];

export const ANSWER: Need = { name: 'answer', met: ({ answer }, row) => answer[row] !== FAILED };

export const CERTAINTY: Need = {
  name: 'probability or confidence',
  met: ({ probability, confidence }, row) =>
    !Number.isNaN(probability[row]) || !Number.isNaN(confidence[row]),
};

export const LATENCY: Need = {
  name: 'latency',
  met: ({ latency }, row) => !Number.isNaN(latency[row]),
};

export const SECOND_ANSWER: Need = {
  name: 'second answer (see `repeats`)',
  met: ({ answers }, row) => answers[row]! >= 2,
};

export const COST: Need = { name: 'cost', met: ({ cost }, row) => !Number.isNaN(cost[row]) };

export const LEVEL: Need = {
  name: 'answer among the levels',
  met: ({ answer }, row) => answer[row]! >= 0,
};

export const DISTRIBUTION: Need = {
  name: 'whole distribution',
  met: ({ labelProbability }, row) => !Number.isNaN(labelProbability[row]),
  caveat: note('selected_rows', 'The rows that have one may be easier or harder than the rest.'),
};
