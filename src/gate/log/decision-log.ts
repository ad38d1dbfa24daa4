import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { State } from '../../core/item.js';
import { Masker } from '../../core/masking/masker.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import type { Gate, GateDecision } from '../gate.js';

const LOG_FORMAT = 1;

/** What a caller knows about a decision, apart from the gate's answer. */
export interface DecisionContext {
  id: string;
  state: State;
  size?: number;
  /** The session that the decision belongs to. */
  group?: string;
  /** The decision was only logged, and changed nothing. */
  shadow?: boolean;
  /** What a hook answered, or would have answered in shadow mode. */
  action?: string;
  /** A hash of a hook's tool call, to find the decision from an event that has no call id. */
  call?: string;
}

/** A line of a decision log, with the columns that `dataset:` and `kind: recorded` read. */
export interface DecisionLine extends DecisionContext, GateDecision {
  format: typeof LOG_FORMAT;
  time: string;
  lock: string;
  /** The digest of gate.json. */
  gate?: string;
  candidate: string;
  question: string;
  /** Only the start of a long text in the state was logged. */
  state_cut?: true;
  /** Replaces `reason` where there is no answer. */
  error?: string;
  /** Written as null, for the user to fill in. */
  label: string | null;
}

/** A line that says what happened after the decision with the same id. It has no state. */
export interface OutcomeLine {
  format: typeof LOG_FORMAT;
  id: string;
  time: string;
  outcome: string;
  /** The answer that the outcome suggests. It is a proxy, not an audit. */
  label?: string;
}

/** Tolerates the spaces that a labelling tool may add. */
const LOG_START = new RegExp(`^\\{\\s*"format":\\s*${LOG_FORMAT},\\s*"id":`);
/** How much of the end of a log is searched for a recent decision. */
const RECENT_BYTES = 2 ** 18;

/** The gate that a log is about. */
export type LoggedGate = Pick<Gate, 'candidate' | 'digest' | 'question' | 'evidence'>;

export interface DecisionLog {
  write(context: DecisionContext, decision: GateDecision): void;
  writeOutcome(id: string, outcome: string, label?: string): void;
  /** The id of the latest decision with this `call`, which another process may have written. */
  recentId(call: string): string | undefined;
  /** How many lines could not be written. */
  readonly lost: number;
  /** Throws if any line could not be written. */
  close(): void;
}

/**
 * Appends lines of JSON, with secrets masked as in a harvest. Each line is one synchronous write,
 * so a decision is in the file before it is acted on, and several processes can share a log.
 * Masking takes time, so a caller in a hurry can limit each text of a state to `maxChars`.
 */
export function openDecisionLog(
  path: string,
  gate: LoggedGate,
  notify: (sentence: string) => void,
  maxChars = Infinity,
): DecisionLog {
  const absolute = resolve(path);
  let file = openToAppend(path);
  const masker = new Masker();
  let mayEndMidLine = true;
  let lost = 0;

  /** After a rotation the path names a new file, or none, and the old one may soon be deleted. */
  function followRotation(): void {
    const [named, open] = [statSync(absolute, { throwIfNoEntry: false }), fstatSync(file)];
    if (named?.ino === open.ino && named.dev === open.dev) return;
    const old = file;
    file = openToAppend(absolute);
    closeSync(old);
    mayEndMidLine = true;
  }

  function append(line: DecisionLine | OutcomeLine): void {
    try {
      followRotation();
      const start = mayEndMidLine && endsMidLine(file) ? '\n' : '';
      appendFileSync(file, `${start}${JSON.stringify(line)}\n`);
      mayEndMidLine = false;
    } catch (error) {
      mayEndMidLine = true;
      if (lost++ === 0)
        notify(`Cannot write ${path}: ${messageOf(error)}. The gate keeps deciding.`);
    }
  }
  const heading = (id: string): Pick<OutcomeLine, 'format' | 'id' | 'time'> => ({
    format: LOG_FORMAT,
    id: masker.key(id),
    time: new Date().toISOString(),
  });

  return {
    write({ id, state, group, shadow, ...context }, { reason: unmasked, ...decision }) {
      const reason = unmasked && masker.text(unmasked);
      const { bounded, isCut } = boundTexts(state, maxChars);
      append({
        ...heading(id),
        lock: gate.evidence.lock,
        gate: gate.digest,
        candidate: gate.candidate,
        question: gate.question.name,
        group: group && masker.key(group),
        state: masker.json(bounded, maxChars) as State,
        ...(isCut && { state_cut: true }),
        ...decision,
        ...(decision.answer === null ? { error: reason ?? 'no answer' } : { reason }),
        ...context,
        ...(shadow && { shadow }),
        label: null,
      });
    },
    writeOutcome: (id, outcome, label) => append({ ...heading(id), outcome, label }),
    recentId(call) {
      const start = Math.max(0, fstatSync(file).size - RECENT_BYTES);
      const line = textAt(file, start, RECENT_BYTES)
        .split('\n')
        .slice(start > 0 ? 1 : 0)
        .findLast((text) => text.includes(`"call":"${call}"`) && text.endsWith('}'));
      return line && (JSON.parse(line) as DecisionLine).id;
    },
    get lost() {
      return lost;
    },
    close() {
      closeSync(file);
      if (lost > 0) throw new InputError(`${path} lacks ${lost} of the decisions: writes failed`);
    },
  };
}

/** Shortens long texts, but leaves a margin so that a secret at the final cut is still masked whole. */
function boundTexts(state: State, maxChars: number): { bounded: State; isCut: boolean } {
  let isCut = false;
  if (maxChars === Infinity) return { bounded: state, isCut };
  const text = JSON.stringify(state, (_, value: unknown) => {
    if (typeof value !== 'string' || value.length <= maxChars) return value;
    isCut = true;
    return value.slice(0, 2 * maxChars);
  });
  return { bounded: JSON.parse(text) as State, isCut };
}

function openToAppend(path: string): number {
  let file: number;
  try {
    // It holds the states, so only its owner may read it.
    file = openSync(path, 'a+', 0o600);
  } catch (error) {
    const hint = 'Name a file in a folder that exists, and that you may write to.';
    throw new InputError({ message: `cannot open the log: ${messageOf(error)}`, hint });
  }
  if (fstatSync(file).size === 0 || LOG_START.test(textAt(file, 0, 64))) return file;
  closeSync(file);
  throw new InputError({
    message: `${path} exists, and is not a decision log of format ${LOG_FORMAT}`,
    hint: 'Name another file.',
  });
}

function endsMidLine(file: number): boolean {
  const { size } = fstatSync(file);
  return size > 0 && textAt(file, size - 1, 1) !== '\n';
}

function textAt(file: number, position: number, length: number): string {
  const bytes = Buffer.alloc(length);
  return bytes.toString('utf8', 0, readSync(file, bytes, 0, length, position));
}
