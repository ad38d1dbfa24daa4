import type { GateSettings } from '../core/gate-schema.js';
import type { LabelledQuestion } from '../core/question.js';
import type { DatasetSpec } from '../data/dataset-schema.js';
import type { Spec } from './schema.js';
import type { Probe } from './sections/probe-schema.js';

export interface Hypothesis {
  claim: string;
  go: string;
  kill: string;
}

/** A spec with every default filled in. */
export interface ResolvedSpec extends Omit<Spec, 'dataset' | 'questions' | 'gate' | 'probes'> {
  title: string;
  dataset: DatasetSpec;
  gate?: GateSettings;
  probes?: Record<string, Probe>;
  questions: Record<string, LabelledQuestion>;
}
