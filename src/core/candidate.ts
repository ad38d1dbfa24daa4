import type { z } from 'zod';
import type { State } from './item.js';
import type { Question } from './question.js';
import type { Problem } from './support/errors.js';
import type { JsonObject } from './support/json.js';
import type { Progress } from './support/progress.js';

/** Something that answers questions. The runner times `decide`, so it must not use a cache. */
export interface Candidate {
  /** Makes one attempt, and throws a CallError if it goes wrong. */
  decide(request: Request): Promise<Reply>;
  /** The most USD that an attempt can cost. It is undefined where the price is unknown. */
  maxCost?(request: Omit<Request, 'signal'>): number | undefined;
  /** Awaited before each attempt and not timed, so that a restart does not count as latency. */
  ready?(): Promise<void>;
  /** Facts for the report, such as the prompt or the client's version. Never a key or an absolute path. */
  details?: Record<string, string | number | boolean>;
  close?(): Promise<void>;
}

/** One item, without its labels. */
export interface Request {
  id: string;
  state: State;
  questions: readonly Question[];
  signal: AbortSignal;
  /** A remote kind adds an entry before each HTTP request that it sends. */
  charges?: Charge[];
  /** If present, a remote kind takes the body of each reply from it, and sends nothing. */
  storedReply?: (sent: string) => string;
  /** Gets each HTTP request of a remote kind, without its keys, and the body of its reply. */
  onReply?: (sent: string, body: string) => void;
}

/** What one HTTP request costs, in USD. */
export interface Charge {
  most: number;
  /** It is set once the true cost is known. */
  actual?: number;
}

export interface Reply {
  /** By question name. A question that is left out has failed. */
  answers: Record<string, Answer | Failure>;
  /** The model that answered, which may differ from the one asked for. */
  model?: string;
  usage?: Usage;
  cost_usd?: number;
  /** The model saw only a part of the state, the question or the options. */
  truncated?: boolean;
  warnings?: string[];
  /** Small facts of the provider's own, such as the checkpoint that Laya routed to. */
  provider?: Record<string, string | number | boolean>;
}

export interface Usage {
  /** All input tokens, including those that were read from or written to a cache. */
  input_tokens?: number;
  /** All output tokens, including reasoning. */
  output_tokens?: number;
  cached_input_tokens?: number;
  cache_write_tokens?: number;
}

export interface Answer {
  /** An option. The default is the most probable one. */
  answer?: string;
  /** A whole distribution, in the order of the question's options. */
  probabilities?: readonly number[];
  /** The probability of the answer, where there is no whole distribution. */
  probability?: number;
  /** What the candidate reports for gating, on its own scale from 0 to 1. */
  confidence?: number;
  /** Only for answers made elsewhere; the runner measures all others. */
  latency_ms?: number;
  cost_usd?: number;
}

export const FAILURE_KINDS = ['error', 'timeout', 'refusal', 'invalid', 'missing'] as const;

export interface Failure {
  failure: (typeof FAILURE_KINDS)[number];
  message: string;
  cost_usd?: number;
  /** How long a recorded call took to fail. */
  latency_ms?: number;
}

/** A training row. */
export interface Example {
  state: State;
  /** By question name. */
  labels: Record<string, string>;
  /** Cross-validation must keep a group in one fold. */
  group?: string;
}

/** What a candidate is told about a study. It never includes calibration or test labels. */
export interface CandidateContext {
  /** The candidate's name in the spec. */
  name: string;
  /** The folder that the spec's paths are relative to. */
  folder: string;
  /** The dataset's `encoding`. */
  encoding?: string;
  seed: number;
  questions: readonly Question[];
  train: readonly Example[];
  /** On a learning curve: the states of its largest size, so that features are computed once. */
  pool?: readonly State[];
  /** For a kind that `reads` a column: its numbers by item id, and in the order of `train`. NaN where empty. */
  numbers?: { byId: ReadonlyMap<string, number>; train: readonly number[] };
  /** The states are shell commands. */
  holdsCommands?: boolean;
  /** The ids of the test items. */
  testIds: readonly string[];
  progress: Progress;
}

/** A column, or else a field of the state. */
export interface NumberSource {
  column?: string;
  field?: string;
  /** It uses training rows where there are some. */
  learns: boolean;
}

/** A `kind:` of the spec. Heavy modules are imported inside its methods, never at the top. */
export interface CandidateKind<Config = unknown> {
  /** A strict object whose `kind` is a literal. Its defaults are stored in the lock. */
  schema: z.ZodType<Config>;
  /** Local candidates are warmed up and run alone; recorded ones bring their own latency. */
  runs: 'local' | 'remote' | 'recorded';
  /** The inputs that its answers do not depend on. Probes that change them are skipped. */
  ignores?: readonly ('state' | 'questions')[];
  /** It gives one answer to every item. Reports show it as a reference line, not as a model. */
  baseline?: true;
  /** Its `shots` setting is the number of training rows per label, and a list is a learning curve. */
  takesShots?: true;
  /** The settings that may hold a path. A lock hides the absolute ones. */
  pathKeys?: readonly string[];
  /** The dependencies of this package that cannot be bundled into a standalone gate. */
  packages?: readonly string[];
  /** It runs code that the spec names. */
  ownCode?: true;
  /** Expands a preset in the settings as they were written, before they are validated. */
  withPreset?(written: JsonObject): Promise<JsonObject>;
  /** Whether it cannot work without a training split. */
  supervised?(config: Config): boolean;
  /** The one column of numbers that it reads in place of the state. */
  reads?(config: Config): NumberSource;
  /** The table that it reads its answers from, and the column that holds error messages. */
  answersTable?(config: Config): { source: unknown; errorColumn: string };
  /** Finds what would stop a run, without loading a model or using the network. */
  check?(config: Config, context: CandidateContext, states: readonly State[]): Promise<Problem[]>;
  /** What this machine lacks, such as a key. It stops a run, but not a lock. */
  lacks?(config: Config, context: CandidateContext): Problem[];
  /** The environment variables from which it reads keys. */
  secrets?(config: Config): string[];
  /** A guess at the USD that one call costs, where the price is known. */
  estimateCost?(config: Config, context: CandidateContext, state: State): number | undefined;
  /** Resolves settings that could change later, such as a hub revision. The lock stores the result. */
  pin?(config: Config, context: CandidateContext): Promise<Config>;
  /** The SHA-256 of each input that its answers depend on, by a name that holds no absolute path. */
  inputs?(config: Config, context: CandidateContext): Promise<Record<string, string>>;
  create(config: Config, context: CandidateContext): Promise<Candidate>;
  /** The files that a gate must hold. `inputs` lists the names that `inputs()` gave at lock time. */
  pack?(
    config: Config,
    context: CandidateContext,
    inputs: readonly string[],
  ): Promise<Packed<Config>>;
  /** A vector for each state. `prereg label` uses them to choose training rows. */
  embed?(
    config: Config,
    context: CandidateContext,
    states: readonly State[],
  ): Promise<Float32Array[]>;
  /** Serialises what the kind learns from the training rows, for a gate to store. */
  save?(config: Config, context: CandidateContext): Promise<Saved>;
  /** Recreates the candidate from bytes that this or an earlier version saved. `train` is empty. */
  restore?(config: Config, context: CandidateContext, bytes: Uint8Array): Promise<Candidate>;
}

/** What a candidate reads from disk, and how it finds those files once they are in a gate. */
export interface Packed<Config> {
  /** The config with its paths rewritten. */
  config: Config;
  /** Maps each path that the rewritten config uses to the file to copy there. */
  files: Map<string, string>;
  warnings?: string[];
}

export interface Saved {
  bytes: Uint8Array;
  /** What they show of the training text, such as "the vocabulary of the training rows". */
  reveals?: string;
}

export interface CandidateConfig {
  kind: string;
  [setting: string]: unknown;
}
