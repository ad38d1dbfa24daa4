import { isRecord } from '../../core/support/json.js';
import {
  contentBlocks,
  contentText,
  tokens,
  usageOf,
  type RequestEvent,
  type OutputEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  lastPrompt,
  millisecondsOf,
  recordAt,
  timeOf,
  type SessionLog,
  parsedOrText,
  stringOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

const RECORD_TYPES = ['session_meta', 'response_item', 'turn_context', 'event_msg'];
const COPYING_MS = 500;
const SHELL_HEADER = /^(?:Command|Chunk ID|Exit code|Wall time):[^]*?^Output:\n?/m;
/** Codex passes the summary of a compaction to the model as a user's message that starts like this. */
const SUMMARY = /^Another language model started to solve this problem/;

/** Codex's rollout files. Most `event_msg` records repeat a response item, and are not read. */
export const codex: LogReader = {
  format: 'codex',
  recognises: (record) =>
    (RECORD_TYPES.includes(String(record.type)) && isRecord(record.payload)) ||
    record.record_type === 'state',

  async *read(records) {
    const rollout = new Rollout();
    for await (const record of records) rollout.add(record);
    yield rollout.log();
  },
};

class Rollout {
  private events: TranscriptEvent[] = [];
  private readonly abandoned: TranscriptEvent[][] = [];
  /** The length of `events` after the latest rollback. */
  private kept = 0;
  /** Where each of the user's turns starts in `events`. */
  private readonly turns: number[] = [];
  private readonly metas: LogRecord[] = [];
  private model: string | undefined;
  private forkedAt: number | undefined;
  private totals = '';
  /** The latest request. Its usage is logged after its reply, or after the outputs of its calls. */
  private request: RequestEvent | undefined;
  private replying = false;

  add(record: LogRecord): void {
    // Early versions wrote each response item as a line of its own, with no wrapper.
    const payload = isRecord(record.payload) ? record.payload : record;
    const time = millisecondsOf(record.timestamp);
    if (record.type === 'session_meta') {
      this.metas.push(payload);
      if (payload.forked_from_id) this.forkedAt ??= time;
    } else if (record.type === 'turn_context') this.model = stringOf(payload.model) ?? this.model;
    else if (record.type === 'compacted') this.compact(payload);
    else if (payload.type === 'token_count') this.addUsage(recordAt(payload, 'info'), time);
    else if (payload.type === 'thread_rolled_back') this.rollBack(tokens(payload.num_turns));
    else if (record.type === 'response_item' || payload === record) this.addItem(payload, time);
  }

  log(): SessionLog {
    const subAgent = 'subagent' in recordAt(this.metas[0], 'source');
    const branches = [...this.abandoned, ...(this.events.length > this.kept ? [this.events] : [])];
    return {
      transcripts: branches.map((events) => ({
        events,
        subAgent,
        abandoned: events !== this.events,
      })),
      sessionIds: this.metas.flatMap((meta) => [
        meta.id,
        meta.forked_from_id,
        meta.parent_thread_id,
        recordAt(meta, 'source', 'subagent', 'thread_spawn').parent_thread_id,
      ]),
    };
  }

  private addItem(item: LogRecord, time: number | undefined): void {
    const added = eventsOf(item, timeOf(time));
    const isReply = item.role === 'assistant' || /^reasoning$|_call$/.test(String(item.type));
    if (isReply && !this.replying) this.startRequest(time);
    if (isReply || added.length > 0) this.replying = isReply;
    const hasImage = contentBlocks(item.content).some(({ type }) => type === 'input_image');
    if (added.some(({ type }) => type === 'prompt') || (item.role === 'user' && hasImage))
      this.turns.push(this.events.length);
    this.events.push(...added);
  }

  private startRequest(time: number | undefined): void {
    this.request = {
      type: 'request',
      time: this.isCopied(time) ? undefined : time,
      model: this.model,
    };
    this.events.push(this.request);
  }

  /** A fork starts with its parent's history, which it stamps with the time of the copy. */
  private isCopied(time = NaN): boolean {
    const since = time - (this.forkedAt ?? NaN);
    return since >= 0 && since < COPYING_MS;
  }

  private addUsage(info: LogRecord, time: number | undefined): void {
    const last = recordAt(info, 'last_token_usage');
    const usage = usageOf({
      prompt: last.input_tokens,
      cache_read: last.cached_input_tokens,
      cache_write: last.cache_write_input_tokens,
      output: last.output_tokens,
    });
    // Codex logs the same counts again whenever its rate limits change.
    const totals = JSON.stringify(info.total_token_usage ?? [last, this.events.length]);
    if (!usage || totals === this.totals) return;
    this.totals = totals;
    this.replying = !this.request || this.request.usage !== undefined;
    if (this.replying && this.isCopied(time)) this.replying = false;
    else {
      if (this.replying) this.startRequest(time);
      this.request!.usage = usage;
    }
  }

  private compact({ message, replacement_history }: LogRecord): void {
    const kept = contentBlocks(replacement_history).flatMap((item) => eventsOf(item));
    // A call that the compaction kept is not a new call.
    const sameCall = (event: TranscriptEvent): TranscriptEvent =>
      (event.type === 'call' &&
        this.events.findLast((one) => one.type === 'call' && one.id === event.id)) ||
      event;
    const context = kept.length > 0 ? kept.map(sameCall) : lastPrompt(this.events);
    this.events.push({ type: 'compaction', summary: stringOf(message) }, ...context);
    this.replying = false;
  }

  private rollBack(turns: number): void {
    const [start] = this.turns.splice(Math.max(0, this.turns.length - turns));
    if (start === undefined) return;
    if (this.events.length > this.kept) this.abandoned.push(this.events);
    [this.events, this.kept, this.replying] = [this.events.slice(0, start), start, false];
  }
}

function eventsOf(item: LogRecord, time?: string): TranscriptEvent[] {
  const id = String(item.call_id ?? item.id);
  switch (item.type) {
    case 'message': {
      const texts = contentBlocks(item.content).map((block) => contentText([block]));
      if (item.role === 'user' && !SUMMARY.test(texts[0] ?? '')) return texts.flatMap(userTurn);
      const isPrompt = item.role === 'developer' || item.role === 'system';
      return isPrompt ? [] : [{ type: 'message', text: texts.join('\n') }];
    }
    case 'function_call':
      return [
        { type: 'call', id, tool: String(item.name), args: parsedOrText(item.arguments), time },
      ];
    case 'custom_tool_call':
      return [
        {
          type: 'call',
          id,
          tool: String(item.name),
          args: { input: contentText(item.input) },
          time,
        },
      ];
    case 'local_shell_call':
      return [{ type: 'call', id, tool: 'local_shell', args: parsedOrText(item.action), time }];
    case 'function_call_output':
    case 'custom_tool_call_output':
    case 'local_shell_call_output':
      return [{ type: 'output', id, ...resultOf(item.output), time }];
    default:
      return [];
  }
}

/** Takes the text and the exit code out of the JSON or the header that Codex wraps them in. */
function resultOf(output: unknown): Pick<OutputEvent, 'text' | 'isError' | 'deniedBy'> {
  const text = contentText(isRecord(output) ? output.content : output);
  const wrapped = text.startsWith('{"output"') ? parsedOrText(text) : undefined;
  if (isRecord(wrapped) && typeof wrapped.output === 'string') {
    const code = isRecord(wrapped.metadata) ? wrapped.metadata.exit_code : 0;
    return { text: wrapped.output, isError: Boolean(code) };
  }
  const header = SHELL_HEADER.exec(text);
  if (header?.index === 0) {
    const isError = /^(?:Process exited with code|Exit code:) -?[1-9]/m.test(header[0]);
    return { text: text.slice(header[0].length), isError };
  }
  // A command that ran has a header, so its own output cannot be mistaken for a refusal.
  if (/rejected by user/.test(text)) return { text, isError: true, deniedBy: 'user' };
  if (/blocked by policy/.test(text)) return { text, isError: true, deniedBy: 'policy' };
  return { text, isError: /^\w+ (?:verification )?failed/.test(text) };
}
