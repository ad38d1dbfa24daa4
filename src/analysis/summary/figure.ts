import type { Explained } from '../../core/note.js';
import type { Change } from '../../run/lock/lock-changes.js';
import type { Amendment } from '../../run/lock/lock.js';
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
  | 'bayesian bootstrap'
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
  /** In a comparison of gates: the first one, if it broke its limit. Such a lead gives no GO. */
  over_limit?: string;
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

/** The verdict that a hypothesis would get if one setting were different. */
export interface Variation {
  /** Such as "margin 0 in place of 0.01". */
  change: string;
  verdict: Verdict;
  /** The measures that the change touches. */
  measures: Record<string, BareFigure>;
  /** The differences among them that now favour the other candidate. */
  sign_changes: string[];
}

export type Verdict = 'GO' | 'KILL' | 'AMBIGUOUS' | 'INVALID';

export interface HypothesisResult {
  verdict: Verdict;
  claim: string;
  go: RuleResult;
  kill: RuleResult;
  /** The names of the measures that the rules use. */
  measures: string[];
  /** One sentence on why this is the verdict. */
  reason: string;
  /** The same for programs: which rules hold, or what kept them from deciding. */
  reason_code:
    'go' | 'kill' | 'both' | 'neither' | 'uncertified' | 'over_limit' | 'undefined' | 'check';
  /** The rule that decided holds for a bare estimate, but not throughout its interval. */
  by_estimate?: true;
  /** Absent where the verdict is INVALID. */
  sensitivity?: Variation[];
  /** `changes` lists the groups without which the verdict, or the sign of a difference, changes. */
  without_group?: {
    groups: number;
    tried: number;
    changes: (Omit<Variation, 'change'> & { group: string })[];
  };
}

export interface RuleResult {
  rule: string;
  held: boolean;
}

export interface CheckResult extends RuleResult {
  measures: string[];
}

/** The hypotheses that a declared correction holds to one rate of false verdicts. */
export interface Family {
  /** How many separate chances of a false GO the rules give, or of a false KILL if that is more. */
  size: number;
  measures: string[];
}

export interface AmendmentSummary extends Amendment {
  /** What it changed, for programs. `changes` has the same in words. */
  edits: Pick<Change, 'code' | 'path'>[];
  /** The digest of the lock that the amendment created, and the time recorded in that lock. */
  lock: string;
  locked_at: string;
}

/** The first lock's measures and rules, applied to this run's decisions. */
export interface OriginalRules {
  lock: string;
  measures: Record<string, MeasureResult>;
  checks: CheckResult[];
  hypotheses: Record<string, HypothesisResult>;
  /**
   * Whether the data or a candidate changed too, so that this is not the original study's result.
   */
  other_decisions: boolean;
}
