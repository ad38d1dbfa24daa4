import { sha256 } from '../../core/support/hash.js';
import { groupBy } from '../../core/support/records.js';
import {
  promptTokens,
  type CallEvent,
  type RequestEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import type { SessionLog, Transcript } from './log-reader.js';

/** An id such as `call_3` is a counter, so the same id in another session is another call. */
const COUNTER_ID = /(?:^|[\W_]|call|tool)\d{1,6}$|^(?:|undefined|null|REDACTED)$/i;

export type Counted = CallEvent | RequestEvent;

export interface EventKey {
  key: string;
  /** True if the key means the same call or request only among the logs of one session. */
  local: boolean;
}

/**
 * Gives each call and request a key that its copies in forks and resumed files share. A random id
 * makes the key. Without one, the key is the event's content and its place after the user's prompt.
 */
export function eventKeys({ transcripts, localId }: SessionLog): Map<Counted, EventKey> {
  const found = new Map<Counted, { event: Counted; content: string; prompt: string }>();
  for (const { events } of transcripts) {
    let prompt = '';
    for (const [at, event] of events.entries()) {
      if (event.type === 'prompt') prompt = shortHash(event.text);
      if ((event.type === 'call' || event.type === 'request') && !found.has(event))
        found.set(event, { event, content: shortHash(contentOf(event, events, at)), prompt });
    }
  }
  const keys = new Map<Counted, EventKey>();
  const occurrences = new Map<string, number>();
  for (const same of groupBy(found.values(), ({ event }) => event.type + event.id).values()) {
    const { id = '' } = same[0]!.event;
    // A local server may give every call the same random id.
    const local = same.length > 1 || COUNTER_ID.test(id) || localId?.test(id) === true;
    for (const { event, content, prompt } of same) {
      const before = occurrences.get(prompt + content) ?? 0;
      occurrences.set(prompt + content, before + 1);
      keys.set(event, { key: local ? `${prompt}${content}${before}` : content, local });
    }
  }
  return keys;
}

/** If the calls of one reply share an id, their outputs follow in the same order. Each pair gets its own id. */
export function separateParallelIds({ events }: Transcript): void {
  const waiting = new Map<string, CallEvent[]>();
  for (const [at, event] of events.entries()) {
    const startsReply =
      event.type === 'call' ? events[at - 1]?.type === 'output' : event.type === 'request';
    if (startsReply || event.type === 'prompt') waiting.clear();
    if (event.type === 'output') event.id = waiting.get(event.id)?.shift()?.id ?? event.id;
    if (event.type !== 'call') continue;
    const same = waiting.get(event.id) ?? [];
    waiting.set(event.id, same);
    if (same.length > 0) event.id = `${event.id}#${at}`;
    same.push(event);
  }
}

function contentOf(event: Counted, events: readonly TranscriptEvent[], at: number): string {
  if (event.type === 'call') return JSON.stringify([event.id, event.tool, event.args]);
  // A copy of a reply may be cut short, so its id goes with the prompt's size and not the output's.
  if (event.id !== undefined) return `${event.id} ${event.usage && promptTokens(event.usage)}`;
  const reply: unknown[] = [];
  while (/^(?:message|call)$/.test(events[++at]?.type ?? ''))
    reply.push({ ...events[at], time: undefined });
  return JSON.stringify([event.usage, reply]);
}

/** Ids are published even when the data is not, so they must not reveal a session or a task. */
export function shortHash(text: string): string {
  return sha256(text).slice(0, 16);
}
