import type { GateSettings, Percentile } from '../../core/gate-schema.js';
import type { Policy, Tier } from '../../core/policy.js';
import type { Figure, Summary } from '../summary/summary.js';

/** What `prereg compare --json` prints. */
export interface Comparison
  extends GateComparison, Pick<Summary, 'id' | 'title' | 'status' | 'lock'> {
  format: 1;
  /** The settings that differ from the locked gate. Any difference makes the status exploratory. */
  overridden: string[];
  /** Why the latencies may be wrong. */
  warnings: string[];
  /** At a decision point: the candidates that do not compete, each under the same limit. */
  baselines?: Record<
    string,
    Required<Pick<GateCandidate, 'policy' | 'saving' | 'harm'>> & Pick<GateCandidate, 'stopped'>
  >;
}

/** Thresholds are chosen on calibration rows. Every figure is measured on test rows. */
export interface GateComparison {
  settings: GateSettings;
  /** If the gate is at a decision point: the titles of each candidate's `harm` and `saving`. */
  point?: { type: string; harm: string; saving: string; stopped?: string; has_bill?: true };
  recommended: string | null;
  /** The qualifying candidates that differ significantly from the recommended one in neither saving nor errors. */
  tied_with: string[];
  /** The recommendation, in complete sentences. */
  recommendation: string;
  /** The same in two parts: `lead` is what to do, such as "Use encoder", and `rest` follows it. */
  advice: { code: 'use' | 'shadow' | 'none'; lead: string; rest: string };
  guarantee: Guarantee;
  candidates: Record<string, GateCandidate>;
  /** The second stage of every cascade; null where there is no other candidate. */
  fallback: string | null;
  cascades: Record<string, Cascade>;
  frontier: FrontierPoint[];
  /** For the recommended gate: the chance of acting wrongly at least once, if steps are independent. */
  compounding: { steps: number; chance: number; upper: number | null }[];
}

/** A comparison without its cascades. */
export type GateChoice = Omit<GateComparison, 'fallback' | 'cascades' | 'frontier' | 'compounding'>;

export interface Guarantee {
  /** Whether thresholds were certified, with no sign that the assumptions fail. */
  holds: boolean;
  /** False if the guarantee is approximate, because rows share groups. */
  exact?: boolean;
  basis: 'calibration' | 'cross-fit' | 'none';
  /** What is guaranteed, or each reason why nothing is. */
  notes: string[];
}

export interface GateCandidate {
  /** Null where a latency or cost that the budget needs is unknown. */
  within_budget: boolean | null;
  /** An interval contains the budget, so another run might give the opposite result. */
  straddles_budget: boolean;
  qualifies: boolean;
  /** Why the candidate does not qualify. */
  reason?: string;
  /** Why its gate may not act: it is a constant answer, or its test figures break a limit. */
  never_acts?: string;
  /** If the study does not support the gate: why it runs in shadow, and what would certify it. */
  shadow?: string;
  /** The whole wait. A failure is infinitely late. */
  wait: Partial<Record<Percentile, Figure>>;
  /** A local model counts as free. */
  cost: Figure;
  accuracy: Figure;
  /** A late answer counts as a failure. With no latency budget, it is `accuracy`. */
  accuracy_within_budget: Figure;
  /**
   * The least confidence that is acted on, or under `max_harm` the highest risk. With error costs,
   * `policy` has one for each answer.
   */
  threshold: number | null;
  policy: Policy;
  /** Whether the thresholds apply to a recalibrated probability. */
  recalibrated: boolean;
  /** The number of rows on which the thresholds were chosen. */
  rows: number;
  /** If nothing was certified, the calibration rows needed, or null if no number is enough. */
  rows_needed?: number | null;
  coverage: Figure;
  selective_error: Figure;
  /** Present with error costs: each error weighted by its cost, over the decisions acted on. */
  weighted_error?: Figure;
  /** At a decision point: the share of rows that must not take the shortcut, but do. */
  harm?: Figure;
  /** At a decision point: the share of rows that take the shortcut, of their total size, or of the bill. */
  saving?: Figure;
  /** For approval: the share of safe commands that the hook stops. */
  stopped?: Figure;
  /** Where there is a bill: the share of sessions that cost more. */
  dearer?: Figure;
  /** The share of test rows in each tier. */
  tiers: Record<Tier, number>;
}

/** The candidate answers where its gate acts, and the fallback everywhere else. */
export interface Cascade {
  escalated: number;
  accuracy: Figure;
  latency_p50: Figure;
  latency_p95: Figure;
  cost: Figure;
  /** The accuracy of sending the same share to the fallback at random, and with perfect foresight. */
  random_accuracy: number;
  oracle_accuracy: number;
  /** At each threshold of the grid, in hindsight. */
  curve: { escalated: number; accuracy: number }[];
}

export interface FrontierPoint {
  name: string;
  accuracy: number;
  latency_p95: number | null;
  cost: number | null;
  /** A point that is no worse in accuracy, latency and cost, and better in one of them. Null on the frontier. */
  beaten_by: string | null;
}
