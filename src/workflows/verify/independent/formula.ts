import type { Design } from './designs.js';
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
  /** The values that it can take. The default is from 0 to 1. */
  range?: [number, number];
  /** It jumps as rows are left out, so its interval is a bootstrap and not a jackknife. */
  jumps?: true;
  /** It depends on how long calls took, although it is not a quantile of those times. */
  timed?: true;
  /** For each mean that it is made of, the weight of each row, if they differ. */
  masses?: (rows: Row[]) => number[][];
  /** Its masses are sizes, so its bounds allow for one more row like the largest. */
  sized?: true;
  /** A quicker way to the figure without some rows than giving them a weight of 0. */
  omitting?: (rows: Row[]) => (unit: number[]) => number;
  isAuroc?: true;
  /** The least that its upper bound may be. */
  leastUpper?: (rows: Row[], design: Design) => number;
  /** For an ECE, its number of bins. */
  bins?: number;
} & (
  | { hit: (row: Row) => boolean; among?: (row: Row) => boolean }
  | { mean: (row: Row) => number; hitsIfWhole?: true }
  | { quantile: number; of: (row: Row) => number }
  | { totals: ((row: Row) => number)[]; from: (totals: number[]) => number }
  | { weighted: (rows: Row[]) => (weights: Weights) => number }
  // The plainest form, but it is slow on a large study.
  | { value: (rows: Row[]) => number }
  | { ofList: (rows: Row[]) => number }
);

/** By metric. `measure.of` is the side that is being measured. */
export type Formulas = Record<string, (measure: Measure, context: Context) => Formula>;
