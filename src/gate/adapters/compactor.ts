import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { GatePoint } from '../../core/policy.js';
import { planEdits, scheduleSchema, type Schedule } from '../../core/pruning/schedule.js';
import { largeArguments, timelinesOf, type TimelineOptions } from '../../core/pruning/timeline.js';
import { codeOf, InputError } from '../../core/support/errors.js';
import { cachePath } from '../../core/support/files.js';
import { sha256 } from '../../core/support/hash.js';
import { compactionRows, type CompactionRow } from '../../core/transcript/compaction-rows.js';
import { neededLater, type LaterUse } from '../../core/transcript/needed-later.js';
import type { CallEvent, OutputEvent } from '../../core/transcript/transcript.js';
import { requirePoint, type LoadedGate } from '../gate.js';
import { decisionMemory, type History } from './history.js';
import { faultReporter, LiveGate, type LiveGateOptions } from './live-gate.js';

/** Without a gate, every old output is pruned. The schedule's default is the gate's own. */
export interface CompactionOptions
  extends Partial<LiveGateOptions>, Partial<Schedule>, TimelineOptions {
  /** A folder that the agent can read, in which pruned texts are kept until `close`. */
  saveTo?: string;
}

const optionsSchema = z.object({
  ...scheduleSchema.shape,
  protect: z.array(z.string().min(1)).default([]),
  cacheMs: z.number().min(0).optional(),
});

/** What was pruned from one event. */
export interface Pruning {
  /** The stub for each of its texts. */
  stubs: Map<string, string>;
  /** The index among the events of the first request that was sent with them. */
  since: number;
}

interface Decided {
  id: string;
  prunes: Promise<boolean>;
  /** In shadow mode, the row whose outcome has not been logged yet. */
  watched?: { row: CompactionRow; use?: LaterUse };
}

export const STUB_START = '[Pruned to save context: ';

/** Returns the point of a gate that can judge the outputs of a live or logged conversation. */
export function requireCompaction(gate: LoadedGate): GatePoint {
  const point = requirePoint(gate, 'compaction');
  if (point.size === undefined || point.unit === 'characters') return point;
  throw new InputError({
    message: 'outputs are measured in characters here, but this gate was evaluated on tokens',
    hint: 'Evaluate it on rows from `prereg harvest trace`.',
  });
}

/** Runs `planEdits` on a live conversation. A gate decides each output once, and that stands. */
export class Compactor {
  readonly report: (fault: unknown) => void;
  private readonly options: CompactionOptions;
  private readonly live: LiveGate | undefined;
  private readonly settings: z.infer<typeof optionsSchema>;
  private readonly decided = decisionMemory<Decided>();
  private readonly saved = new Set<string>();

  constructor(options: CompactionOptions) {
    const { gate, log, shadow } = options;
    if (gate === undefined && (log !== undefined || shadow))
      throw new InputError('`shadow` and `log` need a `gate`; try a rule with `prereg replay`');
    this.options = options;
    this.live = gate === undefined ? undefined : new LiveGate({ ...options, gate }, 'compaction');
    this.report = this.live?.report ?? faultReporter('compaction', options.notify);
    const stored = this.live && requireCompaction(this.live.gate).schedule;
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const { data, error } = optionsSchema.safeParse({ ...stored, ...Object.fromEntries(given) });
    if (error) throw new InputError(`compaction: ${z.prettifyError(error)}`);
    this.settings = data;
  }

  /** Takes the history with nothing pruned, and returns what is pruned by the index of its event. */
  async prunings(history: History): Promise<Map<number, Pruning>> {
    const { events, keys, cacheMs } = history;
    const chosen = this.live && (await this.chosenOutputs(this.live, history));
    const timeline = timelinesOf(events, { ...this.settings, cacheMs }).at(-1)!;
    const prunings = new Map<number, Pruning>();
    const edits = planEdits(timeline, this.settings, chosen && (({ at }) => chosen.has(at)));
    for (const { part, step } of edits) {
      const { at } = timeline.parts[part]!;
      const event = events[at] as CallEvent | OutputEvent;
      const texts = event.type === 'call' ? largeArguments(event) : [event.text];
      const stubs = new Map(
        texts.map((text, which) => {
          const file = this.save(sha256(`${keys[at]} ${which}`).slice(0, 16), text);
          const rest =
            event.type === 'call'
              ? `The call was made with the whole text, which is in the file ${file}`
              : `To get them back, read the file ${file}`;
          return [text, `${STUB_START}${text.length} characters. ${rest} ]`];
        }),
      );
      prunings.set(at, { stubs, since: timeline.steps[step]!.at });
    }
    return prunings;
  }

  /** Logs the outcomes that were still open, as a harvest does at the end of a transcript. */
  async close(): Promise<void> {
    this.decided.rforEach((decided) => this.logOutcome(decided));
    for (const file of this.saved) rmSync(file, { force: true });
    await this.live?.close();
  }

  /** The indices of the outputs that take the gate's shortcut. */
  private async chosenOutputs(
    live: LiveGate,
    { events, keys, group }: History,
  ): Promise<Set<number>> {
    const current = new Map<number, Decided>();
    const isDecided = (_id: string, at: number): boolean => {
      const decided = this.decided.get(keys[at]!);
      if (decided) current.set(at, decided);
      return decided !== undefined;
    };
    for (const row of compactionRows(events, this.settings, isDecided)) {
      const key = keys[row.outputAt]!;
      const id = `${row.id}@${key}`;
      const prunes = live.takesShortcut({ id, state: row.state, size: row.size, group });
      // An agent cannot use an output that was pruned, so only shadow mode can see what was needed.
      const decided = { id, prunes, ...(live.isShadow && live.log && { watched: { row } }) };
      this.decided.set(key, decided);
      current.set(row.outputAt, decided);
    }
    const chosen = new Set<number>();
    for (const [at, decided] of current) {
      if (await decided.prunes) chosen.add(at);
      if (!decided.watched) continue;
      decided.watched.use = neededLater(events, decided.watched.row);
      if (decided.watched.use.final) this.logOutcome(decided);
    }
    return chosen;
  }

  /** If the file cannot be written, the text is still pruned, so that the prompt stays the same. */
  private save(name: string, text: string): string {
    const folder = resolve(this.options.saveTo ?? cachePath('pruned'));
    const file = join(folder, `${name}.txt`);
    try {
      if (!existsSync(file)) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(file, text, { mode: 0o600 });
      }
      this.saved.add(file);
    } catch (error) {
      this.report(`cannot save pruned texts in ${folder}: ${codeOf(error)}`);
      // A part of the text would mislead the agent.
      if (existsSync(file)) rmSync(file);
    }
    return file;
  }

  private logOutcome(decided: Decided): void {
    const use = decided.watched?.use;
    decided.watched = undefined;
    if (!use || use.laterCalls === 0) return;
    const { gate, point, log } = this.live!;
    const label = gate.question.options.find((one) => point.shortcut.includes(one) !== use.needed);
    log?.writeOutcome(decided.id, use.needed ? 'needed' : 'unneeded', label);
  }
}
