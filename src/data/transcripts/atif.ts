import { z } from 'zod';
import { InputError } from '../../core/support/errors.js';
import { opaqueId } from '../../core/support/hash.js';
import { isoTime } from '../../core/support/iso-time.js';
import { isRecord } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import {
  contentText,
  usageOf,
  type RequestEvent,
  type CallEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  eachRecord,
  compacted,
  NO_CALL,
  firstPrompt,
  millisecondsOf,
  recordAt,
  stringOf,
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

// Row ids hash the keys before `extra`, so those and their order must stay as they are.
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
  model_name: z.string().optional().catch(undefined),
  llm_call_count: z.int().optional().catch(undefined),
  metrics: z.looseObject({}).optional().catch(undefined),
});

/** The part of the Agent Trajectory Interchange Format that is read. Other keys are ignored. */
const trajectory = z.object({
  schema_version: z.string().startsWith('ATIF-v1.', 'only ATIF-v1 is read').optional(),
  agent: z.object({ model_name: z.string() }).optional().catch(undefined),
  steps: z.array(step),
  get subagent_trajectories() {
    return z.array(trajectory).nullish();
  },
});

type Step = z.infer<typeof step>;
type Trajectory = z.infer<typeof trajectory>;

const UNHASHED = {
  extra: undefined,
  model_name: undefined,
  llm_call_count: undefined,
  metrics: undefined,
};

/**
 * An ATIF id need only be unique in its trajectory, so one such as `c1` recurs in others. A random
 * id has at least 8 letters or digits in a row.
 */
const SHORT_ID = /^(?![^]*[A-Za-z\d]{8})/;

/** Trajectories in ATIF, with the sub-agents that they embed. */
export const atif: LogReader = {
  format: 'atif',
  renamesCalls: true,
  recognises: (record) =>
    stringOf(record.schema_version)?.startsWith('ATIF') === true ||
    ('agent' in record && 'steps' in record),

  read: eachRecord((record, file) => {
    const parsed = trajectory.safeParse(record);
    if (!parsed.success) {
      const { path, message } = parsed.error.issues[0]!;
      throw new InputError({ file, message: `not valid ATIF at ${path.join('.')}: ${message}` });
    }
    const group = opaqueId(openingOf(parsed.data.steps));
    const skipped: string[] = [];
    const transcripts = eachAgent(parsed.data).map((agent, at) => ({
      ...transcriptOf(agent, skipped),
      subAgent: at > 0,
      nested: at > 0,
    }));
    const task = firstPrompt(transcripts[0]!.events);
    return { transcripts, task, group, skipped, localId: SHORT_ID };
  }),
};

function eachAgent(parent: Trajectory): Trajectory[] {
  return [parent, ...(parent.subagent_trajectories ?? []).flatMap(eachAgent)];
}

function openingOf(steps: readonly Step[]): string {
  return steps.find(({ source, message }) => source === 'user' && message.trim())?.message ?? '';
}

/** A row is named `<hash of the steps>:<step id>:<place of the result in the step>`. */
function transcriptOf({ steps, agent }: Trajectory, skipped: string[]): Transcript {
  const events: TranscriptEvent[] = [];
  const rows = new Map<CallEvent, string>();
  const hash = opaqueId(JSON.stringify(steps.map((step) => ({ ...step, ...UNHASHED }))));
  const numbered = new Set(steps.flatMap(({ step_id }) => step_id ?? [])).size === steps.length;
  for (const [at, step] of steps.entries()) {
    const [text, time] = [step.message, isoTime(step.timestamp)];
    if (step.source === 'agent' && step.llm_call_count !== 0 && !step.is_copied_context)
      events.push(requestOf(step, agent?.model_name));
    if (isCompaction(step)) events.push(...compacted(events));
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
  return { events, rowIds: rows };
}

function requestOf({ timestamp, model_name, metrics = {} }: Step, model?: string): RequestEvent {
  const extra = recordAt(metrics, 'extra');
  const usage = usageOf({
    prompt: metrics.prompt_tokens,
    cache_read: metrics.cached_tokens,
    cache_write: extra.cache_creation_input_tokens,
    cache_write_1h: recordAt(extra, 'cache_creation').ephemeral_1h_input_tokens,
    output: metrics.completion_tokens,
  });
  return { type: 'request', time: millisecondsOf(timestamp), model: model_name ?? model, usage };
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
  const results = callIdsOfResults(step).map((id, at) => ({
    id,
    at,
    text: step.observation!.results[at]!.content,
  }));
  // The results of one call are one output, unless several calls share its id.
  const repeatsIds = new Set(calls.map((call) => call.tool_call_id)).size < calls.length;
  const outputs = groupBy(results, ({ id, at }) => (repeatsIds ? at : id));
  return [
    ...calls.map(({ tool_call_id: id, function_name: tool, arguments: args }): TranscriptEvent => {
      return { type: 'call', id, tool, args, time };
    }),
    ...[...outputs.values()].map((parts): TranscriptEvent => {
      const [id, text] = [parts[0]!.id, parts.map((part) => part.text).join('\n')];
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
