import { isRecord } from '../../core/support/json.js';
import { isShellTool, shellCommand } from '../../core/transcript/shell-command.js';
import {
  contentBlocks,
  contentText,
  tokens,
  usageOf,
  type RequestEvent,
  type CallEvent,
  type OutputEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  callOf,
  compacted,
  millisecondsOf,
  recordAt,
  timeOf,
  type SessionLog,
  parsedOrText,
  stringOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';
import { scriptCalls } from './code-mode.js';
import { userTurn } from './user-turn.js';

const RECORD_TYPES: unknown[] = ['session_meta', 'response_item', 'turn_context', 'event_msg'];
const COPYING_MS = 500;
const SHELL_HEADER =
  /^(?:(?:Command|Chunk ID|Exit code|Wall time):[^]*?^Output:\n?|Script \w.*\nWall time.*\nOutput:\n*)/my;
/** Codex passes the summary of a compaction to the model as a user's message that starts like this. */
const SUMMARY = /^Another language model started to solve this problem/;

/** Codex's rollout files. Most `event_msg` records repeat a response item, and are not read. */
export const codex: LogReader = {
  format: 'codex',
  recognises: (record) =>
    (RECORD_TYPES.includes(record.type) && isRecord(record.payload)) ||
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
  /** Where the events start that came after the latest reply or typed message. */
  private unconfirmed = 0;
  /** The calls of the running script that Codex has not yet logged as run, if one is unknown. */
  private script: CallEvent[] | undefined;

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
    else if (payload.type === 'user_message') this.confirmPrompt(contentText(payload.message));
    else if (payload.type === 'exec_command_end') this.addExecution(payload);
    else if (recordAt(payload, 'item').type === 'CommandExecution')
      this.addExecution(recordAt(payload, 'item'));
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
    if (added.some(({ type }) => type === 'prompt')) this.turns.push(this.events.length);
    for (const event of added) this.events.push(event);
    if (isReply) this.unconfirmed = this.events.length;
    const calls = added.filter((event) => event.type === 'call');
    if (added.length > 0)
      this.script = item.name === 'exec' && calls.some(isUnknown) ? calls : undefined;
  }

  /** Codex logs what the user typed a second time. Other text in the same turn is Codex's own. */
  private confirmPrompt(typed: string): void {
    const from = Math.min(this.unconfirmed, this.events.length);
    const at = this.events.findLastIndex(
      (one, index) =>
        index >= from && one.type !== 'output' && 'text' in one && one.text.trim() === typed.trim(),
    );
    if (at < 0) return;
    const hasPrompt = this.events
      .slice(from)
      .some((one) => one.type === 'prompt' && typed.includes(one.text));
    this.events.slice(from).forEach((one, index) => {
      if (one.type === 'prompt' && !typed.includes(one.text))
        this.events[from + index] = { type: 'message', text: one.text };
    });
    if (!hasPrompt && typed.trim() !== '') this.events[at] = { type: 'prompt', text: typed.trim() };
    const later = this.turns.findIndex((start) => start >= from);
    const [start = at] = this.turns.splice(later < 0 ? this.turns.length : later);
    this.turns.push(Math.min(start, at));
    this.unconfirmed = this.events.length;
  }

  /** A command that a script computed is known only from the record of its run. */
  private addExecution({ command }: LogRecord): void {
    const cmd = shellCommand('shell', { command });
    if (!this.script || cmd === undefined) return;
    const written = this.script.findIndex(({ tool, args }) => shellCommand(tool, args) === cmd);
    if (written >= 0) return void this.script.splice(written, 1);
    const [call, last] = [
      this.script.find(isUnknown),
      this.events.findLast((one) => one.type === 'call')!,
    ];
    if (!call)
      return void this.events.push(callOf(`+${last.id}`, 'exec_command', { cmd }, last.time));
    call.args = { ...recordAt(call.args), cmd };
    this.script.splice(this.script.indexOf(call), 1);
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
    this.events.push(...compacted(this.events, kept.map(sameCall), stringOf(message)));
    [this.replying, this.unconfirmed] = [false, this.events.length];
  }

  private rollBack(turns: number): void {
    const [start] = this.turns.splice(Math.max(0, this.turns.length - turns));
    if (start === undefined) return;
    if (this.events.length > this.kept) this.abandoned.push(this.events);
    [this.events, this.kept, this.replying] = [this.events.slice(0, start), start, false];
    this.unconfirmed = start;
  }
}

function isUnknown({ tool, args }: CallEvent): boolean {
  return isShellTool(tool) && shellCommand(tool, args) === undefined;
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
      return [callOf(id, item.name, item.arguments, time)];
    case 'custom_tool_call': {
      const input = contentText(item.input);
      const inner = item.name === 'exec' ? scriptCalls(input) : [];
      if (inner.length === 0) return [callOf(id, item.name, { input }, time)];
      // A script has one output, which goes with its last call.
      return inner.map(({ tool, args }, at) =>
        callOf(at === inner.length - 1 ? id : `${at}#${id}`, tool, args, time),
      );
    }
    case 'local_shell_call':
      return [callOf(id, 'local_shell', item.action, time)];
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
  const header = new RegExp(SHELL_HEADER).exec(text);
  if (header) {
    const isError = /^(?:Process exited with code|Exit code:) -?[1-9]|^Script failed/m.test(
      header[0],
    );
    return { text: text.slice(header[0].length), isError };
  }
  // A command that ran has a header, so its own output cannot be mistaken for a refusal.
  if (/rejected by user/.test(text)) return { text, isError: true, deniedBy: 'user' };
  if (/blocked by policy/.test(text)) return { text, isError: true, deniedBy: 'policy' };
  return { text, isError: /^\w+ (?:verification )?failed/.test(text) };
}
