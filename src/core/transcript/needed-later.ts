import type { CompactionRow } from './compaction-rows.js';
import { countShared, identifiersIn } from './context-history.js';
import type { CallEvent, OutputEvent, TranscriptEvent } from './transcript.js';

/** How many calls after a decision can make an output count as needed. */
export const LOOK_AHEAD_CALLS = 30;

export interface LaterUse {
  needed: boolean;
  /** How many calls after the decision were looked at. With none, there is no evidence. */
  laterCalls: number;
  /** False while further events could still make the output needed. */
  final: boolean;
}

/** Each event is compared with dozens of rows, so its identifiers are found only once. */
const found = new WeakMap<CallEvent | OutputEvent, Set<string>>();

/**
 * The proxy label of a compaction row. An output is needed if one of the next 30 calls uses an
 * identifier that only this output could have supplied: no message or call had shown it before the
 * decision, and no later output has shown it before the call.
 */
export function neededLater(events: readonly TranscriptEvent[], row: CompactionRow): LaterUse {
  const unique = new Set(row.unique);
  let laterCalls = 0;
  for (let at = row.decidedAt + 1; at < events.length; at++) {
    const event = events[at]!;
    // Once the harness has removed the output, nothing that follows can have come from it.
    if (event.type === 'compaction' || (event.type === 'cleared' && event.ids.includes(row.id)))
      return { needed: false, laterCalls, final: true };
    if (event.type === 'output') {
      const shown = identifiersOf(event);
      for (const word of unique) if (shown.has(word)) unique.delete(word);
    } else if (event.type === 'call') {
      const needed = countShared(unique, identifiersOf(event)) > 0;
      if (++laterCalls === LOOK_AHEAD_CALLS || needed) return { needed, laterCalls, final: true };
    }
  }
  return { needed: false, laterCalls, final: false };
}

function identifiersOf(event: CallEvent | OutputEvent): Set<string> {
  if (!found.has(event))
    found.set(event, identifiersIn(event.type === 'call' ? event.args : event.text));
  return found.get(event)!;
}
