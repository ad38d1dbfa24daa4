import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { timelinesOf, type LiveRequest } from '../../core/pruning/timeline.js';
import type { TranscriptEvent } from '../../core/transcript/transcript.js';

/** What an adapter knows about the request that is about to be sent. */
export interface RequestFacts {
  session?: string;
  model?: string;
  /** How long an unused prompt cache lasts, where that is known. */
  cacheMs?: number;
}

/** One conversation. Its last event is the request that is about to be sent. */
export interface History extends RequestFacts {
  events: readonly TranscriptEvent[];
  /**
   * For each event, a hash of it and of all earlier events. Call ids can repeat between the
   * conversations that share an adapter, so decisions are remembered under these keys.
   */
  keys: readonly string[];
  /** The session's id, or else a hash of its first event. */
  group: string | undefined;
  /** The prompt cache has expired, or is another model's. */
  cold: boolean;
}

/** Remembers when each request was sent, because most frameworks' messages have no times. */
export class RequestClock {
  private readonly sent = decisionMemory<LiveRequest>();
  private latest: LiveRequest | undefined;

  /** With `coldIfUnknown`, the cache counts as cold if the last request's time is not known. */
  history(given: readonly TranscriptEvent[], facts: RequestFacts, coldIfUnknown = false): History {
    const { session, model, cacheMs } = facts;
    const now: LiveRequest = { type: 'request', time: Date.now(), model };
    const hash = createHash('sha256').update(session ?? '');
    const keys = [...given, now].map((event) =>
      hash
        .update(JSON.stringify(event.type === 'request' ? event.type : event))
        .copy()
        .digest('hex')
        .slice(0, 16),
    );
    const events = given.map((event, at) =>
      event.type === 'request' ? { ...event, ...this.sent.get(keys[at]!) } : event,
    );
    const attempt = this.sent.get(keys.at(-1)!);
    const earlier = [
      ...events.filter((event) => event.type === 'request'),
      ...(attempt ? [attempt] : []),
    ];
    const isUnknown = earlier.length > 0 && earlier.at(-1)!.time === undefined;
    const cold =
      attempt?.cold ||
      (isUnknown && coldIfUnknown) ||
      timelinesOf([...earlier, now], { cacheMs })[0]!.steps.at(-1)!.cold;
    now.cold = cold;
    return { ...facts, events: [...events, now], keys, group: session ?? keys[0], cold };
  }

  record({ events, keys }: History): void {
    this.latest = events.at(-1) as LiveRequest;
    this.sent.set(keys.at(-1)!, this.latest);
  }

  hasSeen(key: string): boolean {
    return this.sent.has(key);
  }

  /** The harness has used the latest request's cache again, to keep it warm. */
  touch(): void {
    if (this.latest) this.latest.time = Date.now();
  }
}

/** Remembers decisions, and forgets the least recently used so that a server's memory stays bounded. */
export function decisionMemory<T extends object>(): LRUCache<string, T> {
  return new LRUCache({ max: 20_000 });
}
