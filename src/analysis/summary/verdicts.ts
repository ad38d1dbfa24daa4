import type { Amendment } from '../../run/lock/lock.js';
import type { Change } from '../../run/lock/spec-changes.js';
import type { BareFigure, MeasureResult } from './figure.js';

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
  reason_code: 'go' | 'kill' | 'both' | 'neither' | 'uncertified' | 'undefined' | 'check';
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
