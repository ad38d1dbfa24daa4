import { Masker, truncate } from '../masking/masker.js';
import { decidedOutputs, DEFAULT_SCHEDULE, type Schedule } from '../pruning/schedule.js';
import type { JsonObject } from '../support/json.js';
import { ContextHistory } from './context-history.js';
import type { CallEvent, TranscriptEvent } from './transcript.js';

/** A live gate must use the batches of its training rows. */
export type CompactionSchedule = Pick<Schedule, 'every' | 'keep'>;

const MAX_CHARS = { task: 600, argument: 500, output: 4500 };

/** One tool output, as it was when its batch was decided. */
export interface CompactionRow {
  /** The id of the tool call. */
  id: string;
  call: CallEvent;
  /** What a gate decides on. Its texts are masked. */
  state: JsonObject;
  /** The length of the whole output, in characters. */
  size: number;
  /** The index of the output among the events. */
  outputAt: number;
  /** The index of the last event that the state depends on. */
  decidedAt: number;
  /** The identifiers that only this output held, from which the label is derived. Not masked. */
  unique: ReadonlySet<string>;
}

/**
 * Describes each tool output once, at the batch in which it could be pruned. Harvesting and live
 * gates both call this function, so a gate sees the same states in training and in use. The rows
 * of a transcript's beginning never change as the transcript grows.
 *
 * `skip` leaves out rows that the caller has already decided, and `masker` counts what was masked.
 */
export function compactionRows(
  events: readonly TranscriptEvent[],
  schedule: CompactionSchedule = DEFAULT_SCHEDULE,
  skip: (id: string, outputAt: number) => boolean = () => false,
  masker = new Masker(),
): CompactionRow[] {
  const rows: CompactionRow[] = [];
  let history = new ContextHistory();
  let decided = 0;
  for (const [at, event] of events.entries()) {
    if (event.type === 'compaction') {
      [history, decided] = [new ContextHistory(event.summary), 0];
      continue;
    }
    const isOutput = history.add(event, at);
    const count = history.outputs.length;
    if (!isOutput) continue;
    const from = decided;
    decided = decidedOutputs(count, schedule);
    const batch = history.outputs
      .slice(from, decided)
      .filter((held) => !held.cleared && held.output.text.trim() !== '')
      .filter((held) => !skip(held.output.id, held.at));
    if (batch.length === 0) continue;
    const task = truncate(masker.text(history.task()), MAX_CHARS.task);
    for (const held of batch) {
      rows.push({
        id: held.output.id,
        call: held.call,
        state: {
          task,
          tool: masker.text(held.call.tool),
          args: masker.json(held.call.args, MAX_CHARS.argument),
          steps_ago: count - held.position,
          output: truncate(masker.text(held.output.text), MAX_CHARS.output),
          history: history.features(held),
        },
        size: held.output.text.length,
        outputAt: held.at,
        decidedAt: at,
        unique: new Set(held.unique),
      });
    }
  }
  return rows;
}
