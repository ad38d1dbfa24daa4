import { isoTime } from '../../core/support/iso-time.js';
import { isRecord, type Json } from '../../core/support/json.js';
import type { CallEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import { nestsTooDeep } from './json-lines.js';

/** What one agent saw, on one branch of a session. Branches share the objects of common events. */
export interface Transcript {
  events: TranscriptEvent[];
  subAgent?: boolean;
  /** True for a sub-agent that is recorded inside its parent's file. */
  nested?: boolean;
  /** True if the user went back and continued from an earlier point. */
  abandoned?: boolean;
  /** The id of each call's row, where it is not the default hash. */
  rowIds?: Map<CallEvent, string>;
}

/** What one file holds of one session. */
export interface SessionLog {
  transcripts: Transcript[];
  /** The ids of the session, and of those that it was forked from or started by. */
  sessionIds?: unknown[];
  /** Attempts at one benchmark task see the same files, so they must stay in one group. */
  task?: string;
  /** The id of the group, where it is not the default hash. */
  group?: string;
  /** Matches further call ids that are unique only within this log. */
  localId?: RegExp;
  /** A reason for each part of the log that was not read. */
  skipped?: string[];
}

/** An output that belongs to no call in the log. */
export const NO_CALL = 'output: of no tool call';

export type LogRecord = Record<string, unknown>;

/** Reads one harness's logs. A record is a line of a JSONL file, or a whole JSON file. */
export interface LogReader {
  format: string;
  recognises(record: LogRecord): boolean;
  /** Records of an unknown type are ignored, because harnesses add new ones in every release. */
  read(records: AsyncIterable<LogRecord>, file: string): AsyncIterable<SessionLog>;
  /** True if the calls that are read do not have the ids of the calls in the file. */
  renamesCalls?: boolean;
}

/** Builds `read` for a format in which each record is a whole run. */
export function eachRecord(
  read: (record: LogRecord, file: string) => SessionLog,
): LogReader['read'] {
  return async function* (records, file) {
    for await (const record of records) yield read(record, file);
  };
}

export function firstPrompt(events: readonly TranscriptEvent[]): string | undefined {
  return events.find((event) => event.type === 'prompt')?.text;
}

/** The events of a compaction. If it kept no prompt, the agent goes on with the latest one. */
export function compacted(
  before: readonly TranscriptEvent[],
  kept: readonly TranscriptEvent[] = [],
  summary?: string,
): TranscriptEvent[] {
  const prompt =
    firstPrompt(kept) === undefined && before.findLast(({ type }) => type === 'prompt');
  const context = kept.filter(({ type }) => type !== 'request' && type !== 'compaction');
  return [{ type: 'compaction', summary }, ...(prompt ? [prompt] : []), ...context];
}

export function callOf(id: unknown, tool: unknown, args: unknown, time?: string): CallEvent {
  return { type: 'call', id: String(id), tool: String(tool), args: parsedOrText(args), time };
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The object under a path of keys, or an empty one. */
export function recordAt(value: unknown, ...keys: string[]): LogRecord {
  const found = keys.reduce((outer, key) => (isRecord(outer) ? outer[key] : undefined), value);
  return isRecord(found) ? found : {};
}

/** Converts ISO 8601 text, or milliseconds since 1970, to the time of an event. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value !== 'number') return isoTime(stringOf(value));
  return Number.isNaN(new Date(value).getTime()) ? undefined : new Date(value).toISOString();
}

export function millisecondsOf(value: unknown): number | undefined {
  const time = timeOf(value);
  return time === undefined ? undefined : Date.parse(time);
}

/** Parses arguments that are stored as a JSON string. A model can write invalid JSON there. */
export function parsedOrText(value: unknown): Json {
  if (typeof value !== 'string') return (value ?? {}) as Json;
  try {
    return nestsTooDeep(value) ? value : (JSON.parse(value) as Json);
  } catch {
    return value;
  }
}
