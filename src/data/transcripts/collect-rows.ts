import { InputError, type Problem } from '../../core/support/errors.js';
import { hashJson, sha256 } from '../../core/support/hash.js';
import { compareText } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { Tally } from '../../core/support/records.js';
import type { CallEvent } from '../../core/transcript/transcript.js';
import { readLogFile, type LogFile } from './log-file.js';
import type { Transcript } from './log-reader.js';

/** An id such as `call_3` is a counter, so the same id in another transcript is another call. */
const COUNTER_ID = /(?:^|[\W_]|call|tool)\d{1,6}$|^(?:|undefined|REDACTED)$/i;

/** A row about one tool call. */
export interface CallRow<Row> {
  call: CallEvent;
  row: Row;
  /** If several transcripts hold the call, the row with the most evidence for its label is kept. */
  evidence: number;
}

/** Why an output gave no row. It is counted once, and only if no fork gives a row for its call. */
export interface SkippedCall {
  call?: CallEvent;
  reason: string;
}

/** What was read. Each tool call is counted once, however many forks repeat it. */
export interface LogCounts {
  files: number;
  tool_calls: number;
  /** Calls of sub-agents that are recorded only inside their parent's file. Not in `tool_calls`. */
  nested_tool_calls: number;
  transcripts: number;
  formats: Record<string, number>;
}

export interface Collected<Row> {
  rows: (Row & { id: string; group: string })[];
  read: LogCounts;
  skipped: Tally;
  /** The files that could not be read, each with its reason. */
  unread: Problem[];
}

/**
 * Reads logs one file at a time, and keeps only the rows. A call that forks or resumed sessions
 * repeat gives one row. Transcripts that share a call, a session or a task become one group.
 */
export async function collectRows<Row>(
  files: readonly string[],
  rowsOf: (transcript: Transcript) => (CallRow<Row> | SkippedCall)[],
  progress?: Progress,
): Promise<Collected<Row>> {
  const [skipped, formats, groups] = [new Tally(), new Tally(), new Groups()];
  const calls = { top: new Set<string>(), nested: new Set<string>() };
  const rows = new Map<string, Omit<CallRow<Row>, 'call'> & { name?: string }>();
  const reasons = new Map<string, string>();
  const seen = new Set<string>();
  const unread: Problem[] = [];

  for (const [done, file] of files.entries()) {
    progress?.({ task: 'reading logs', done, total: files.length });
    let log: LogFile;
    try {
      log = await readLogFile(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unread.push(...error.problems);
      skipped.add('file: not a readable log');
      continue;
    }
    formats.add(log.format);
    skipped.add('line: not valid JSON', log.brokenLines);
    // The branches of one file share their event objects, and a call gets its key only once.
    const keys = new Map<CallEvent, string>();
    for (const transcript of log.transcripts) {
      const { events, relatedBy, nested, localId, names } = transcript;
      const digest = hashJson(events);
      const own = events.flatMap((event, at) => {
        if (event.type !== 'call') return [];
        const isLocal = COUNTER_ID.test(event.id) || localId?.test(event.id);
        if (!keys.has(event)) keys.set(event, shortHash(isLocal ? `${digest}:${at}` : event.id));
        return keys.get(event)!;
      });
      for (const key of own) calls[nested ? 'nested' : 'top'].add(key);
      groups.join([...own, ...relatedBy.map(shortHash)], names?.group);
      if (seen.has(digest)) {
        skipped.add('trajectory: a copy of another');
        continue;
      }
      seen.add(digest);
      for (const reason of transcript.skipped ?? []) skipped.add(reason);
      for (const found of rowsOf(transcript)) {
        if ('reason' in found) {
          if (found.call) reasons.set(keys.get(found.call)!, found.reason);
          else skipped.add(found.reason);
          continue;
        }
        const { call, row, evidence } = found;
        const key = keys.get(call)!;
        // A copy does not keep the whole log in memory, as a slice of one of its strings would.
        if (evidence > (rows.get(key)?.evidence ?? -Infinity))
          rows.set(key, { row: structuredClone(row), evidence, name: names?.rows.get(call) });
      }
    }
  }

  for (const [key, reason] of reasons) if (!rows.has(key)) skipped.add(reason);
  return {
    rows: [...rows].map(([key, { row, name }]) => ({
      id: name ?? key,
      group: groups.nameOf(key),
      ...row,
    })),
    read: {
      files: Object.values(formats.toRecord()).reduce((sum, count) => sum + count, 0),
      tool_calls: calls.top.size,
      nested_tool_calls: [...calls.nested].filter((key) => !calls.top.has(key)).length,
      transcripts: seen.size,
      formats: formats.toRecord(),
    },
    skipped,
    unread,
  };
}

/** Ids are published even when the data is not, so they must not reveal a session or a task. */
function shortHash(text: string): string {
  return sha256(text).slice(0, 16);
}

/**
 * Disjoint sets of keys. Whatever the order of the files, a set has the smallest name that it was
 * given, or else the hash of its smallest key.
 */
class Groups {
  private readonly parents = new Map<string, string>();
  private readonly names = new Map<string, string>();

  nameOf(key: string): string {
    const root = this.find(key);
    return this.names.get(root) ?? shortHash(root).slice(0, 12);
  }

  private find(key: string): string {
    let root = key;
    while (this.parents.has(root)) root = this.parents.get(root)!;
    if (root !== key) this.parents.set(key, root);
    return root;
  }

  join(keys: readonly string[], name?: string): void {
    const roots = [...new Set(keys.map((key) => this.find(key)))].sort(compareText);
    for (const root of roots.slice(1)) this.parents.set(root, roots[0]!);
    const given = [name, ...roots.map((root) => this.names.get(root))];
    const [smallest] = given.filter((one) => one !== undefined).sort(compareText);
    if (smallest !== undefined && roots.length > 0) this.names.set(roots[0]!, smallest);
  }
}
