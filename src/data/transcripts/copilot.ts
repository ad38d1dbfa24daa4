import {
  contentBlocks,
  contentText,
  usageOf,
  type OutputEvent,
  type RequestEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  callOf,
  compacted,
  millisecondsOf,
  recordAt,
  stringOf,
  timeOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

/** GitHub Copilot CLI's `events.jsonl`. */
export const copilot: LogReader = {
  format: 'copilot-cli',
  recognises: (record) =>
    (record.type === 'session.start' && 'sessionId' in recordAt(record, 'data')) ||
    (record.type === 'assistant.message' && 'messageId' in recordAt(record, 'data')),

  async *read(records) {
    const threads = new Map<string, Thread>();
    const sessionIds: unknown[] = [];
    let model: string | undefined;
    let hasTotals = false;
    for await (const record of records) {
      const data =
        record.type === 'session.usage_record'
          ? recordAt(record, 'data', 'usage')
          : recordAt(record, 'data');
      if (record.type === 'session.start') sessionIds.push(data.sessionId);
      hasTotals ||= Object.keys(recordAt(data, 'modelMetrics')).length > 0;
      model = stringOf(data.newModel ?? data.selectedModel) ?? model;
      const agent = stringOf(record.agentId ?? data.parentToolCallId) ?? '';
      if (!threads.has(agent)) threads.set(agent, new Thread());
      threads.get(agent)!.add(String(record.type), { model, ...data }, timeOf(record.timestamp));
    }
    const transcripts = [...threads]
      .filter(([, { events }]) => events.length > 0)
      .map(([agent, { events }]) => ({ events, subAgent: agent !== '', nested: agent !== '' }));
    const hasUsage = transcripts.some(({ events }) =>
      events.some((one) => one.type === 'request' && one.usage),
    );
    const skipped = hasTotals && !hasUsage ? ['usage: logged only for a whole session'] : [];
    yield { transcripts, sessionIds, skipped };
  },
};

class Thread {
  readonly events: TranscriptEvent[] = [];
  /** The ids of the calls that have no result yet. */
  private readonly waiting: string[] = [];
  private readonly denials = new Map<unknown, OutputEvent['deniedBy']>();
  /** The request whose reply and usage are being logged, in either order. */
  private request: RequestEvent | undefined;

  add(type: string, data: LogRecord, time: string | undefined): void {
    const text = contentText(data.content);
    switch (type) {
      case 'user.message':
        this.request = undefined;
        // Skills and other agents write turns too, and name themselves as the source.
        if (data.source && data.source !== 'user')
          this.events.push({ type: 'message', text, time });
        else this.events.push(...userTurn(text));
        break;
      case 'assistant.turn_start':
        this.request = undefined;
        break;
      case 'session.usage_record':
      case 'assistant.usage':
        if (this.request?.usage && this.request.id !== stringOf(data.apiCallId ?? ' '))
          this.request = undefined;
        this.requestOf(data, time).usage = usageOf({
          prompt: data.inputTokens,
          cache_read: data.cacheReadTokens,
          cache_write: data.cacheWriteTokens,
          output: data.outputTokens,
        });
        break;
      case 'assistant.message':
        this.requestOf(data, time);
        this.events.push({ type: 'message', text, time });
        for (const call of contentBlocks(data.toolRequests)) this.addCall(call, time);
        break;
      case 'tool.execution_start':
        if (!this.waiting.includes(String(data.toolCallId))) this.addCall(data, time);
        break;
      case 'permission.completed': {
        const kind = String(recordAt(data, 'result').kind);
        if (kind.startsWith('denied'))
          this.denials.set(
            data.toolCallId,
            kind === 'denied-interactively-by-user' ? 'user' : 'policy',
          );
        break;
      }
      case 'tool.execution_complete':
        this.addOutput(data, time);
        break;
      case 'session.compaction_complete':
        if (data.success !== false)
          this.events.push(...compacted(this.events, [], stringOf(data.summaryContent)));
        break;
      case 'session.context_cleared':
        this.events.push({ type: 'compaction' });
    }
  }

  private requestOf({ apiCallId, model }: LogRecord, time: string | undefined): RequestEvent {
    const id = stringOf(apiCallId);
    if (this.request && (id ?? this.request.id) === (this.request.id ?? id)) return this.request;
    this.request = { type: 'request', id, time: millisecondsOf(time), model: stringOf(model) };
    this.events.push(this.request);
    return this.request;
  }

  private addCall(
    { toolCallId, name, toolName, arguments: args }: LogRecord,
    time: string | undefined,
  ): void {
    this.waiting.push(String(toolCallId));
    this.events.push(callOf(toolCallId, name ?? toolName, args, time));
  }

  private addOutput(data: LogRecord, time: string | undefined): void {
    const [id, result] = [String(data.toolCallId), recordAt(data, 'result')];
    if (this.waiting.includes(id)) this.waiting.splice(this.waiting.indexOf(id), 1);
    const text = contentText(
      result.content ?? result.text_result_for_llm ?? recordAt(data, 'error').message,
    );
    const isError = data.success === false || Boolean(recordAt(data, 'shellExecution').exitCode);
    this.events.push({ type: 'output', id, text, isError, deniedBy: this.denials.get(id), time });
    this.denials.delete(id);
    this.request = undefined;
  }
}
