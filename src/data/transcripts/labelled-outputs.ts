import type { Masker } from '../../core/masking/masker.js';
import type { JsonObject } from '../../core/support/json.js';
import { compactionRows, type CompactionSchedule } from '../../core/transcript/compaction-rows.js';
import { neededLater } from '../../core/transcript/needed-later.js';
import type { CallEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import type { CallRow, SkippedCall } from './collect-rows.js';
import { NO_CALL, type Transcript } from './log-reader.js';

const NO_LATER_CALL = 'output: no call follows its compaction';
const NO_BATCH = 'output: in no batch';

export type LabelledOutput = {
  state: JsonObject;
  label: 'needed' | 'not_needed';
  output_chars: number;
};

/** The compaction rows of one transcript, each labelled by what the agent did afterwards. */
export function labelledOutputs(
  { events }: Transcript,
  schedule: CompactionSchedule,
  masker?: Masker,
): (CallRow<LabelledOutput> | SkippedCall)[] {
  const rows = compactionRows(events, schedule, undefined, masker);
  // An output that a harness's compaction kept comes up again. Its first decision is the row.
  const decided = new Set<TranscriptEvent>();
  const labelled = rows.flatMap((row): CallRow<LabelledOutput> | SkippedCall | [] => {
    if (decided.has(events[row.outputAt]!)) return [];
    decided.add(events[row.outputAt]!);
    const { needed, laterCalls } = neededLater(events, row);
    if (laterCalls === 0) return { call: row.call, reason: NO_LATER_CALL };
    return {
      call: row.call,
      row: {
        state: row.state,
        label: needed ? 'needed' : 'not_needed',
        output_chars: row.size,
      },
      evidence: events.length - row.decidedAt,
    };
  });
  return [...labelled, ...undecidedOutputs(events, decided)];
}

function undecidedOutputs(
  events: readonly TranscriptEvent[],
  decided: ReadonlySet<TranscriptEvent>,
): SkippedCall[] {
  const calls = new Map<string, CallEvent>();
  const unanswered = new Set<CallEvent>();
  const skipped = [...new Set(events)].flatMap((event): SkippedCall | [] => {
    if (event.type === 'call') unanswered.add(calls.set(event.id, event).get(event.id)!);
    if (event.type !== 'output') return [];
    const call = calls.get(event.id);
    if (!call) return { reason: NO_CALL };
    unanswered.delete(call);
    if (decided.has(event)) return [];
    return { call, reason: event.text.trim() === '' ? 'output: no text' : NO_BATCH };
  });
  return [...[...unanswered].map((call) => ({ call, reason: 'call: no output' })), ...skipped];
}
