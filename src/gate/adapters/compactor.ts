import { truncate } from '../../core/masking/masker.js';
import { InputError } from '../../core/support/errors.js';
import {
  compactionRows,
  DEFAULT_SCHEDULE,
  type CompactionRow,
  type CompactionSchedule,
} from '../../core/transcript/compaction-rows.js';
import { neededLater, type LaterUse } from '../../core/transcript/needed-later.js';
import { decisionMemory, type History } from './history.js';
import { LiveGate, type LiveGateOptions } from './live-gate.js';

const MAX_ARGUMENT_CHARS = 200;

/** `every` and `keep` must be those of the harvest that the gate was trained on. */
export interface CompactionOptions extends LiveGateOptions, Partial<CompactionSchedule> {}

interface Decided {
  id: string;
  /** What replaces the output, or undefined if it is kept. */
  stub: Promise<string | undefined>;
  /** In shadow mode, the row whose outcome has not been logged yet. */
  watched?: { row: CompactionRow; use?: LaterUse };
}

/**
 * Decides which tool outputs to prune. Each output is decided once, in a batch, and that decision
 * stands. So the start of the prompt changes only at a batch, and a prompt cache survives between.
 */
export class Compactor {
  private readonly live: LiveGate;
  private readonly schedule: CompactionSchedule;
  private readonly watches: boolean;
  private readonly decided = decisionMemory<Decided>();

  constructor(options: CompactionOptions) {
    const { every = DEFAULT_SCHEDULE.every, keep = DEFAULT_SCHEDULE.keep } = options;
    if (!Number.isInteger(every) || every < 1 || !Number.isInteger(keep) || keep < 0)
      throw new InputError('`every` must be a whole number from 1, and `keep` one from 0');
    this.schedule = { every, keep };
    this.live = new LiveGate(options, 'compaction');
    const { size, unit } = this.live.point;
    if (size !== undefined && unit !== 'characters') {
      throw new InputError({
        message:
          'the adapters measure outputs in characters, but this gate was evaluated on tokens',
        hint: 'Evaluate it on rows from `prereg harvest trace`.',
      });
    }
    // An agent cannot use an output that was pruned, so only shadow mode can see what was needed.
    this.watches = options.shadow === true && options.log !== undefined;
  }

  /** Takes the history with no output pruned, and returns the stubs by the index of the output's event. */
  async stubs({ events, keys, group }: History): Promise<Map<number, string>> {
    const current = new Map<number, Decided>();
    const isDecided = (_id: string, at: number): boolean => {
      const decided = this.decided.get(keys[at]!);
      if (decided) current.set(at, decided);
      return decided !== undefined;
    };
    for (const row of compactionRows(events, this.schedule, isDecided)) {
      const key = keys[row.outputAt]!;
      const decided = this.decide(row, key, group);
      this.decided.set(key, decided);
      current.set(row.outputAt, decided);
    }
    const stubs = new Map<number, string>();
    for (const [at, decided] of current) {
      const stub = await decided.stub;
      if (stub !== undefined) stubs.set(at, stub);
      if (!decided.watched) continue;
      decided.watched.use = neededLater(events, decided.watched.row);
      if (decided.watched.use.final) this.logOutcome(decided);
    }
    return stubs;
  }

  report(fault: unknown): void {
    this.live.report(fault);
  }

  /** Logs the outcomes that were still open, as a harvest does at the end of a transcript. */
  async close(): Promise<void> {
    this.decided.rforEach((decided) => this.logOutcome(decided));
    await this.live.close();
  }

  private decide(row: CompactionRow, key: string, group: string | undefined): Decided {
    const id = `${row.id}@${key}`;
    const stub = stubFor(row);
    const pruning = this.live.takesShortcut({ id, state: row.state, size: row.size, group });
    return {
      id,
      stub: pruning.then((prunes) => (prunes && stub.length < row.size ? stub : undefined)),
      ...(this.watches && { watched: { row } }),
    };
  }

  private logOutcome(decided: Decided): void {
    const use = decided.watched?.use;
    decided.watched = undefined;
    if (!use || use.laterCalls === 0) return;
    const { gate, point, log } = this.live;
    const label = gate.question.options.find((one) => point.shortcut.includes(one) !== use.needed);
    log?.writeOutcome(decided.id, use.needed ? 'needed' : 'unneeded', label);
  }
}

function stubFor({ call, size }: CompactionRow): string {
  const args = JSON.stringify(call.args);
  const shown = args.length <= MAX_ARGUMENT_CHARS ? args : `${truncate(args, MAX_ARGUMENT_CHARS)}…`;
  return `[Pruned to save context: ${size} characters. To get this output again, call ${call.tool} with ${shown}, if that is safe to repeat.]`;
}
