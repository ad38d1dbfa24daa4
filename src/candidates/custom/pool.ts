import { CallError } from '../../core/call-error.js';
import type { Candidate, CandidateContext, Reply, Request } from '../../core/candidate.js';
import { milliseconds } from '../../core/support/duration.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { Child } from './child.js';
import type { CommandConfig } from './command.js';
import { ownText, publicQuestions, setupOf } from './own-fields.js';
import { toReply } from './to-reply.js';

const SLOW_START = "this call's latency includes the program's start-up";
const REPLY_HINT =
  'For each line that it reads, it must print and flush one line such as {"id": 1, "answers": {…}}. If it needs longer, raise `startup_timeout`.';

interface Slot {
  child?: Child;
  starting?: Promise<void>;
  busy?: boolean;
}

/** Starts one program for each call that may be in flight, and replaces those that end. */
export async function startPool(
  config: CommandConfig,
  context: CandidateContext,
): Promise<Candidate & { ready(): Promise<void> }> {
  const { questions, ...setup } = setupOf(config, context);
  const startupMs = milliseconds(config.startup_timeout)!;
  const slots = Array.from({ length: config.concurrency }, (): Slot => ({}));
  const spawn = (slot: Slot): Child => (slot.child = new Child(config.command, context.folder));
  let greets = true;
  let closed = false;

  /** The startup check is an ordinary request, so a program needs no special code for it. */
  async function start(slot: Slot): Promise<void> {
    if (closed) throw new CallError('it was closed', { outcome: 'closed', fault: 'setting' });
    const child = spawn(slot);
    if (!greets) return;
    const limit = AbortSignal.timeout(startupMs);
    try {
      await child.ask({ state: context.train[0]?.state ?? '', questions, setup }, limit);
    } catch (error) {
      if (!limit.aborted) throw error;
      const message = `the program did not reply in ${config.startup_timeout}${child.output()}\n  ${REPLY_HINT}`;
      throw new CallError(message, { outcome: 'no start', fault: 'setting' });
    }
  }

  function revive(slot: Slot): Promise<void> | undefined {
    const fault = slot.child?.fault;
    if (!slot.starting && (!slot.child || fault?.facts.fault === 'passing'))
      slot.starting = start(slot).finally(() => (slot.starting = undefined));
    return slot.starting;
  }

  async function call(slot: Slot, request: Request): Promise<Reply> {
    const starting = revive(slot);
    // A start is not killed by a call's timeout, or a slow one could never finish.
    if (starting) await untilAborted(starting, request.signal);
    const child = slot.child!;
    const isFirst = !child.replied;
    const asked = { state: request.state, questions: publicQuestions(request.questions) };
    const given = await child.ask(isFirst ? { ...asked, setup } : asked, request.signal);
    if (child.fault?.facts.fault === 'setting') throw child.fault;
    if (given.error != null) {
      const text = typeof given.error === 'string' ? given.error : JSON.stringify(given.error);
      const message = ownText(text, context.folder).slice(0, 2000);
      throw new CallError(message, { outcome: 'error', fault: 'item' });
    }
    const reply = toReply({ ...given, answers: given.answers }, request.questions);
    if (starting || isFirst) reply.warnings?.push(SLOW_START);
    return reply;
  }

  async function close(): Promise<void> {
    closed = true;
    await Promise.all(slots.map(async ({ child }) => child?.close()));
  }

  /** Without training rows, the startup request has an empty state, which may crash a correct program. */
  async function onlyRefusesGreeting(error: unknown): Promise<boolean> {
    const crashed = error instanceof CallError && error.facts.outcome === 'crashed';
    if (!crashed || context.train.length > 0) return false;
    const first = slots[0]!;
    return (await first.child!.ended) !== 0 && (await spawn(first).close(startupMs)) === 0;
  }

  try {
    await start(slots[0]!).catch(async (error: unknown) => {
      if (!(await onlyRefusesGreeting(error))) throw error;
      greets = false;
    });
    await Promise.all(slots.map(async (slot) => revive(slot)));
  } catch (error) {
    await close();
    if (!(error instanceof CallError)) throw error;
    throw new InputError({
      path: ['candidates', context.name, 'command'],
      message: `candidate "${context.name}" did not start: ${messageOf(error)}`,
    });
  }

  return {
    details: { processes: slots.length, handshake: greets },
    close,
    // A restart that fails here is tried again, and reported, by the next call.
    ready: async () => void (await Promise.allSettled(slots.map(async (slot) => revive(slot)))),
    async decide(request) {
      request.signal.throwIfAborted();
      // A call that has just timed out may not have let go of its slot yet.
      const slot = slots.find(({ busy }) => !busy) ?? slots[slots.push({}) - 1]!;
      slot.busy = true;
      try {
        return await call(slot, request);
      } finally {
        slot.busy = false;
      }
    },
  };
}

function untilAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
