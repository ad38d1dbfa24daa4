import { callPolicy } from '../../candidates/calling/call-policy.js';
import { makeCall } from '../../candidates/calling/make-call.js';
import { Pacer } from '../../candidates/calling/pacer.js';
import { questionsFor } from '../../candidates/wording.js';
import type { CallError } from '../../core/call-error.js';
import type { Candidate, Reply } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { Policy } from '../../core/policy.js';
import { GATE_FILES, type GateFile, type StoredGate } from '../gate-file.js';

/** Everything that is needed to start one of a gate's candidates. It is plain data. */
export interface StageSource extends Pick<GateFile, 'candidate' | 'questions' | 'seed' | 'point'> {
  /** The absolute folder that holds this stage's files. */
  folder: string;
  /** The paths of those files, relative to `folder`. */
  files: string[];
}

/** One candidate of a gate, with its queue. A cascade has two stages, and any other gate has one. */
export interface Stage {
  ready(): Promise<unknown>;
  /** Returns undefined if the caller stopped waiting. It rejects if the candidate cannot start. */
  ask(state: State, patience: Patience): Promise<Reply | CallError | undefined>;
  close(): Promise<void>;
}

/** A stage that starts its candidate on first use, and calls it with the limits of the run. */
export function createStage(
  source: StageSource,
  start: (source: StageSource) => Promise<Candidate>,
): Stage {
  const questions = questionsFor(source.candidate.config, source.questions);
  const policy = callPolicy(source.candidate.config);
  const [pacer, semaphore] = [new Pacer(policy.gap_ms), new Semaphore(policy.concurrency)];
  let starting: Promise<Candidate> | undefined;

  /** The next call retries a failed start, because a missing API key may have been set by then. */
  const ready = (): Promise<Candidate> =>
    (starting ??= start(source).catch((error: unknown) => {
      starting = undefined;
      throw error;
    }));

  return {
    ready,
    async ask(state, patience) {
      const caller = { candidate: await ready(), policy, pacer, signal: patience.signal };
      const call = await semaphore.run(patience, () =>
        makeCall(caller, { id: 'live', state, questions }),
      );
      return call?.result;
    },
    async close() {
      const candidate = await starting?.catch(() => undefined);
      await candidate?.close?.();
    },
  };
}

/** No threshold was certified on the items that reach a fallback, so its answers never act. */
const FALLBACK_POLICY: Policy = { act: null, ask: 0 };

/** Describes each stage of a gate as a gate of its own. Only a cascade has a second one. */
export function splitStages(gate: StoredGate): StoredGate[] {
  const { fallback, ...first } = gate.stored;
  if (!fallback) return [gate];
  const prefix = `${GATE_FILES.fallback}/`;
  const files = Object.entries(first.files)
    .filter(([file]) => file.startsWith(prefix))
    .map(([file, hash]) => [file.slice(prefix.length), hash] as const);
  const second: GateFile = {
    ...first,
    candidate: fallback.candidate,
    recalibration: fallback.recalibration,
    policy: { ...FALLBACK_POLICY, uncalibrated: first.policy.uncalibrated },
    files: Object.fromEntries(files),
  };
  return [
    { folder: gate.folder, stored: first },
    { folder: `${gate.folder}/${GATE_FILES.fallback}`, stored: second },
  ];
}

/** How much of the average task time comes from the latest task. */
const SMOOTHING = 0.2;
/** A task is expected to finish in time if this many average task times are left. */
const SAFETY_FACTOR = 2;

/** How long a caller waits for a result. */
export interface Patience {
  signal: AbortSignal;
  /** A time on `performance.now()`, or Infinity. */
  deadline: number;
}

/**
 * Limits how many tasks run at once. The others wait in order of arrival, except that a task too
 * close to its deadline is passed over. Under overload, strict order would make every task late.
 */
export class Semaphore {
  private free: number;
  private averageMs = 0;
  private readonly waiting = new Set<{ deadline: number; wake: () => void }>();

  constructor(count: number) {
    this.free = count;
  }

  /** Returns undefined, without running the task, if the caller stopped waiting before its turn. */
  async run<T>(patience: Patience, task: () => Promise<T>): Promise<T | undefined> {
    if (patience.signal.aborted) return undefined;
    if (this.free > 0) this.free--;
    else if (!(await this.waitForTurn(patience))) return undefined;
    const started = performance.now();
    try {
      // A timer cannot fire during synchronous work, so the signal may not have aborted yet.
      if (started >= patience.deadline) return undefined;
      const result = await task();
      this.averageMs += SMOOTHING * (performance.now() - started - this.averageMs);
      return result;
    } finally {
      this.wakeNext();
    }
  }

  /** Wakes the oldest task that can finish in time, or else the newest. */
  private wakeNext(): void {
    const expectedEnd = performance.now() + SAFETY_FACTOR * this.averageMs;
    let next;
    for (next of this.waiting) if (next.deadline >= expectedEnd) break;
    if (next) next.wake();
    else this.free++;
  }

  private waitForTurn({ signal, deadline }: Patience): Promise<boolean> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.waiting.delete(waiter);
        signal.removeEventListener('abort', wake);
        resolve(!signal.aborted);
      };
      const waiter = { deadline, wake };
      this.waiting.add(waiter);
      signal.addEventListener('abort', wake);
    });
  }
}
