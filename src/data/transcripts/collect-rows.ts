import type { Progress } from '../../core/support/progress.js';
import type { CallEvent } from '../../core/transcript/transcript.js';
import { shortHash } from './event-keys.js';
import { timeOf, type Transcript } from './log-reader.js';
import { readSessions, type Session, type Sessions } from './read-sessions.js';

/** A row about one tool call. */
export interface CallRow<Row> {
  call: CallEvent;
  row: Row;
  /** If several transcripts hold the call, the row with the most evidence for its label is kept. */
  evidence: number;
}

/** Why a call gave no row. It is counted once, and only if no fork gives a row for it. */
export interface SkippedCall {
  call?: CallEvent;
  reason: string;
}

export interface RowSource {
  session: Session;
  /** The id of a call's row, whether or not the call gives one. */
  idOf(call: CallEvent): string;
}

export interface Collected<Row> extends Pick<Sessions, 'read' | 'skipped' | 'unread'> {
  rows: (Row & { id: string; group: string; created_at?: string })[];
}

/**
 * Reads logs one session at a time, and keeps only the rows. A call that forks or resumed files
 * repeat gives one row, which has the group and the time of its session.
 */
export async function collectRows<Row>(
  paths: readonly string[],
  rowsOf: (transcript: Transcript, source: RowSource) => (CallRow<Row> | SkippedCall)[],
  progress?: Progress,
): Promise<Collected<Row>> {
  const sessions = readSessions(paths, progress);
  const rows: Collected<Row>['rows'] = [];
  const taken = new Set<string>();
  for await (const session of sessions) {
    const ids = rowIds(session, taken);
    const idOf = (call: CallEvent): string => ids.get(session.callKeys.get(call)!.key)!;
    const best = new Map<string, CallRow<Row> & { abandoned: boolean }>();
    const reasons = new Map<string, string>();
    for (const transcript of session.transcripts) {
      const { abandoned = false } = transcript;
      for (const found of rowsOf(transcript, { session, idOf })) {
        if (!('reason' in found)) {
          const rival = best.get(idOf(found.call));
          // The branch that the user went on with comes before any that was abandoned.
          const wins =
            rival?.abandoned === abandoned ? found.evidence > rival.evidence : !abandoned;
          if (!rival || wins) best.set(idOf(found.call), { ...found, abandoned });
        } else if (found.call) reasons.set(idOf(found.call), found.reason);
        else sessions.skipped.add(found.reason);
      }
    }
    for (const [id, reason] of reasons) if (!best.has(id)) sessions.skipped.add(reason);
    const [group, created_at] = [session.group, timeOf(session.time)];
    // A copy does not keep the whole log in memory, as a slice of one of its strings would.
    for (const [id, { row }] of best) rows.push({ id, group, ...structuredClone(row), created_at });
  }
  return { rows, read: sessions.read, skipped: sessions.skipped, unread: sessions.unread };
}

/** A row is named after its call's id, unless that is a counter or another call has it too. */
function rowIds({ transcripts, callKeys }: Session, taken: Set<string>): Map<string, string> {
  const named = new Map(transcripts.flatMap(({ rowIds = [] }) => [...rowIds]));
  const ids = new Map<string, string>();
  for (const [call, { key, local }] of callKeys) {
    if (ids.has(key)) continue;
    const name = named.get(call) ?? (local ? key : shortHash(call.id));
    ids.set(key, taken.has(name) ? key : name);
    taken.add(name);
  }
  return ids;
}
