import { rounded } from '../candidates/calling/make-call.js';
import { CallError } from '../core/call-error.js';
import type { State } from '../core/item.js';
import type { Question } from '../core/question.js';
import { InputError, messageOf } from '../core/support/errors.js';
import { listSome } from '../core/support/suggest.js';
import type { GateFile, StoredGate } from './gate-file.js';
import type {
  AskedQuestion,
  DecideOptions,
  GateDecision,
  GateQuestion,
  LoadedGate,
} from './gate.js';
import { splitStages, type Patience, type Stage, type StageSource } from './stages/stage.js';
import { normaliseState } from './state-shape.js';
import { escalated, toGateDecision, type UntimedDecision } from './to-gate-decision.js';

const CLOSED = 'the gate is closed';
const ABORTED = 'timeout: the caller stopped waiting';
const LATE = 'timeout: the deadline passed';
/** `setTimeout` fires immediately if its delay is any longer. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Input {
  state: State;
  size?: number;
}

/**
 * Builds a gate from a checked gate.json. `createStage` decides how its candidates are run. This
 * also runs in a browser, so whatever needs Node is passed in.
 */
export function openGate(
  { folder, stored }: StoredGate,
  createStage: (source: StageSource) => Stage,
  checkGateFiles: (folder: string, stored: GateFile) => Promise<void>,
): LoadedGate {
  const asked = stored.questions.find(({ name }) => name === stored.question)!;
  const question = publicQuestion(asked);
  const stages = splitStages({ folder, stored }).map((part) => {
    const { candidate, questions, seed, point, files } = part.stored;
    const source = {
      candidate,
      questions,
      seed,
      point,
      files: Object.keys(files),
      folder: part.folder,
    };
    return { rules: part.stored, stage: createStage(source) };
  });
  const [first, fallback] = [stages[0]!, stages[1]];
  const pending = new Set<Promise<UntimedDecision>>();
  let checking: Promise<void> | undefined;
  let closing: Promise<void> | undefined;

  const checkFiles = (): Promise<void> =>
    (checking ??= checkGateFiles(folder, stored).catch((error: unknown) => {
      checking = undefined;
      throw error;
    }));

  async function askStage(
    { rules, stage }: typeof first,
    { state, size }: Input,
    patience: Patience,
  ): Promise<UntimedDecision> {
    try {
      await checkFiles();
      const result = await stage.ask(state, patience);
      if (result === undefined) return escalated(ABORTED);
      return result instanceof CallError
        ? escalated(`${result.facts.failure ?? 'error'}: ${result.message}`)
        : toGateDecision(rules, asked, result, size);
    } catch (error) {
      return escalated(`error: ${messageOf(error)}`);
    }
  }

  /** As in `prereg compare`, the fallback answers whatever does not pass the act threshold. */
  async function ask(input: Input, patience: Patience): Promise<UntimedDecision> {
    const decision = await askStage(first, input, patience);
    if (!fallback) return decision;
    if (decision.tier === 'act' || decision.would_act)
      return { ...decision, stage: stored.candidate.name };
    return { ...(await askStage(fallback, input, patience)), stage: fallback.rules.candidate.name };
  }

  /** An abandoned attempt still counts towards the concurrency limit, and `close` waits for it. */
  function askInTime(
    input: Input,
    signal: AbortSignal | undefined,
    deadline: number,
  ): Promise<UntimedDecision> {
    return new Promise((resolve) => {
      if (closing || signal?.aborted) return resolve(escalated(closing ? CLOSED : ABORTED));
      const waiting = new AbortController();
      const giveUp = (reason: string): void => {
        resolve(escalated(reason));
        // A ready-made reason saves building an exception for each late decision.
        waiting.abort(reason);
      };
      const abort = (): void => giveUp(ABORTED);
      signal?.addEventListener('abort', abort);
      const delay = deadline - performance.now();
      const timer =
        delay < LONGEST_TIMER_MS ? setTimeout(giveUp, Math.max(0, delay), LATE) : undefined;
      const asking = ask(input, { signal: waiting.signal, deadline });
      pending.add(asking);
      void asking.then((decision) => {
        pending.delete(asking);
        signal?.removeEventListener('abort', abort);
        clearTimeout(timer);
        resolve(decision);
      });
    });
  }

  async function close(): Promise<void> {
    await Promise.all(pending);
    await Promise.all(stages.map(({ stage }) => stage.close()));
  }

  return {
    question,
    candidate: stored.candidate.name,
    digest: stored.digest,
    evidence: stored.evidence,
    policy: structuredClone(stored.policy),
    shadow: stored.shadow,
    uncertified: stored.uncertified,
    ...(stored.point && { point: structuredClone(stored.point) }),
    async decide(state, { question: expected, signal, deadlineMs = Infinity, size } = {}) {
      const begun = performance.now();
      checkQuestion(question, expected);
      const given = {
        state: normaliseState(stored.state, state),
        size: sizeOf(stored, state, size),
      };
      const decision = await askInTime(given, signal, begun + deadlineMs);
      const elapsed = performance.now() - begun;
      // A model that computes in this thread can finish late before the timer has a chance to fire.
      const final = elapsed > deadlineMs ? escalated(LATE) : decision;
      return {
        ...final,
        ...(stored.point && { shortcut: takesShortcut(stored, final) }),
        latency_ms: rounded(elapsed),
      };
    },
    async ready() {
      if (closing) throw new InputError({ message: CLOSED, hint: 'Load it again.' });
      await checkFiles();
      for (const { stage } of stages) await stage.ready();
    },
    close: () => (closing ??= close()),
  };
}

/** A frozen copy, so that a caller cannot change what the gate asks. */
function publicQuestion({
  name,
  type,
  instructions,
  options,
  descriptions,
}: Question): GateQuestion {
  return Object.freeze({
    name,
    type,
    instructions,
    options: Object.freeze([...options]),
    descriptions: Object.freeze([...descriptions]),
  });
}

function checkQuestion(own: GateQuestion, asked: DecideOptions['question'] = {}): void {
  const message = questionMismatch(own, typeof asked === 'string' ? { name: asked } : asked);
  if (message === undefined) return;
  const hint =
    'Thresholds are valid for one question only. Evaluate that question, and export a gate for it.';
  throw new InputError({ message, hint });
}

/** The size that a gate divides an item's risk by, or undefined if it uses none. */
export function sizeOf(
  { policy, point }: GateFile,
  state: State,
  given: unknown,
): number | undefined {
  if (!policy.shortcut?.per_size) return undefined;
  const size = given ?? (typeof state === 'string' ? undefined : state[point!.size!]);
  if (typeof size === 'number' && size >= 0 && size < Infinity) return size;
  throw new InputError({
    message: `this gate needs the item's size in ${point!.unit}, as a number of 0 or more`,
    hint: `Pass \`size\` with the state, measured like the column "${point!.size}".`,
  });
}

/** Only a decision in the act tier takes the shortcut. A harm gate has no other way to act. */
export function takesShortcut(
  { policy, point }: GateFile,
  { tier, answer }: Pick<GateDecision, 'tier' | 'answer'>,
): boolean {
  return tier === 'act' && (policy.shortcut !== undefined || point!.shortcut.includes(answer!));
}

/** Says how a question differs from the gate's own, or returns undefined if they match. */
export function questionMismatch(own: GateQuestion, asked: AskedQuestion): string | undefined {
  const { name, type, instructions, options, descriptions } = asked;
  if (name !== undefined && name !== own.name)
    return `the gate answers the question "${own.name}", not ${quoted(name)}`;
  if (type !== undefined && type !== own.type)
    return `the gate's question has the type ${own.type}, not ${quoted(type)}`;
  if (instructions !== undefined && instructions !== own.instructions)
    return `the gate's instructions are ${JSON.stringify(own.instructions)}, not ${quoted(instructions)}`;
  const fault = options === undefined ? undefined : optionsMismatch(own.options, options);
  if (fault !== undefined || descriptions === undefined) return fault;
  const described = own.options.find(
    (_, at) => (descriptions[at] ?? '') !== (own.descriptions[at] ?? ''),
  );
  if (described === undefined) return undefined;
  return `the option "${described}" is not described as it was when the gate was evaluated`;
}

function optionsMismatch(own: readonly string[], asked: readonly string[]): string | undefined {
  if (JSON.stringify(own) === JSON.stringify(asked)) return undefined;
  const listed: unknown = asked;
  if (!Array.isArray(listed)) return 'the options must be a list';
  const unknown = asked.find((option) => !own.includes(option));
  if (unknown !== undefined)
    return `the gate has no option ${quoted(unknown)}; it has ${listSome(own)}`;
  const absent = own.filter((option) => !asked.includes(option));
  if (absent.length > 0) return `the question leaves out the gate's options ${listSome(absent)}`;
  return `each of the gate's options must appear once, in this order: ${listSome(own)}`;
}

function quoted(value: unknown): string {
  return JSON.stringify(value).slice(0, 120);
}
