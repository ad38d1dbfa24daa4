import type { Explained } from '../../core/note.js';
import type { RiskCoveragePoint } from '../../stats/risk-coverage.js';
import type { RocPoint } from '../../stats/roc-curve.js';
import type { Figure } from './figure.js';

export const DIAGNOSTIC_METRICS = [
  'macro_f1',
  'nll',
  'brier',
  'ece_floor',
  'aurc',
  'tied_at_top',
] as const;

export type DiagnosticMetric = (typeof DIAGNOSTIC_METRICS)[number];

/** An estimate alone. Declaring the metric as a measure gives it an interval. */
export type PointFigure = Pick<Figure, 'estimate' | 'n' | keyof Explained>;

/** Where and how a candidate errs on a question, before any recalibration. It holds no item's text or label. */
export interface Diagnostics extends Record<DiagnosticMetric, PointFigure> {
  /** Whether the ECE is at most two standard deviations above `ece_floor`. Null without an ECE. */
  ece_at_floor: boolean | null;
  reliability: ReliabilityBin[];
  /** Over the answers that have a confidence, from the most confident down. */
  risk_coverage: RiskCoveragePoint[];
  /** In locked order, without those that are neither a label nor an answer. */
  options: OptionFigures[];
  /** The most frequent first. */
  confusions: Confusion[];
  /** Of confidence, with right answers as the positives. Empty where AUROC is undefined. */
  roc: RocPoint[];
  waits: WaitPoint[];
  /** The most confident first. */
  confident_errors: ConfidentError[];
}

/** A whole wait, and the share of all items that were answered by then. */
export type WaitPoint = [ms: number, share: number];

export interface ConfidentError {
  id: string;
  /** Null where it is none of the options. */
  answer: string | null;
  confidence: number;
}

export interface OptionFigures {
  option: string;
  /** The rows that have it as their label, failures included. */
  support: number;
  /** The rows that have it as their answer. */
  given: number;
  recall: number | null;
  precision: number | null;
  f1: number;
  /** Why recall or precision is null. */
  reason?: string;
}

export interface Confusion {
  label: string;
  answer: string;
  n: number;
}

/** The answers whose probability lies in (lower, upper]. */
export interface ReliabilityBin {
  lower: number;
  upper: number;
  n: number;
  /** Their mean probability. */
  probability: number;
  accuracy: number;
}
