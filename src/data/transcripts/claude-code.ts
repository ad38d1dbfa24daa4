import { isRecord } from '../../core/support/json.js';
import {
  contentBlocks,
  contentText,
  promptTokens,
  usageOf,
  type RequestEvent,
  type OutputEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  callOf,
  compacted,
  millisecondsOf,
  NO_CALL,
  recordAt,
  stringOf,
  timeOf,
  type LogReader,
  type LogRecord,
  type SessionLog,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

/** A session with no conversation yet holds only these. */
const BOOKKEEPING: unknown[] = [
  'summary',
  'file-history-snapshot',
  'queue-operation',
  'permission-mode',
];

/** Claude Code's session files, and the output of `--output-format stream-json`. */
export const claudeCode: LogReader = {
  format: 'claude-code',
  recognises: (record) =>
    BOOKKEEPING.includes(record.type) ||
    ((record.type === 'user' || record.type === 'assistant') &&
      ['role', 'content'].every((key) => key in recordAt(record, 'message'))),

  async *read(records) {
    const session = new Session();
    for await (const record of records) session.add(record);
    yield session.log();
  },
};

/** Sorts the records of one file into the main conversation, its rewinds and its sub-agents. */
class Session {
  private readonly ids = new Set<unknown>();
  private readonly branches: { agent: string; events: TranscriptEvent[] }[] = [];
  /** The latest branch of each agent. The main agent is the empty name. */
  private readonly current = new Map<string, TranscriptEvent[]>();
  /** The latest request with each id of a reply. */
  private readonly requests = new Map<string, RequestEvent>();
  private readonly called = new Set<string>();
  /** Results whose call has not been logged so far. */
  private readonly early = new Map<string, OutputEvent>();
  /** For each record's uuid, its branch and the number of events up to and including it. */
  private readonly places = new Map<
    string,
    { agent: string; events: TranscriptEvent[]; end: number }
  >();

  add(record: LogRecord): void {
    this.ids.add(record.sessionId ?? record.session_id);
    const { data } = record;
    if (record.type === 'progress' && isRecord(data) && isRecord(data.message)) {
      const agent = stringOf(data.agentId ?? record.parentToolUseID) ?? 'sub-agent';
      this.append(data.message, agent);
      this.append({ uuid: record.uuid }, this.agentOf(record));
    } else {
      this.append(record, this.agentOf(record));
    }
  }

  log(): SessionLog {
    const filled = this.branches.filter(({ events }) => events.length > 0);
    // A sub-agent's own file has no main conversation.
    const hasMain = filled.some(({ agent }) => agent === '');
    const transcripts = filled.map(({ agent, events }) => ({
      events,
      subAgent: agent !== '',
      nested: hasMain && agent !== '',
      abandoned: events !== this.current.get(agent),
    }));
    return { transcripts, sessionIds: [...this.ids], skipped: [...this.early].map(() => NO_CALL) };
  }

  private agentOf(record: LogRecord): string {
    if (record.isSidechain !== true) return stringOf(record.parent_tool_use_id) ?? '';
    // Version 1.0 gives a sub-agent no id, so its chain of records is named after the first one.
    const inherited = this.places.get(String(record.parentUuid))?.agent;
    return stringOf(record.agentId) ?? (inherited || String(record.uuid));
  }

  private append(record: LogRecord, agent: string): void {
    const uuid = stringOf(record.uuid);
    // Records that a compaction kept can be logged a second time.
    if (uuid && this.places.has(uuid)) return;
    let added = eventsOf(record);
    let events = this.current.get(agent) ?? this.startBranch(agent, []);
    const parent = this.places.get(String(record.parentUuid));
    if (added[0]?.type === 'prompt' && parent?.agent === agent) {
      // The user rewound the session if this request follows a record that already has one after it.
      const rewound = parent.events !== events || events.slice(parent.end).some(isPrompt);
      if (rewound) events = this.startBranch(agent, parent.events.slice(0, parent.end));
    }
    // The summary restates the request at length, and the agent goes on working on it.
    if (added[0]?.type === 'compaction') added = compacted(events);
    events.push(...this.newRequest(record), ...added.flatMap((event) => this.inOrder(event)));
    if (uuid) this.places.set(uuid, { agent, events, end: events.length });
  }

  /** The result of a quick tool can be logged before its call. */
  private inOrder(event: TranscriptEvent): TranscriptEvent[] {
    if (event.type === 'output' && !this.called.has(event.id)) {
      this.early.set(event.id, event);
      return [];
    }
    if (event.type !== 'call') return [event];
    const output = this.early.get(event.id);
    this.called.add(event.id);
    this.early.delete(event.id);
    return output ? [event, output] : [event];
  }

  /** One reply spans several records. Each repeats the usage, with the output so far. */
  private newRequest(record: LogRecord): RequestEvent[] {
    const request = requestOf(record);
    if (request?.id === undefined) return request ? [request] : [];
    const known = this.requests.get(request.id);
    const [before, now] = [known, request].map((one) => one?.usage && promptTokens(one.usage));
    // A local server may give every reply the same id.
    if (!known || (before && now && before !== now)) {
      this.requests.set(request.id, request);
      return [request];
    }
    if (request.usage && request.usage.output >= (known.usage?.output ?? 0))
      known.usage =
        before && !now ? { ...known.usage!, output: request.usage.output } : request.usage;
    return [];
  }

  private startBranch(agent: string, events: TranscriptEvent[]): TranscriptEvent[] {
    this.branches.push({ agent, events });
    this.current.set(agent, events);
    return events;
  }
}

function isPrompt(event: TranscriptEvent): boolean {
  return event.type === 'prompt';
}

function requestOf(record: LogRecord): RequestEvent | undefined {
  const { id, model } = recordAt(record, 'message');
  // Claude Code writes its own notices as replies of this model.
  if (record.type !== 'assistant' || model === '<synthetic>') return undefined;
  const logged = recordAt(record, 'message', 'usage');
  const usage = usageOf({
    input: logged.input_tokens,
    cache_write: logged.cache_creation_input_tokens,
    cache_write_1h: recordAt(logged, 'cache_creation').ephemeral_1h_input_tokens,
    cache_read: logged.cache_read_input_tokens,
    output: logged.output_tokens,
  });
  const time = millisecondsOf(record.timestamp);
  return { type: 'request', id: stringOf(id), time, model: stringOf(model), usage };
}

function eventsOf(record: LogRecord): TranscriptEvent[] {
  const { type, subtype, message, attachment, microcompactMetadata: cleared } = record;
  if (subtype === 'compact_boundary') return [{ type: 'compaction' }];
  if (isRecord(cleared) && Array.isArray(cleared.compactedToolIds))
    return [{ type: 'cleared', ids: cleared.compactedToolIds.map(String) }];
  if (isRecord(attachment) && attachment.type === 'queued_command')
    return userTurn(contentText(attachment.prompt));
  if ((type !== 'user' && type !== 'assistant') || !isRecord(message)) return [];

  const time = timeOf(record.timestamp);
  const blocks = contentBlocks(message.content);
  const tools = blocks.flatMap((block): TranscriptEvent | [] => {
    if (block.type === 'tool_result') return { ...outputOf(block), time };
    return block.type === 'tool_use' ? callOf(block.id, block.name, block.input, time) : [];
  });
  const text = contentText(message.content);
  if (text === '') return tools;
  const fromUser =
    type === 'user' &&
    !record.isMeta &&
    !record.isCompactSummary &&
    recordAt(record, 'origin').kind !== 'task-notification';
  return fromUser ? [...tools, ...userTurn(text)] : [{ type: 'message', text }, ...tools];
}

function outputOf(block: LogRecord): OutputEvent {
  const [text, isError] = [contentText(block.content), block.is_error === true];
  const output: OutputEvent = { type: 'output', id: String(block.tool_use_id), text, isError };
  if (isError && text.startsWith("The user doesn't want to")) output.deniedBy = 'user';
  if (isError && /^Permission (?:for this action was|to use [^]* has been) denied/.test(text))
    output.deniedBy = 'policy';
  return output;
}
