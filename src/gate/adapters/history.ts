import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { TranscriptEvent } from '../../core/transcript/transcript.js';

/** One conversation, as a harness is about to send it. */
export interface History {
  events: readonly TranscriptEvent[];
  /**
   * For each event, a hash of it and of all earlier events. Call ids can repeat between the
   * conversations that share an adapter, so decisions are remembered under these keys.
   */
  keys: readonly string[];
  /** The session's id, or else a hash of its first event. */
  group: string | undefined;
}

export function historyOf(events: readonly TranscriptEvent[], session?: string): History {
  const hash = createHash('sha256').update(session ?? '');
  const keys = events.map((event) =>
    hash.update(JSON.stringify(event)).copy().digest('hex').slice(0, 16),
  );
  return { events, keys, group: session ?? keys[0] };
}

/** Remembers decisions, and forgets the least recently used so that a server's memory stays bounded. */
export function decisionMemory<T extends object>(): LRUCache<string, T> {
  return new LRUCache({ max: 20_000 });
}
