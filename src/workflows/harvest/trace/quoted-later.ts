import type { Json } from '../../../core/support/json.js';
import type { CompactionRow } from '../../../core/transcript/compaction-rows.js';
import type { LaterUse } from '../../../core/transcript/needed-later.js';
import type { OutputEvent, TranscriptEvent } from '../../../core/transcript/transcript.js';

/** Shorter lines, such as `return result`, recur by chance. */
export const SHORTEST_QUOTE = 20;

/** What viewers and grep put before a line: `  12\t`, `12→`, `12: ` or `src/a.py:12:`. */
const LINE_NUMBER = /^\s*(?:[^\s:]+:)?\d+[\t→:|]/;

/** The quotes of each call and request are found once, and compared with many outputs. */
const found = new WeakMap<TranscriptEvent, Set<string>>();

/** Whether a call after the decision quotes a line that is not from a request or the output's own call. */
export function quotedLater(events: readonly TranscriptEvent[], row: CompactionRow): LaterUse {
  const known = [
    row.call,
    ...batchedCalls(events, row),
    ...events.slice(0, row.decidedAt).filter((_, at) => isUserTurn(events, at)),
  ];
  const lines = shownLines((events[row.outputAt] as OutputEvent).text).filter(
    (line) => !known.some((event) => quotesOf(event).has(line)),
  );
  const later = events.slice(row.decidedAt + 1);
  const end = later.findIndex(({ type }) => type === 'compaction');
  const calls = later.slice(0, end < 0 ? undefined : end).filter(({ type }) => type === 'call');
  const needed = calls.map(quotesOf).some((quotes) => lines.some((line) => quotes.has(line)));
  return { needed, laterCalls: calls.length, final: needed || end >= 0 };
}

/** A request, or the whole turn around it, which follows it as a message. */
function isUserTurn(events: readonly TranscriptEvent[], at: number): boolean {
  const [before, event] = [events[at - 1], events[at]!];
  const surrounds =
    event.type === 'message' && before?.type === 'request' && event.text.includes(before.text);
  return surrounds || event.type === 'request';
}

/** The calls that share one output, as a batch of commands shares a terminal's screen. */
function batchedCalls(events: readonly TranscriptEvent[], row: CompactionRow): TranscriptEvent[] {
  if (events[row.outputAt + 1]?.type === 'output') return [];
  let first = row.outputAt;
  while (events[first - 1]?.type === 'call') first--;
  return events.slice(first, row.outputAt);
}

function quotesOf(event: TranscriptEvent): Set<string> {
  const value = event.type === 'call' ? event.args : 'text' in event ? event.text : '';
  if (!found.has(event)) found.set(event, new Set(quotesIn(value)));
  return found.get(event)!;
}

/** The lines of an output that are long enough to be recognised later. */
function shownLines(output: string): string[] {
  return output
    .split('\n')
    .map((line) => line.replace(LINE_NUMBER, '').trim())
    .filter(isQuotable);
}

/** What a value could be quoting: its lines, with and without a diff's sign, and its long words. */
function quotesIn(value: Json): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(quotesIn);
  if (typeof value !== 'string') return [];
  return value
    .split('\n')
    .flatMap((line) => [line, line.replace(/^[+-]/, ''), ...line.split(/[\s"']+/)])
    .map((text) => text.trim())
    .filter(isQuotable);
}

function isQuotable(text: string): boolean {
  return text.length >= SHORTEST_QUOTE && /\p{L}/u.test(text);
}
