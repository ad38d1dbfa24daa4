import type { Dataset, Item } from '../../../core/item.js';
import { groupBy } from '../../../core/support/records.js';
import type { Decision } from '../../../run/decision.js';
import type { ResolvedSpec } from '../../../spec/schema.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';

/** Thrown if this second implementation cannot compute a figure. The message says why. */
export class NotRecomputed extends Error {}

/** What one candidate did on one item. */
export interface Row {
  item: Item;
  label: string;
  options: readonly string[];
  /** Undefined where the call failed. */
  answer?: string;
  right: boolean;
  probabilities?: number[];
  probability?: number;
  confidence?: number;
  decision: Decision;
}

export interface Asked {
  candidate: string;
  question: string;
  arm?: string;
  repeat?: number;
}

/** All that figures are recomputed from. */
export interface Evidence extends Pick<Dataset, 'calibration' | 'test'> {
  spec: ResolvedSpec;
  /** All of the lock's test items, reached or not. */
  planned: Item[];
  /** Undefined where that decision was not made. */
  rowOf: (item: Item, asked: Asked) => Row | undefined;
}

/**
 * Keeps the items that every candidate reached, which are all of them unless the run was stopped.
 */
export function gatherEvidence(
  spec: ResolvedSpec,
  dataset: Dataset,
  decisions: readonly Decision[],
): Evidence {
  const keyOf = ({ candidate, question, arm = 'base', repeat = 0 }: Asked): string =>
    `${candidate}\0${question}\0${arm}\0${repeat}`;
  const items = new Map([...dataset.calibration, ...dataset.test].map((item) => [item.id, item]));
  const tables = new Map<string, Map<string, Row>>();
  for (const [key, own] of groupBy(decisions, keyOf)) {
    const { options } = spec.questions[own[0]!.question]!;
    tables.set(
      key,
      new Map(own.map((one) => [one.item, toRow(items.get(one.item)!, one, options)])),
    );
  }
  const scored = Object.keys(spec.candidates).flatMap((candidate) =>
    Object.keys(spec.questions).map((question) => tables.get(keyOf({ candidate, question }))),
  );
  const reached = ({ id }: Item): boolean => scored.every((table) => table?.has(id));
  let latest: { asked?: Asked; table?: Map<string, Row> } = {};
  return {
    spec,
    planned: dataset.test,
    calibration: dataset.calibration.filter(reached),
    test: dataset.test.filter(reached),
    rowOf(item, asked): Row | undefined {
      // Callers ask for every item in turn, so the table is looked up once for all of them.
      if (asked !== latest.asked) latest = { asked, table: tables.get(keyOf(asked)) };
      const row = latest.table?.get(item.id);
      // An amended lock's original rules may group the same items differently.
      return row && row.item !== item ? { ...row, item } : row;
    },
  };
}

function toRow(item: Item, decision: Decision, options: readonly string[]): Row {
  const { answer, probabilities } = decision;
  const label = item.labels[decision.question]!;
  const right = answer === label;
  if (answer === undefined) return { item, label, options, answer, right, decision };
  const given = probabilities?.[options.indexOf(answer)] ?? decision.probability;
  const [probability, confidence] = [given ?? decision.confidence, decision.confidence ?? given];
  return { item, label, options, answer, right, decision, probabilities, probability, confidence };
}

export const answered = (row: Row): boolean => row.answer !== undefined;

/** A cell as `where` and the decision points read it. */
export function cellOf({ cells }: Item, column: string): string {
  const cell = cells[column] ?? '';
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

/** The run, with the fitted values that its figures take as fixed. */
export interface Context extends Evidence {
  /** Each throws NotRecomputed where the value cannot be had. */
  temperature: (candidate: string, question: string) => number;
  /** Whether the gate acts on a row, by the stored thresholds. */
  acts: (row: Row) => boolean;
}

/** How often each row counts in a resample. */
export type Weights = Int32Array;

/** A metric of one candidate. A comparison keeps the rows that count for both. */
export type Formula = {
  counts?: (row: Row) => boolean;
  /**
   * Called once with all counted rows, to compute anything that stays fixed across groups and
   * resamples.
   */
  fix?: (rows: Row[]) => void;
} & (
  | { hit: (row: Row) => boolean; among?: (row: Row) => boolean }
  | { mean: (row: Row) => number }
  | { quantile: number; of: (row: Row) => number }
  | { totals: ((row: Row) => number)[]; from: (totals: number[]) => number }
  | { weighted: (rows: Row[]) => (weights: Weights) => number }
  | { ofList: (rows: Row[]) => number }
);

/** By metric. `measure.of` is the side that is being measured. */
export type Formulas = Record<string, (measure: Measure, context: Context) => Formula>;
