import { piEvents } from '../../core/transcript/pi-messages.js';
import type { TranscriptEvent } from '../../core/transcript/transcript.js';
import {
  millisecondsOf,
  recordAt,
  stringOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';

interface Entry {
  record: LogRecord;
  /** The entry's line among the records, by which version 1 refers to it. */
  index: number;
  parent?: Entry;
  events: TranscriptEvent[];
}

/** pi's session files. Each branch of the session's tree is a transcript. */
export const pi: LogReader = {
  format: 'pi',
  recognises: (record) =>
    (record.type === 'session' &&
      typeof record.id === 'string' &&
      typeof record.cwd === 'string') ||
    // Other harnesses have `message` entries too, so a file with a torn header needs this role.
    (record.type === 'message' && recordAt(record, 'message').role === 'toolResult'),

  async *read(records) {
    const sessionIds: unknown[] = [];
    const byId = new Map<unknown, Entry>();
    const leaves = new Set<Entry>();
    let previous: Entry | undefined;
    let index = -1;
    for await (const record of records) {
      index++;
      if (record.type === 'session') {
        sessionIds.push(record.id, parentId(record));
        continue;
      }
      // Version 1 has no ids. In later versions, a parent is missing if its line was torn.
      const parent = record.parentId === null ? undefined : (byId.get(record.parentId) ?? previous);
      previous = { record, index, parent, events: piEvents([messageOf(record)]) };
      if (record.id !== undefined) byId.set(record.id, previous);
      if (parent) leaves.delete(parent);
      leaves.add(previous);
    }
    const transcripts = [...leaves].map((leaf) => ({
      events: branchEvents(leaf),
      abandoned: leaf !== previous,
    }));
    yield { transcripts, sessionIds };
  },
};

/** A fork names its parent's file, which is called `<time>_<session id>.jsonl`. */
function parentId({ parentSession, branchedFrom }: LogRecord): string | undefined {
  return /_([^_/\\]+)\.jsonl$/.exec(stringOf(parentSession ?? branchedFrom) ?? '')?.[1];
}

/** The message that pi puts in the context for an entry. */
function messageOf(record: LogRecord): unknown {
  const { type, summary, content } = record;
  if (type === 'compaction') return { role: 'compactionSummary', summary };
  if (type === 'branch_summary') return { role: 'branchSummary', summary };
  if (type === 'custom_message') return { role: 'custom', content };
  if (type !== 'message') return undefined;
  return { timestamp: millisecondsOf(record.timestamp), ...recordAt(record, 'message') };
}

function branchEvents(leaf: Entry): TranscriptEvent[] {
  const path: Entry[] = [];
  for (let entry: Entry | undefined = leaf; entry; entry = entry.parent) path.push(entry);
  path.reverse();
  return path.flatMap(({ record, events }, at): TranscriptEvent[] => {
    if (record.type === 'context_edit') {
      const target = path.find((entry) => entry.record.id === record.targetId)?.events ?? [];
      return [
        { type: 'cleared', ids: target.flatMap((one) => (one.type === 'output' ? one.id : [])) },
      ];
    }
    if (record.type !== 'compaction') return events;
    const firstKept = path.findIndex(
      (entry) =>
        entry.index === record.firstKeptEntryIndex ||
        (entry.record.id !== undefined && entry.record.id === record.firstKeptEntryId),
    );
    const kept = firstKept < 0 ? [] : path.slice(firstKept, at).flatMap((entry) => entry.events);
    return [...events, ...kept.filter(({ type }) => type !== 'compaction' && type !== 'request')];
  });
}
