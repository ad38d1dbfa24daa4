import { parse, resolve } from 'node:path';
import {
  DEFAULT_SCHEDULE,
  planEdits,
  RULES,
  STUB_CHARS,
  type Edit,
} from '../../core/pruning/schedule.js';
import type { Timeline } from '../../core/pruning/timeline.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import { compactionRows } from '../../core/transcript/compaction-rows.js';
import type { OutputEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import { requireCompaction } from '../../gate/adapters/compactor.js';
import type { LoadedGate } from '../../gate/gate.js';

/** Gives the edits that a policy makes to one context of a transcript. */
export type Planner = (
  context: Timeline,
  events: readonly TranscriptEvent[],
) => Edit[] | Promise<Edit[]>;

/**
 * A policy of your own. It is called before each request, with the context as it was logged. It
 * returns all the outputs to leave out of that request: their ids, or a replacement for each id.
 */
export type PruningPolicy = (
  events: readonly TranscriptEvent[],
  request: { time?: number; model?: string; cold: boolean },
) => Pruned | Promise<Pruned>;

type Pruned = readonly string[] | Record<string, string>;

export const RULE_PLANNERS: Record<string, Planner> = mapValues(
  RULES,
  (schedule) => (context: Timeline) => planEdits(context, schedule),
);

export function gatePlanner(gate: LoadedGate): Planner {
  const { schedule = DEFAULT_SCHEDULE, shortcut } = requireCompaction(gate);
  return async (context, events) => {
    const pruned = new Set<number>();
    for (const row of compactionRows(events.slice(context.start, context.end), schedule)) {
      const decision = await gate.decide(row.state, { size: row.size });
      if (decision.answer === null)
        throw new InputError(`the gate could not decide: ${decision.reason}`);
      // A gate that runs in shadow is replayed as if it acted, since that is what is being asked.
      const would =
        decision.would_act && (gate.policy.shortcut ?? shortcut.includes(decision.answer));
      if (decision.shortcut || would) pruned.add(context.start + row.outputAt);
    }
    return planEdits(context, schedule, ({ at }) => pruned.has(at));
  };
}

/** Loads a module whose default export is a `PruningPolicy`, and names it after its file. */
export async function loadPolicy(file: string): Promise<[string, PruningPolicy]> {
  const { createJiti } = await import('jiti');
  const policy = await createJiti(resolve(file), { fsCache: false })
    .import(resolve(file), { default: true })
    .catch((error) => {
      throw new InputError({
        file,
        message: `cannot load this policy: ${messageOf(error).split('\nRequire stack')[0]}`,
      });
    });
  if (typeof policy === 'function') return [parse(file).name, policy as PruningPolicy];
  throw new InputError({
    file,
    message: 'a policy needs `export default function (events) { … }`',
  });
}

export function ownPlanner(policy: PruningPolicy, name: string): Planner {
  const fault = (what: string): InputError => new InputError(`the policy "${name}" ${what}`);
  return async ({ start, steps, parts }, events) => {
    const edits: Edit[] = [];
    const standing = new Map<number, string>();
    for (const [step, { at, time, model, cold }] of steps.entries()) {
      let given: unknown;
      try {
        given = await policy(events.slice(start, at), { time, model, cold });
      } catch (error) {
        throw fault(`failed: ${messageOf(error)}`);
      }
      const pairs: [unknown, unknown][] | undefined = Array.isArray(given)
        ? given.map((id) => [id, STUB])
        : isRecord(given) && !(Symbol.iterator in given)
          ? Object.entries(given)
          : undefined;
      if (!pairs?.flat().every((text) => typeof text === 'string'))
        throw fault('must return a list of ids, or an object with a text for each id');
      const texts = new Map(pairs as [string, string][]);
      parts.forEach(({ at: outputAt, argument }, part) => {
        if (argument || outputAt > at) return;
        const { id, text: whole } = events[outputAt] as OutputEvent;
        const asked = texts.get(id) ?? whole;
        const text = asked === STUB && whole.length <= STUB_CHARS ? whole : asked;
        if (text === (standing.get(part) ?? whole)) return;
        standing.set(part, text);
        edits.push({ step, part, size: text.length, text });
      });
      for (const event of events.slice(start, at)) if ('id' in event) texts.delete(event.id!);
      const [unknown] = texts.keys();
      if (unknown !== undefined) throw fault(`returned "${unknown}", which is no output's id`);
    }
    return edits;
  };
}

const STUB = ' '.repeat(STUB_CHARS);
