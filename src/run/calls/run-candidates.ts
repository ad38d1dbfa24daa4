import { freemem, totalmem } from 'node:os';
import type { Pause } from '../../candidates/calling/fault-tracker.js';
import { kindOf } from '../../candidates/kinds.js';
import type { Candidate } from '../../core/candidate.js';
import { MEGABYTE } from '../../core/support/limits.js';
import { groupBy } from '../../core/support/records.js';
import { BASE_ARM } from '../decision.js';
import type { PlannedCall } from '../plan-calls.js';
import type { Batch, RunRecord } from '../record.js';
import { isInterleaved } from '../rounds.js';
import type { Work } from './lane.js';
import { runBatch, type BatchContext } from './run-batch.js';
import { startCandidate } from './start-candidate.js';

const SAVE_EVERY_MS = 5000;

/** Selects the calls of one step of a run. A call that an earlier step made is not made again. */
export type Step = (call: PlannedCall) => boolean;

export interface RunContext extends BatchContext {
  /** Updated with the details of each candidate and of each batch. */
  record: RunRecord;
  save: () => Promise<void>;
  /** In bytes. */
  maxMemory?: number;
  /**
   * Divides the run into steps. The next one is requested only when every call of the last one is in
   * the journal, and the run ends when there is none. By default, one step makes all the calls.
   */
  steps?: Iterable<Step> | AsyncIterable<Step>;
}

/** Makes the pending calls. Returns the candidates that paused, by name. */
export async function runCandidates(
  pending: readonly Work[],
  context: RunContext,
): Promise<Map<string, Pause>> {
  const { record, save, signal, trial, maxMemory = defaultMemoryLimit() } = context;
  const loaded = new LoadedCandidates(maxMemory, async ({ config, setting, calls }) => {
    // A built-in kind that trains reports its own steps.
    const kind = kindOf(config);
    if (kind.ownCode || !(kind.baseline || kind.supervised?.(config)))
      context.progress({ task: `${setting.name}: starting` });
    const started = await startCandidate(config, setting, trial, context.budget);
    if (!calls[0]!.rewording) record.candidates[setting.name] = started.record;
    return started.candidate;
  });
  const pauses = new Map<string, Pause>();
  const isActive = ({ setting }: Work): boolean => !pauses.has(setting.name);
  const lacksLoad = ({ setting }: Work): boolean =>
    !record.batches?.some(({ calls, load }) => load && Object.hasOwn(calls, setting.name));
  let later = pending;
  try {
    for await (const step of context.steps ?? [(): boolean => true]) {
      let due = inOrder(withCalls(later, step));
      later = withCalls(
        later.map((work) => withControl(work, step)),
        (call) => !step(call),
      );
      while (due.length > 0 && !signal.aborted) {
        const together = due.filter((work) => groupOf(work) === groupOf(due[0]!));
        const batch = await loaded.loadBatch(together, signal);
        if (signal.aborted) break;
        const onLoad = enterBatch([...batch.keys()], maxMemory, context);
        await save();
        const needsLoad = context.needsLoad && [...batch.keys()].some(lacksLoad);
        for (const [name, pause] of await runBatch(batch, { ...context, needsLoad }, onLoad))
          pauses.set(name, pause);
        due = due.filter((work) => !batch.has(work) && isActive(work));
        const needed = [...due, ...later].filter(isActive).map(({ instance }) => instance);
        await loaded.closeAllExcept(new Set(needed));
      }
      if (signal.aborted || pauses.size > 0) break;
    }
  } finally {
    await loaded.closeAllExcept(new Set());
  }
  return pauses;
}

function withCalls(works: readonly Work[], keep: Step): Work[] {
  return works
    .map((work) => ({ ...work, calls: work.calls.filter(keep) }))
    .filter(({ calls }) => calls.length > 0);
}

/** A call that was made in one step can test the provider in a later one. */
function withControl(work: Work, step: Step): Work {
  const made = work.calls.find(step);
  return made && !work.recorded?.length ? { ...work, recorded: [made] } : work;
}

/** Remote candidates go last, since a fault of a local one costs nothing. */
function inOrder(works: Work[]): Work[] {
  const rank = ({ config }: Work): number =>
    kindOf(config).runs === 'remote' ? 2 : isInterleaved(config) ? 1 : 0;
  return [
    ...groupBy(
      works.toSorted((a, b) => rank(a) - rank(b)),
      groupOf,
    ).values(),
  ].flat();
}

/** Candidates with the same group run together. */
function groupOf({ config, stage, instance }: Work): string {
  if (kindOf(config).runs === 'remote') return `remote${stage}`;
  return isInterleaved(config) ? `local${stage}` : `alone ${instance}`;
}

/** Records which local candidates are timed together. Returns a function that adds the load. */
function enterBatch(
  works: readonly Work[],
  maxMemory: number,
  { record, save }: RunContext,
): (load: Batch['load']) => Promise<void> {
  const isScored = ({ arm, repeat }: PlannedCall): boolean => arm === BASE_ARM && repeat === 0;
  const batch: Batch = {
    calls: Object.fromEntries(
      works.map(({ setting, calls }) => [setting.name, calls.filter(isScored).length]),
    ),
    max_memory_mb: Math.round(maxMemory / MEGABYTE),
  };
  if (isInterleaved(works[0]!.config)) (record.batches ??= []).push(batch);
  let saved = performance.now();
  return async (load) => {
    batch.load = load;
    if (performance.now() - saved < SAVE_EVERY_MS) return;
    await save();
    saved = performance.now();
  };
}

/** Half of the memory of the machine, or of its container. */
function defaultMemoryLimit(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2;
}

/** The candidates that are in memory. Local ones are loaded together only within a memory limit. */
class LoadedCandidates {
  private readonly loaded = new Map<string, Candidate>();
  private readonly limit: number;
  private readonly start: (work: Work) => Promise<Candidate>;
  private readonly freeAtFirst = freemem();
  private largest = 0;

  constructor(limit: number, start: (work: Work) => Promise<Candidate>) {
    this.limit = limit;
    this.start = start;
  }

  /** Loads as many of the candidates as fit, in order. The first is always loaded. */
  async loadBatch(works: readonly Work[], signal: AbortSignal): Promise<Map<Work, Candidate>> {
    const batch = new Map<Work, Candidate>();
    for (const work of works) {
      if (signal.aborted) break;
      if (!this.loaded.has(work.instance)) {
        const before = this.used();
        // A candidate's size is unknown until it is loaded, so the largest so far stands in for it.
        if (isInterleaved(work.config) && before + this.largest > this.limit) {
          if (batch.size > 0) break;
          await this.closeAllExcept(new Set());
        }
        this.loaded.set(work.instance, await this.start(work));
        this.largest = Math.max(this.largest, this.used() - before);
      }
      batch.set(work, this.loaded.get(work.instance)!);
    }
    return batch;
  }

  async closeAllExcept(needed: ReadonlySet<string>): Promise<void> {
    for (const [instance, candidate] of this.loaded) {
      if (needed.has(instance)) continue;
      this.loaded.delete(instance);
      await candidate.close?.();
    }
  }

  /** The drop in the machine's free memory also counts the processes that a candidate starts. */
  private used(): number {
    return Math.max(process.memoryUsage.rss(), this.freeAtFirst - freemem());
  }
}
