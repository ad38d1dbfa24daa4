import { z } from 'zod';
import { InputError } from '../../core/support/errors.js';
import { opaqueId } from '../../core/support/hash.js';
import { isoTime } from '../../core/support/iso-time.js';
import { isRecord } from '../../core/support/json.js';
import {
  contentText,
  type CallEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  eachRecord,
  lastRequest,
  NO_CALL,
  sameTask,
  type LogReader,
  type Transcript,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

/** ATIF allows a string or a list of parts. Some exporters write an object, which is kept as JSON. */
const content = z
  .unknown()
  .optional()
  .transform((value) => (isRecord(value) ? JSON.stringify(value) : contentText(value)));

const call = z.object({
  tool_call_id: z.string(),
  function_name: z.string(),
  arguments: z.json().default({}),
});

// Row ids hash the parsed steps, so the keys and their order must stay as they are.
const step = z.object({
  step_id: z.int().optional().catch(undefined),
  timestamp: z.string().nullish(),
  source: z.enum(['system', 'user', 'agent']),
  message: content,
  tool_calls: z.array(call).nullish(),
  observation: z
    .object({ results: z.array(z.object({ source_call_id: z.string().nullish(), content })) })
    .nullish(),
  is_copied_context: z.boolean().nullish(),
  extra: z.looseObject({}).nullish().catch(undefined),
});

/** The part of the Agent Trajectory Interchange Format that is read. Other keys are ignored. */
const trajectory = z.object({
  schema_version: z.string().startsWith('ATIF-v1.', 'only ATIF-v1 is read').optional(),
  steps: z.array(step),
  get subagent_trajectories() {
    return z.array(trajectory).nullish();
  },
});

type Step = z.infer<typeof step>;

/**
 * An ATIF id need only be unique in its trajectory, so one such as `c1` recurs in others. A random
 * id has at least 8 letters or digits in a row.
 */
const SHORT_ID = /^(?![^]*[A-Za-z\d]{8})/;

/** Trajectories in ATIF, with the sub-agents that they embed. */
export const atif: LogReader = {
  format: 'atif',
  recognises: (record) =>
    String(record.schema_version).startsWith('ATIF') || ('agent' in record && 'steps' in record),

  read: eachRecord((record, file) => {
    const parsed = trajectory.safeParse(record);
    if (!parsed.success) {
      const { path, message } = parsed.error.issues[0]!;
      throw new InputError({ file, message: `not valid ATIF at ${path.join('.')}: ${message}` });
    }
    const group = opaqueId(openingOf(parsed.data.steps));
    const agents = stepsOfEachAgent(parsed.data).map((steps) => transcriptOf(steps, group));
    const relatedBy = sameTask(agents[0]!.events);
    return agents.map((agent, at): Transcript => ({ ...agent, relatedBy, nested: at > 0 }));
  }),
};

function stepsOfEachAgent({ steps, subagent_trajectories }: z.infer<typeof trajectory>): Step[][] {
  return [steps, ...(subagent_trajectories ?? []).flatMap(stepsOfEachAgent)];
}

function openingOf(steps: readonly Step[]): string {
  return steps.find(({ source, message }) => source === 'user' && message.trim())?.message ?? '';
}

/** A row is named `<hash of the steps>:<step id>:<place of the result in the step>`. */
function transcriptOf(steps: readonly Step[], group: string): Omit<Transcript, 'relatedBy'> {
  const events: TranscriptEvent[] = [];
  const skipped: string[] = [];
  const rows = new Map<CallEvent, string>();
  const hash = opaqueId(JSON.stringify(steps.map((step) => ({ ...step, extra: undefined }))));
  const numbered = new Set(steps.flatMap(({ step_id }) => step_id ?? [])).size === steps.length;
  for (const [at, step] of steps.entries()) {
    const [text, time] = [step.message, isoTime(step.timestamp)];
    if (isCompaction(step)) events.push({ type: 'compaction' }, ...lastRequest(events));
    // The user's turn after a compaction is the summary, not a new request.
    else if (step.source === 'user' && !isCompaction(steps[at - 1])) events.push(...userTurn(text));
    else if (step.source !== 'system') events.push({ type: 'message', text, time });
    const [tools, answered] = [toolEvents(step, time), callIdsOfResults(step)];
    if (step.is_copied_context) {
      // Copied steps were run in another trajectory, so here they are only text in the context.
      events.push(...tools.map(asText));
      skipped.push('step: copied context');
      continue;
    }
    events.push(...tools);
    for (const event of tools) {
      const place = event.type === 'call' ? answered.indexOf(event.id) + 1 : 0;
      if (event.type === 'call' && place > 0)
        rows.set(event, `${hash}:${numbered ? step.step_id : at + 1}:${place}`);
    }
    if (step.source !== 'agent') continue;
    skipped.push(...answered.flatMap((id) => (id === undefined ? NO_CALL : [])));
  }
  return { events, skipped, localId: SHORT_ID, names: { group, rows } };
}

function isCompaction(step: Step | undefined): boolean {
  return (
    step?.source === 'system' &&
    (step.extra?.context_management !== undefined ||
      step.message.startsWith('Performed context summarization'))
  );
}

function callIdsOfResults({ tool_calls, observation }: Step): (string | undefined)[] {
  const [calls, results] = [tool_calls ?? [], observation?.results ?? []];
  // Terminus omits the id, and gives one screen of output for a whole batch of commands.
  return results.map(
    ({ source_call_id }, at) =>
      source_call_id ||
      calls[results.length === calls.length ? at : calls.length - 1]?.tool_call_id,
  );
}

function toolEvents(step: Step, time: string | undefined): TranscriptEvent[] {
  const calls = step.tool_calls ?? [];
  const outputs = new Map<string | undefined, string[]>();
  for (const [at, id] of callIdsOfResults(step).entries())
    outputs.set(id, [...(outputs.get(id) ?? []), step.observation!.results[at]!.content]);
  return [
    ...calls.map(({ tool_call_id: id, function_name: tool, arguments: args }): TranscriptEvent => {
      return { type: 'call', id, tool, args, time };
    }),
    ...[...outputs].map(([id, parts]): TranscriptEvent => {
      const text = parts.join('\n');
      return id === undefined
        ? { type: 'message', text, time }
        : { type: 'output', id, text, time };
    }),
  ];
}

function asText(event: TranscriptEvent): TranscriptEvent {
  if (event.type === 'call') return { type: 'message', text: JSON.stringify(event.args) };
  return event.type === 'output' ? { type: 'message', text: event.text } : event;
}
