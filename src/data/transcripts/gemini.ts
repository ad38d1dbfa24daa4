import { basename, dirname } from 'node:path';
import {
  contentBlocks,
  contentText,
  tokens,
  usageOf,
  type OutputEvent,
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
  type Transcript,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

/** The id of a message, or the ids of those that a compression kept. */
type Step = string | string[];

/** Gemini CLI's chats: one object with `messages`, or lines that add, update and remove messages. */
export const gemini: LogReader = {
  format: 'gemini-cli',
  recognises: (record) =>
    ('projectHash' in record && 'sessionId' in record) ||
    [record, ...contentBlocks(record.messages)].some((one) => one.type === 'gemini' && 'id' in one),

  async *read(records, file) {
    const chat = new Chat();
    const about: LogRecord = {};
    for await (const record of records) {
      const set = '$set' in record ? recordAt(record, '$set') : record;
      const { removeIds, orderIds } = recordAt(record, '$patch');
      about.id ??= set.sessionId;
      about.kind ??= set.kind;
      if (Array.isArray(set.messages))
        chat.keep(contentBlocks(set.messages).map((one) => chat.add(one)));
      else if (typeof record.$rewindTo === 'string') chat.rewind(record.$rewindTo);
      else if (Array.isArray(removeIds))
        chat.keep(
          Array.isArray(orderIds)
            ? orderIds.map(String)
            : chat.context().filter((id) => !removeIds.includes(id)),
        );
      else if ('type' in record) chat.add(record);
    }
    // A sub-agent's file lies in a folder that is named after its parent's session.
    const subAgent = about.kind === 'subagent';
    const transcripts = chat.transcripts().map((one) => ({ ...one, subAgent }));
    yield { transcripts, sessionIds: [about.id, subAgent && basename(dirname(file))] };
  },
};

/** A message is logged again whenever it changes, so its events are made only at the end. */
class Chat {
  private readonly messages = new Map<string, LogRecord>();
  private readonly abandoned: Step[][] = [];
  private steps: Step[] = [];
  private hasGrown = false;

  add(message: LogRecord): string {
    const id = stringOf(message.id) ?? `#${this.messages.size}`;
    const known = this.messages.get(id);
    this.messages.set(id, { ...known, ...message });
    if (!known) this.hasGrown = this.steps.push(id) > 0;
    return id;
  }

  context(): string[] {
    return this.steps.slice(Math.max(0, this.steps.findLastIndex(Array.isArray))).flat();
  }

  rewind(id: string): void {
    const at = this.steps.indexOf(id);
    if (at < 0) return;
    if (this.hasGrown) this.abandoned.push(this.steps);
    [this.steps, this.hasGrown] = [this.steps.slice(0, at), false];
  }

  /** Gemini CLI also drops notices in this way, which is no compression. */
  keep(ids: string[]): void {
    const [kept, context] = [new Set(ids), this.context()];
    const gone = context.filter((id) => !kept.has(id));
    if (!gone.some((id) => contentBlocks(this.messages.get(id)?.toolCalls).length > 0)) return;
    if (ids.every((id, at) => id === context[at])) this.rewind(gone[0]!);
    else this.steps.push(ids);
  }

  transcripts(): Transcript[] {
    const made = new Map([...this.messages].map(([id, message]) => [id, eventsOf(message)]));
    return [...this.abandoned, ...(this.hasGrown ? [this.steps] : [])].map((steps) => {
      const events: TranscriptEvent[] = [];
      for (const step of steps) {
        const own = [step].flat().flatMap((id) => made.get(id) ?? []);
        for (const event of Array.isArray(step) ? compacted(events, own) : own) events.push(event);
      }
      return { events, abandoned: steps !== this.steps };
    });
  }
}

function eventsOf(message: LogRecord): TranscriptEvent[] {
  const parts = [message.content].flat().filter((part) => recordAt(part).thought !== true);
  const text = parts.map((part) => stringOf(part) ?? contentText([part])).join('');
  const [time, calls] = [timeOf(message.timestamp), contentBlocks(message.toolCalls)];
  if (message.type === 'user') return text === '' ? [] : userTurn(text);
  if (message.type !== 'gemini') return [];
  const { input, tool, cached, output, thoughts } = recordAt(message, 'tokens');
  const usage = usageOf({
    prompt: tokens(input) + tokens(tool),
    cache_read: cached,
    output: tokens(output) + tokens(thoughts),
  });
  const model = stringOf(message.model);
  // The reply that acknowledges a summary is written by Gemini CLI itself.
  const wasAsked = model !== undefined || usage !== undefined || calls.length > 0;
  return [
    ...(wasAsked
      ? [
          {
            type: 'request',
            id: stringOf(message.id),
            time: millisecondsOf(time),
            model,
            usage,
          } as const,
        ]
      : []),
    { type: 'message', text, time },
    ...calls.map(({ id, name, args }) => callOf(id, name, args, time)),
    ...calls.flatMap(outputOf),
  ];
}

function outputOf({ id, result, status, timestamp }: LogRecord): OutputEvent | [] {
  if (result === undefined || result === null) return [];
  const responses = [result].flat().map((part) => recordAt(part, 'functionResponse'));
  const response = recordAt(responses.find((one) => one.id === id) ?? responses[0], 'response');
  const text = stringOf(response.output ?? response.error ?? result) ?? contentText(result);
  const failed = status === 'error' || status === 'cancelled';
  const output: OutputEvent = {
    type: 'output',
    id: String(id),
    text,
    isError: failed || /^Exit Code: -?[1-9]/m.test(text),
    time: timeOf(timestamp),
  };
  if (failed && /User (?:denied|did not allow)/.test(text)) output.deniedBy = 'user';
  if (failed && text.includes('denied by policy')) output.deniedBy = 'policy';
  return output;
}
