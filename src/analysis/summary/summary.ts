import type { Shots } from '../../candidates/training/shots.js';
import type { Failure } from '../../core/candidate.js';
import type { Split } from '../../core/item.js';
import type { QuestionType } from '../../core/question.js';
import type { Recalibration } from '../../core/recalibration.js';
import type { Status } from '../../core/status.js';
import type { LabelSource, LeftOut } from '../../data/label-sources.js';
import type { History } from '../../run/ledger/history.js';
import type { CandidateRecord, RunRecord } from '../../run/record.js';
import type { DatingSummary } from '../../run/timestamps/summarise-timestamps.js';
import type { ProbeType } from '../../spec/sections/probe-schema.js';
import type { GateComparison } from '../gate/comparison.js';
import type { SequentialSummary } from '../sequential/stopping-rule.js';
import type { PointSummary } from '../summarise-point.js';
import type { Diagnostics, ReliabilityBin } from './diagnostics.js';
import type {
  AmendmentSummary,
  CheckResult,
  Family,
  Figure,
  HypothesisResult,
  MeasureResult,
  OriginalRules,
} from './figure.js';

export type * from './figure.js';
export type * from './figure.js';

export const SUMMARY_FORMAT = 1;

/** summary.json. A report needs nothing else. It holds no NaN, no Infinity and no path. */
export interface Summary {
  format: typeof SUMMARY_FORMAT;
  id: string;
  title: string;
  status: Status;
  /** Copied from the spec. */
  disclosures?: string[];
  /** Present if the run was locked, but is exploratory because its test rows had been scored. */
  seen?: RunRecord['seen'];
  stopped?: RunRecord['stopped'];
  /** Present if the spec is sequential. */
  sequential?: SequentialSummary;
  /** The lock's digest. */
  lock: string;
  locked_at: string;
  /** The timestamps that prove when the lock was made. Absent where the run is exploratory. */
  dating?: DatingSummary;
  seed: number;
  /** `level` is the coverage of every interval, such as 0.95. */
  intervals: { level: number; resamples: number };
  dataset: DatasetSummary;
  questions: Record<string, QuestionSummary>;
  run: Pick<
    RunRecord,
    'started_at' | 'machines' | 'merged_shards' | 'pauses' | 'reused' | 'batches'
  > & {
    finished_at: string | null;
    /** A hash of the files of each candidate that is under test. */
    code?: Record<string, string>;
  };
  measures: Record<string, MeasureResult>;
  /** Present where a correction is declared. */
  family?: Family;
  checks: CheckResult[];
  hypotheses: Record<string, HypothesisResult>;
  candidates: Record<string, CandidateSummary>;
  /** Present where a candidate lists `shots`. */
  learning_curves?: Record<string, LearningCurve>;
  probes?: Record<string, ProbeSummary>;
  /** Present where the spec has a gate. */
  gate?: GateComparison;
  /** Present where the spec names a decision point. */
  point?: PointSummary;
  /** Present where the lock was amended. */
  amendments?: AmendmentSummary[];
  original?: OriginalRules;
  /**
   * Present if an earlier version recorded the run, and this summary is a new analysis of it by the
   * current methods. It holds the verdicts that the run recorded.
   */
  recorded?: { verdicts: Record<string, string> };
  /** From the run folder's ledger. */
  history?: History;
  /** Whole sentences. */
  warnings: string[];
}

export interface DatasetSummary {
  rows: Record<Split, number>;
  /** Null where the dataset has no groups. */
  groups: Record<Split, number> | null;
  /** For an exploration: the rows that it scored. Every `test` key of the summary is about them. */
  scored?: 'dev' | 'test';
  /** The number of dev rows that the run left alone. */
  dev?: number;
  /** Test rows that a sample left out. */
  unused: number;
  /** Present where every row was tested, by cross-validation in so many folds. */
  folds?: number;
  /** Present where the splits were cut by this column. */
  time?: string;
  /** Who made a public dataset, and under which licence. */
  credit?: string;
  left_out?: LeftOut;
  label_sources?: LabelSource[];
}

export interface QuestionSummary {
  type: QuestionType;
  instructions: string;
  options: string[];
  /** The most common label of `from`, and the test accuracy of always giving it. */
  majority: { answer: string; from: 'train' | 'test'; accuracy: number };
  /** With groups: the most accurate candidates, and some groups without which others would be. */
  winners?: {
    overall: string[];
    changed_by: number;
    changes: { group: string; winners: string[] }[];
  };
}

export interface CandidateSummary extends Partial<CandidateRecord>, RecalibrationSummary {
  kind: string;
  /** It gives one answer to every item. */
  baseline?: true;
  /** It answers from a column of the dataset. */
  reads_column?: true;
  /** The models that answered, where the candidate named them. */
  models: string[];
  /** How often each test item was asked. */
  repeats: number;
  calls: CallsSummary;
  questions: Record<string, CandidateOnQuestion>;
}

/** Over all splits and repeats. No latency includes these waits. */
export interface CallsSummary {
  made: number;
  retried: number;
  /** The attempts that went wrong, by outcome. */
  faults: Record<string, number>;
  backoff_ms: number;
  queue_ms: number;
  /** Null where no call had a known cost. */
  spent_usd: number | null;
}

export const DESCRIPTIVE_METRICS = [
  'accuracy',
  'completion',
  'auroc',
  'ece',
  'latency_p50',
  'latency_p95',
  'latency_p99',
  'cost',
] as const;

export type DescriptiveMetric = (typeof DESCRIPTIVE_METRICS)[number];

/** What one candidate did on the test rows of one question. No hypothesis depends on these. */
export interface CandidateOnQuestion extends Record<DescriptiveMetric, Figure> {
  /** Only the kinds that occurred. */
  failures: Partial<Record<Failure['failure'], number>>;
  truncated: number;
  /** Present where items were repeated. */
  flip_rate?: Figure;
  /** Whether its accuracy, as estimated, is above that of the question's majority answer. */
  beats_majority: boolean;
  diagnostics?: Diagnostics;
}

/** One draw of the training rows. No hypothesis depends on these figures. */
export interface LearningCurve {
  /** The question whose labels the shots count. */
  shots_question: string;
  questions: Record<string, CurveOnQuestion>;
}

export interface CurveOnQuestion {
  /** From the fewest shots up. */
  points: (CurveSize & { accuracy: Figure })[];
  rivals: Record<string, Passing>;
}

export interface CurveSize {
  candidate: string;
  shots: Shots;
  /** The training rows in all. A rare label gives fewer than `shots`. */
  labels: number;
}

/** The smallest sizes at which the curve is more accurate than a rival; null where it never is. */
export interface Passing {
  accuracy: Figure;
  by_estimate: CurveSize | null;
  /** Where the paired interval of the difference lies above 0. */
  by_lower_bound: CurveSize | null;
  /** Whether a size larger than `by_estimate` is no longer ahead. */
  falls_back: boolean;
}

export interface ProbeSummary {
  type: ProbeType;
  question: string;
  /** One for each candidate that it applies to, and for padding each length. */
  results: ProbeResult[];
  /** For each candidate that the probe does not apply to, the reason. */
  inapplicable: Record<string, string>;
}

export interface ProbeResult {
  candidate: string;
  length?: number;
  /** The items on which the added text was truncated away. No figure counts them. */
  unseen: number;
  /** On the same items, without the probe. */
  accuracy_before: number | null;
  /** By metric. */
  figures: Record<string, Figure>;
}

export const RECALIBRATION_METRICS = ['ece', 'nll', 'brier', 'auroc'] as const;

export type RecalibrationFigures = Record<(typeof RECALIBRATION_METRICS)[number], Figure>;

/** On the test rows of one question. */
export interface RecalibrationEffect {
  before: RecalibrationFigures;
  after: RecalibrationFigures;
  /** After recalibration. */
  reliability: ReliabilityBin[];
  /** The answers that gave the label less than the floor. */
  floored: number;
}

/** A candidate's part of the summary, where the spec declares `calibration`. */
export interface RecalibrationSummary {
  /** By scope, such as "choice:2". Only for the method temperature. */
  temperatures?: Record<string, number>;
  recalibration?: Recalibration & {
    questions: Record<string, RecalibrationEffect>;
    /** Sentences on fall-backs, bounds and floors. */
    notes: string[];
  };
}
