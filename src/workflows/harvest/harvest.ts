import type { Masker } from '../../core/masking/masker.js';
import type { Problem } from '../../core/support/errors.js';
import type { Json, JsonObject } from '../../core/support/json.js';
import type { Tally } from '../../core/support/records.js';
import type { LogCounts } from '../../data/transcripts/read-sessions.js';

export interface HarvestRow {
  id: string;
  group: string;
  state: JsonObject | string;
  /** Null for a row that is left to `prereg label`. */
  label: string | null;
  created_at?: string;
  [column: string]: Json | undefined;
}

export type HarvestQuestion = { name: string; instructions: string } & (
  | { type: 'noul'; positive?: string }
  | { type: 'choice'; options: string[] | Record<string, string> }
);

/** The result of reading one source. It must not contain local paths or unmasked text. */
export interface Harvest {
  source: 'git' | 'junit' | 'trace' | 'log';
  /** The YAML that follows the question in the spec. Without it, the spec compares accuracy. */
  spec?: string;
  /** The shares of its splits, if they are not the usual ones. */
  shares?: Record<string, number>;
  title: string;
  question: HarvestQuestion;
  rows: HarvestRow[];
  /** The logged answers, in the format that `kind: recorded` reads. */
  answers?: JsonObject[];
  /** How the labels were derived. */
  rule: string;
  limits: string[];
  /** What was read, and with which settings. */
  input: Record<string, Json | undefined>;
  read?: LogCounts;
  /** The files that could not be read. These are printed, but not stored, as they have local paths. */
  unread?: Problem[];
  skipped: Tally;
  masker: Masker;
  warnings: string[];
  /** Why much of the input gave no row. It is a warning, or part of the error if there is no row. */
  shortfall?: string;
}
