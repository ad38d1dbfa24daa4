import type { DatasetSpec } from '../data/dataset-schema.js';
import type { GateSettings } from '../gate/gate-schema.js';
import type { Probe } from '../probes/probe-schema.js';
import type { Question } from './question.js';
import type { Spec } from './schema.js';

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
export interface ResolvedSpec extends Omit<Spec, 'dataset' | 'questions' | 'gate' | 'probes'> {
  title: string;
  dataset: DatasetSpec;
  gate?: GateSettings;
  probes?: Record<string, Probe>;
  questions: Record<string, LabelledQuestion>;
}
