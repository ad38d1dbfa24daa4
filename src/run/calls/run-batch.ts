import { callPolicy } from '../../candidates/calling/call-policy.js';
import type { Pause } from '../../candidates/calling/fault-tracker.js';
import { attempt } from '../../candidates/calling/make-call.js';
import { Bell } from '../../candidates/calling/pause.js';
import { kindOf } from '../../candidates/kinds.js';
import type { Candidate } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy } from '../../core/support/records.js';
import { listSome } from '../../core/support/suggest.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { MANY_ROWS } from '../open-run.js';
import type { PlannedCall } from '../plan-calls.js';
import type { Load } from '../record.js';
import { isInterleaved } from '../rounds.js';
import { Lane, type Shared, type Work } from './lane.js';
import { LoadMeter } from './load-meter.js';
import type { Schedule } from './pending-work.js';

/** A cold CPU cache adds too little to a slower call to be worth another warm-up. */
const SLOWEST_REWARMED_MS = 50;

export interface BatchContext extends Omit<Shared, 'schedule' | 'onDone'> {
  progress: Progress;
  /** States to warm up on. */
  trial: readonly State[];
  /** Measures the machine's load even if the calls end too soon for it, which takes 100 ms. */
  needsLoad?: boolean;
}

/**
 * Makes the calls of candidates that are loaded together. Local ones take turns, and `onLoad` gets
 * the machine's load as it is measured. Remote ones run side by side. Returns the pauses by name.
 */
export async function runBatch(
  batch: ReadonlyMap<Work, Candidate>,
  context: BatchContext,
  onLoad: (load: Load | undefined) => Promise<void>,
): Promise<Map<string, Pause>> {
  const works = [...batch.keys()];
  const names = works.map(({ setting }) => setting.name);
  const task = `${listSome(names, 4)}: deciding${works[0]!.stage}`;
  const total = works.reduce((sum, { calls }) => sum + calls.length, 0);
  let done = 0;
  const fault = new AbortController();
  const signal = AbortSignal.any([context.signal, fault.signal]);
  const schedule = isInterleaved(works[0]!.config) ? new Turns(works) : new Lockstep(works);
  const isInstant = total < MANY_ROWS && works.every(({ config }) => kindOf(config).baseline);
  const onDone = (): void => {
    if (!isInstant) context.progress({ task, done: ++done, total });
  };
  const shared: Shared = { ...context, signal, schedule, onDone };
  const lanes = works.map((work) => new Lane(work, batch.get(work)!, shared));

  // The first answer of a server or of custom code may take long.
  if (works.some(({ config }) => kindOf(config).runs === 'remote' || kindOf(config).ownCode))
    context.progress({ task, done, total });
  const stopAll = (error: unknown): void => fault.abort(error);
  const running = Promise.all(lanes.map((lane) => lane.run().catch(stopAll)));
  if (schedule instanceof Turns) {
    const meter = new LoadMeter({ probes: works.some(({ config }) => kindOf(config).ownCode) });
    const warmUp = rewarming(batch, context.trial);
    await schedule
      .run(signal, async (work) => {
        if (meter.sample()) await onLoad(meter.load);
        await warmUp(work);
      })
      .catch(stopAll);
    // After an interruption or an error, this lets the calls that still wait for a turn give up.
    for (const work of works) schedule.leave(work);
    await running;
    const isRequired = context.needsLoad && meter.load === undefined;
    if (!signal.aborted && meter.sample({ isLast: true, isRequired })) await onLoad(meter.load);
  }
  await running;
  fault.signal.throwIfAborted();
  return new Map(lanes.flatMap(({ pause }, at) => (pause ? [[names[at]!, pause]] : [])));
}

/**
 * The previous turn evicts a model from the CPU's caches, which would slow the first call of each
 * turn and raise its p95. One untimed call avoids that. Custom code may be expensive, so it gets none.
 */
function rewarming(
  batch: ReadonlyMap<Work, Candidate>,
  trial: readonly State[],
): (work: Work) => Promise<void> {
  const fastest = new Map<Work, number>();
  let calls = 0;
  return async (work) => {
    const best = fastest.get(work);
    if (batch.size === 1 || kindOf(work.config).ownCode || (best ?? 0) > SLOWEST_REWARMED_MS)
      return;
    const state = trial[calls++ % trial.length]!;
    const request = { id: 'warm-up', state, questions: work.setting.questions };
    const { ms } = await attempt(batch.get(work)!, request, undefined);
    fastest.set(work, Math.min(ms, best ?? Infinity));
  };
}

const LEAST_LEAD = 8;

/** Keeps remote candidates on about the same item, so that they see the same network conditions. */
class Lockstep implements Schedule {
  private readonly positions: Map<Work, number>;
  private readonly moved = new Bell();

  constructor(works: readonly Work[]) {
    this.positions = new Map(works.map((work) => [work, work.calls[0]!.position]));
  }

  /** Resolves once no other candidate is far behind. The slowest candidate never waits. */
  async admit(work: Work, { position }: PlannedCall): Promise<void> {
    if (this.positions.size < 2 || !this.positions.has(work)) return;
    this.positions.set(work, position);
    this.moved.ring();
    const lead = Math.max(LEAST_LEAD, 2 * callPolicy(work.config).concurrency);
    while (this.positions.has(work) && position - Math.min(...this.positions.values()) > lead)
      await this.moved.next();
  }

  release(): void {}

  leave(work: Work): void {
    this.positions.delete(work);
    this.moved.ring();
  }
}

interface Turn {
  work: Work;
  /** The calls of the turn that have not ended yet. */
  calls: Set<PlannedCall>;
}

/**
 * Interleaves local candidates. In each round they take turns on the same items, in a shuffled
 * order. Only one runs at a time, so none slows another, and drift of the machine affects all alike.
 */
export class Turns implements Schedule {
  private readonly turns: Turn[];
  private readonly waiting: Set<PlannedCall>;
  private readonly active: Set<Work>;
  private readonly changed = new Bell();
  private current?: Turn;

  constructor(works: readonly Work[]) {
    const calls = works.flatMap((work) => work.calls.map((call) => ({ work, call })));
    // A single candidate with concurrent calls would gain nothing from draining them every round.
    const isOneTurn = works.length === 1 && callPolicy(works[0]!.config).concurrency > 1;
    const rounds = [...groupBy(calls, ({ call }) => (isOneTurn ? 0 : call.round))];
    this.turns = rounds
      .sort(([a], [b]) => a - b)
      .flatMap(([round, inRound]) =>
        shuffled(
          [...groupBy(inRound, ({ work }) => work)],
          seededRandom(works[0]!.setting.seed, 'turns', round),
        ),
      )
      .map(([work, own]) => ({ work, calls: new Set(own.map(({ call }) => call)) }));
    this.waiting = new Set(calls.map(({ call }) => call));
    this.active = new Set(works);
  }

  /** Gives out the turns. No call is in flight while `beforeTurn` runs. */
  async run(signal: AbortSignal, beforeTurn: (work: Work) => Promise<void>): Promise<void> {
    const wake = (): void => this.changed.ring();
    signal.addEventListener('abort', wake);
    try {
      for (const turn of this.turns) {
        if (signal.aborted || !this.active.has(turn.work)) continue;
        await beforeTurn(turn.work);
        this.current = turn;
        for (const call of turn.calls) this.waiting.delete(call);
        this.changed.ring();
        while (turn.calls.size > 0 && this.active.has(turn.work) && !signal.aborted)
          await this.changed.next();
      }
    } finally {
      signal.removeEventListener('abort', wake);
    }
  }

  async admit(work: Work, call: PlannedCall): Promise<void> {
    while (this.waiting.has(call) && this.active.has(work)) await this.changed.next();
  }

  release(_work: Work, call: PlannedCall): void {
    if (this.current?.calls.delete(call) && this.current.calls.size === 0) this.changed.ring();
  }

  leave(work: Work): void {
    this.active.delete(work);
    this.changed.ring();
  }
}
