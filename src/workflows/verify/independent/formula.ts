import type { Measure } from '../../../spec/sections/measure-schema.js';
import type { Evidence, Row } from './rows.js';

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
