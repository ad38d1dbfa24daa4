import type { State } from '../../core/item.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import type { Gate, GateDecision, LoadedGate } from '../gate.js';
import { faultReply, handleHookEvent } from '../hooks/handle-event.js';
import { HARNESSES, harnessNamed } from '../hooks/harnesses.js';
import type { DecisionLog } from '../log/decision-log.js';
import { isName, plainRequest } from '../plain-request.js';
import { escalated } from '../to-gate-decision.js';
import { httpError, HttpError, unprocessable } from './access.js';
import { escalateIfInconsistent, isAnswered, jevAnswer } from './jev-answer.js';
import { jevRequest } from './jev-request.js';

const CHARACTERS_PER_TOKEN = 4;
const LARGEST_BATCH = 1000;
/** Only so many items of a batch wait for the model at once, so that other requests get their turn. */
const BATCH_LANES = 8;

type Decided = GateDecision & { id: string | number };

export interface HandlerSettings {
  log?: DecisionLog;
  /** The hook routes only log their decisions. */
  shadow?: boolean;
}

/** A request whose body has been read. */
export interface Received {
  id: string;
  body: unknown;
  /** Aborts if the client disconnects. */
  signal: AbortSignal;
  /** The time that is left for the decision. */
  deadlineMs: number;
}

/** A 200 response. `tier` is repeated in a header, for SDKs that drop unknown fields. */
export interface Handled {
  body: object;
  tier?: GateDecision['tier'];
}

export type Handler = (request: Received) => Promise<Handled>;

/** The handler of each POST route, by its path. */
export function handlers(gate: Gate, { log, shadow }: HandlerSettings): Map<string, Handler> {
  const { question, evidence } = gate;
  const model = `${evidence.id}/${gate.candidate}@${evidence.lock.replace(/^\w+:/, '').slice(0, 12)}`;

  const systemone: Handler = async ({ id, body, signal, deadlineMs }) => {
    const { state, size, questions } = jevRequest(body, gate);
    const decided = await orUnprocessable(['state'], () =>
      gate.decide(state, { size, signal, deadlineMs }),
    );
    const decision = escalateIfInconsistent(question, decided);
    log?.write({ id, state, size }, decision);
    // Use 424. With a 200, a client that ignores tiers could read a missing answer as "no". With a
    // 5xx, it would retry, although the gate has already used its own retries.
    if (!isAnswered(decision))
      throw httpError(424, 'decision_failed', `escalate: ${decision.reason ?? 'no answer'}`);
    const answers = Object.fromEntries(
      questions.map(([name, asked]) => [name, jevAnswer(question, asked, decision)]),
    );
    return { body: { model, answers, usage: usageOf(state, decision) }, tier: decision.tier };
  };

  async function decideOne({
    id: generated,
    body,
    signal,
    deadlineMs,
  }: Received): Promise<Decided> {
    const {
      id = generated,
      state,
      size,
      group,
    } = await orUnprocessable([], () => plainRequest(body, gate.point?.size));
    const decision = await orUnprocessable(['state'], () =>
      gate.decide(state, { size, signal, deadlineMs }),
    );
    log?.write({ id: String(id), state, size, group }, decision);
    return { id, ...decision };
  }

  /** As in `prereg decide`, an invalid item escalates, and the others are still answered. */
  async function decideAll(batch: Received, items: unknown[]): Promise<Decided[]> {
    if (items.length > LARGEST_BATCH)
      throw httpError(413, 'batch_too_large', `a batch has at most ${LARGEST_BATCH} items`);
    const deadline = performance.now() + batch.deadlineMs;
    const decisions: Decided[] = [];
    const waiting = items.entries();
    const lane = async (): Promise<void> => {
      for (const [at, body] of waiting) {
        const item = {
          ...batch,
          id: `${batch.id}-${at}`,
          body,
          deadlineMs: deadline - performance.now(),
        };
        decisions[at] = await decideOne(item).catch((error: unknown) => {
          if (!(error instanceof HttpError)) throw error;
          return {
            id: isRecord(body) && isName(body.id) ? body.id : item.id,
            ...escalated(`invalid input: ${error.message.replace(/\n\s*/g, '. ')}`),
            ...(gate.point && { shortcut: false }),
            latency_ms: 0,
          };
        });
      }
    };
    await Promise.all(Array.from({ length: BATCH_LANES }, lane));
    return decisions;
  }

  const decide: Handler = async (request) => {
    if (Array.isArray(request.body)) return { body: await decideAll(request, request.body) };
    const decision = await decideOne(request);
    return { body: decision, tier: decision.tier };
  };

  const hooks = isLoaded(gate) ? hookHandlers(gate, { log, shadow }) : [];
  return new Map([['/v1/systemone', systemone], ['/v1/decide', decide], ...hooks]);
}

/** A hook reads the gate's thresholds, which a test double need not have. */
const isLoaded = (gate: Gate): gate is LoadedGate => 'policy' in gate;

function hookHandlers(gate: LoadedGate, { log, shadow }: HandlerSettings): [string, Handler][] {
  return Object.entries(HARNESSES).map(([name, harness]) => [
    `/v1/hooks/${name}`,
    async ({ body, deadlineMs }) => {
      const settings = { harness, shadow, log, deadlineMs };
      return { body: (await handleHookEvent(gate, body, settings)) ?? {} };
    },
  ]);
}

/** A harness runs the command after any status but 200, so a hook route answers its errors. */
export function answerFault(gate: Gate, path: string, error: unknown, shadow?: boolean): Handled {
  const harness = harnessNamed(path.replace('/v1/hooks/', ''));
  if (!harness || !isLoaded(gate)) throw error;
  const settings = { harness, shadow: shadow || gate.shadow !== undefined };
  return { body: faultReply(messageOf(error), settings) ?? {} };
}

/** Jev's protocol requires whole numbers. If the candidate reports none, the input is estimated. */
function usageOf(state: State, { usage }: GateDecision): Required<GateDecision>['usage'] {
  const { length } = typeof state === 'string' ? state : JSON.stringify(state);
  return {
    input_tokens: usage?.input_tokens ?? Math.ceil(length / CHARACTERS_PER_TOKEN),
    output_tokens: usage?.output_tokens ?? 0,
  };
}

async function orUnprocessable<T>(path: string[], step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw error instanceof InputError ? unprocessable(path, error.message) : error;
  }
}
