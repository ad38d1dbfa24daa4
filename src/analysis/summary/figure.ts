import type { Explained } from '../../core/note.js';
import type { Measure } from '../../spec/sections/measure-schema.js';

/** `share` lies in 0 to 1 and reads well as a percentage; `score` is a plain number. */
export type Unit = 'share' | 'score' | 'ms' | 'usd_per_1000' | 'ratio';

export type IntervalMethod =
  | 'wilson'
  | 'bootstrap'
  | 'bias-corrected bootstrap'
  | 'clopper-pearson'
  | 'tango'
  | 'score'
  | 'sample size'
  | 'order statistics'
  | 'jackknife'
  | 'widened bootstrap'
  | 'confidence sequence'
  | 'none';

/** A source of uncertainty, besides rows and groups, that an interval includes. */
export type Allowance = 'time' | 'duplicates' | 'rounds' | 'training';

/** An estimate with its interval. */
export interface Figure extends Explained {
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  /** The number of rows that it was computed from. */
  n: number;
  /** The groups among those rows, where the dataset has groups. */
  groups?: number;
  unit: Unit;
  method: IntervalMethod;
  /** Present for a bootstrap, and for a jackknife that left out several rows or groups at once. */
  resamples?: number;
  allows_for?: Allowance[];
  /**
   * Present if the figure describes a gate that had too few calibration rows to be certified. Such a
   * figure decides no verdict.
   */
  uncertified?: { candidate: string; rows: number; rows_needed: number };
}

export interface MeasureResult extends Figure {
  definition: Measure;
  /** Such as "accuracy of jev minus that of nano". */
  description: string;
  level: number;
  /** For `minus` and `over`: the estimate of each side, by candidate. */
  parts?: Record<string, number | null>;
  /** For a figure that is fitted on the rows that score it: the same on held-out rows. */
  cross_fitted?: Figure;
  /** For a difference of two proportions. */
  mcnemar?: McNemar;
  /** Present where there are 2 to 30 groups. */
  by_group?: GroupFigure[];
}

export interface McNemar {
  /** The rows that are hits for just one of the two candidates. */
  first_only: number;
  second_only: number;
  /** Exact and two-sided. Null, with a reason, where the test does not hold. */
  p: number | null;
  reason?: string;
  /** Present where a correction is declared and a hypothesis uses the measure. */
  p_holm?: number;
}

export type BareFigure = Pick<Figure, 'estimate' | 'lower' | 'upper' | 'n' | 'reason'>;

export interface GroupFigure extends BareFigure {
  group: string;
}
