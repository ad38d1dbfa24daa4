import type { Measure } from '../analysis/measure-schema.js';
import type { DatasetSpec } from '../data/dataset-schema.js';
import type { Question } from './question.js';

/** A question, and where the dataset holds its label. */
export interface LabelledQuestion extends Question {
  label: string;
}

export interface CandidateConfig {
  kind: string;
  [setting: string]: unknown;
}

export interface Hypothesis {
  claim: string;
  go: string;
  kill: string;
}

/** A spec with nothing left to a default. */
export interface ResolvedSpec {
  id: string;
  title: string;
  seed: number;
  dataset: DatasetSpec;
  questions: Record<string, LabelledQuestion>;
  candidates: Record<string, CandidateConfig>;
  repeats: number;
  max_cost?: number;
  /** `level` is the coverage of every interval, such as 0.95. */
  intervals: { level: number; resamples: number };
  measures: Record<string, Measure>;
  hypotheses: Record<string, Hypothesis>;
}
