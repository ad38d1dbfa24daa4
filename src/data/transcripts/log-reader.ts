import type { Json } from '../../core/support/json.js';
import type { CallEvent, TranscriptEvent } from '../../core/transcript/transcript.js';

/** What one agent saw, on one branch of a session. */
export interface Transcript {
  events: TranscriptEvent[];
  /** Transcripts that share one of these, such as a session id or a task, are one group. */
  relatedBy: string[];
  /** True for a sub-agent that is recorded inside its parent's file. */
  nested?: boolean;
  /** Matches further call ids that are unique only within this transcript. */
  localId?: RegExp;
  /** The ids of the group and of each call's row, where they are not the default hashes. */
  names?: { group: string; rows: Map<CallEvent, string> };
  /** A reason for each part of the log that cannot become a row. */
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
  read(records: AsyncIterable<LogRecord>, file: string): Promise<Transcript[]>;
}

/** Builds `read` for a format in which each record is a whole run. */
export function eachRecord(
  read: (record: LogRecord, file: string) => Transcript[],
): LogReader['read'] {
  return async (records, file) => {
    const transcripts: Transcript[] = [];
    for await (const record of records) transcripts.push(...read(record, file));
    return transcripts;
  };
}

/** Attempts at one benchmark task see the same files, so they must stay in one group. */
export function sameTask(events: readonly TranscriptEvent[]): string[] {
  const request = events.find((event) => event.type === 'prompt');
  return request ? [`task:${request.text}`] : [];
}

/** The latest request, if there is one. Readers repeat it after a compaction that summarised it. */
export function lastRequest(events: readonly TranscriptEvent[]): TranscriptEvent[] {
  return events.filter((event) => event.type === 'prompt').slice(-1);
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Parses arguments that are stored as a JSON string. A model can write invalid JSON there. */
export function parsedOrText(value: unknown): Json {
  if (typeof value !== 'string') return (value ?? {}) as Json;
  try {
    return JSON.parse(value) as Json;
  } catch {
    return value;
  }
}
