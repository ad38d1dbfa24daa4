import type { State } from '../core/item.js';
import type { GatePoint, Policy, Tier } from '../core/policy.js';
import type { Question } from '../core/question.js';
import type { Status } from '../core/status.js';
import { InputError } from '../core/support/errors.js';

/** An exported candidate with its thresholds. */
export interface Gate {
  readonly question: GateQuestion;
  /** The candidate's name in the spec. */
  readonly candidate: string;
  /** The digest of gate.json, which covers every file of the gate. */
  readonly digest?: string;
  readonly evidence: GateEvidence;
  /** The decision point that the gate is at, if its spec declared one with a shortcut. */
  readonly point?: GatePoint;
  /**
   * A timeout, an error, a refusal or an invalid answer escalates. It rejects only for a state of
   * the wrong shape, a missing size or a different question, with an InputError. Calls may overlap.
   */
  decide(state: State, options?: DecideOptions): Promise<GateDecision>;
  /** Starts the model now, and rejects if it cannot start. Otherwise the first decision starts it. */
  ready(): Promise<void>;
  /** Waits for pending decisions, then frees the model. Later decisions escalate. */
  close(): Promise<void>;
}

/** What `loadGate` returns. `serveGate` also takes a `Gate` of your own, such as a test double. */
export interface LoadedGate extends Gate {
  readonly digest: string;
  readonly policy: Policy;
  /** Why the gate runs in shadow, because its study does not support it. A hook then only logs. */
  readonly shadow?: string;
  /** The same reason, if the gate acts all the same. */
  readonly uncertified?: string;
}

export type GateQuestion = Pick<
  Question,
  'name' | 'type' | 'instructions' | 'options' | 'descriptions'
>;

/** The question that a caller expects. Only the keys that are given are compared. */
export type AskedQuestion = Partial<GateQuestion>;

export interface DecideOptions {
  /** A question or its name. The gate rejects it if it differs from its own. */
  question?: string | AskedQuestion;
  /** When it aborts, the decision escalates immediately. */
  signal?: AbortSignal;
  /** A decision that takes longer escalates, and is dropped if it is still queued. */
  deadlineMs?: number;
  /** The item's size, if the point has one. By default, the state's field of that name. */
  size?: number;
}

export interface GateDecision {
  /** One of the options, or null if the candidate gave no answer. */
  answer: string | null;
  /** The probability of the answer, recalibrated if the study was. */
  probability: number | null;
  /** The value that is compared with the thresholds. */
  confidence: number | null;
  /** The probability of each option, if the candidate gives a full distribution. */
  probabilities?: Record<string, number>;
  tier: Tier;
  /** At a decision point, whether to take the shortcut. Under `max_harm`, follow this, not `answer`. */
  shortcut?: boolean;
  /** Why the tier is lower than the confidence alone would make it, or why there is no answer. */
  reason?: string;
  /** The answer passed the act threshold, but the gate has no act tier. */
  would_act?: true;
  /** In a cascade, the name of the candidate that answered. */
  stage?: string;
  /** The tokens that the answering candidate reported. */
  usage?: { input_tokens?: number; output_tokens?: number };
  /** The model saw only a part of its input. */
  truncated?: boolean;
  /** The total time, including retries and queueing. */
  latency_ms: number;
}

export interface GateEvidence {
  /** The spec's id. */
  id: string;
  /** The digest of the lock. */
  lock: string;
  status: Status;
  /** Whether the error bound was certified. The notes say what that means, or why it was not. */
  guarantee: { holds: boolean; notes: string[] };
  /** Why the candidate did not qualify, if it was exported all the same. */
  disqualified?: string;
  max_error: number | null;
  max_harm?: number;
  /** At an approval point: the limit on `test.stopped`, the share of safe commands that a hook stops. */
  max_stopped?: number;
  /** Measured on the test split. Coverage and error are of the answers that pass the act threshold. */
  test: Record<'accuracy' | 'coverage' | 'selective_error', GateFigure> &
    Partial<
      Record<
        'harm' | 'saving' | 'stopped' | 'dearer' | 'completion' | 'latency_p50' | 'latency_p95',
        GateFigure
      >
    >;
}

export interface GateFigure {
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  n: number;
}

/** Returns the gate's decision point, and throws if the gate was evaluated for another one. */
export function requirePoint({ point, evidence }: LoadedGate, type: string): GatePoint {
  if (point?.type === type) return point;
  throw new InputError({
    message: `this needs a gate for the point "${type}", but "${evidence.id}" ${point ? `is for "${point.type}"` : 'has no point'}`,
    hint: `Export it again, from a study with \`point: { type: ${type} }\`.`,
  });
}
