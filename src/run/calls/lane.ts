import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { callPolicy } from '../../candidates/calling/call-policy.js';
import { FaultTracker, type Pause } from '../../candidates/calling/fault-tracker.js';
import {
  makeCall,
  type Caller,
  type MadeCall,
  type Reservation,
} from '../../candidates/calling/make-call.js';
import { Pacer } from '../../candidates/calling/pacer.js';
import type { Timing } from '../../candidates/calling/timing.js';
import { kindOf } from '../../candidates/kinds.js';
import type {
  Candidate,
  CandidateConfig,
  CandidateContext,
  Reply,
  Request,
} from '../../core/candidate.js';
import { dollars, isPaid } from '../estimate-cost.js';
import type { Journal } from '../journal.js';
import type { PlannedCall } from '../plan-calls.js';
import { inLockedTerms } from '../probes/arms.js';
import { isUnseen } from '../probes/unseen.js';
import { decisionWithoutQuotations, toDecisions, withoutQuotations } from '../to-decisions.js';
import type { Budget } from './budget.js';
import type { Schedule } from './pending-work.js';
import type { ReplyCache } from './reply-cache.js';

/** How often local work yields to the event loop, so that Ctrl-C and timers are handled. */
const YIELD_EVERY_MS = 20;

/** A candidate with the calls that it has yet to make. */
export interface Work {
  config: CandidateConfig;
  setting: CandidateContext;
  calls: readonly PlannedCall[];
  /** A few of its calls that are already recorded. They can test whether the provider is up. */
  recorded?: readonly PlannedCall[];
  /** Names the fold or the rewording that these calls share. Without either it is empty. */
  stage: string;
  /** Entries with the same instance share one loaded candidate. */
  instance: string;
}

export interface Shared {
  journal: Journal;
  budget: Budget;
  /** A locked run has none. */
  cache?: ReplyCache;
  schedule: Schedule;
  signal: AbortSignal;
  /** Records an outage as failures, where the lane would otherwise pause. */
  keepGoing: boolean;
  onDone: () => void;
}

/** Makes one candidate's calls, a bounded number at a time. */
export class Lane {
  pause?: Pause;
  private readonly work: Work;
  private readonly shared: Shared;
  private readonly caller: Caller;
  private readonly halt = new AbortController();
  private readonly faults: FaultTracker<PlannedCall>;
  private readonly cache?: ReplyCache;

  constructor(work: Work, candidate: Candidate, shared: Shared) {
    this.work = work;
    this.shared = shared;
    const policy = callPolicy(work.config);
    const signal = AbortSignal.any([shared.signal, this.halt.signal]);
    setMaxListeners(0, signal);
    this.caller = {
      candidate,
      policy,
      pacer: new Pacer(policy.gap_ms),
      signal,
      waitsOutRateLimits: true,
      ...(isPaid(work.config) && { reserve: (request) => this.reserve(request) }),
    };
    const remote = kindOf(work.config).runs === 'remote';
    if (remote) this.cache = shared.cache;
    this.faults = new FaultTracker({
      remote,
      keepGoing: shared.keepGoing,
      recorded: work.recorded ?? [],
      ask: (call) => this.ask(call),
      record: (call, reply, timing) => this.record(call, reply, timing),
      pause: ({ message, hint }, { state }) =>
        this.stop({ message: withoutQuotations(message, state), hint }),
    });
  }

  async run(): Promise<void> {
    for (let calls = this.work.calls; calls.length > 0; calls = await this.faults.endPass()) {
      await this.pass(calls.values());
      if (this.caller.signal.aborted) return;
    }
  }

  /** Waits for all calls in flight, even after an error, so that no paid call is lost. */
  private async pass(calls: IterableIterator<PlannedCall>): Promise<void> {
    const workers = Array.from({ length: this.caller.policy.concurrency }, () =>
      this.worker(calls).catch((error: unknown) => {
        this.halt.abort();
        this.shared.schedule.leave(this.work);
        throw error;
      }),
    );
    const ended = await Promise.allSettled(workers);
    this.shared.schedule.leave(this.work);
    for (const end of ended) if (end.status === 'rejected') throw end.reason;
  }

  private async worker(calls: IterableIterator<PlannedCall>): Promise<void> {
    const { signal } = this.caller;
    let yielded = performance.now();
    for (const call of calls) {
      if (signal.aborted) return;
      await this.shared.schedule.admit(this.work, call);
      if (signal.aborted) return;
      await this.decide(call);
      this.shared.schedule.release(this.work, call);
      if (performance.now() - yielded < YIELD_EVERY_MS) continue;
      await setImmediate();
      yielded = performance.now();
    }
  }

  private async decide(call: PlannedCall): Promise<void> {
    const stored = await this.cache?.replay(this.caller.candidate, requestOf(call), call.repeat);
    if (stored) {
      this.faults.useAsControl(call);
      return this.record(call, stored, { cached: true });
    }
    const made = await this.ask(call);
    if (made) await this.faults.take(call, made);
  }

  /** Makes one call, never from the cache. It returns undefined if the lane is stopping. */
  private ask(call: PlannedCall): Promise<MadeCall | undefined> {
    const candidate = this.cache?.storing(this.caller.candidate, call.repeat);
    return makeCall(candidate ? { ...this.caller, candidate } : this.caller, requestOf(call));
  }

  private async reserve(request: Omit<Request, 'signal'>): Promise<Reservation | undefined> {
    const { budget } = this.shared;
    const { name } = this.work.setting;
    const bound = this.caller.candidate.maxCost?.(request);
    const reservation = await budget.reserve(name, bound);
    if (reservation || this.caller.signal.aborted) return reservation;
    this.stop({
      message: `the next call can cost up to ${dollars(budget.amountFor(name, bound))}, which would pass the cost cap of ${dollars(budget.cap)}, with up to ${dollars(budget.spent)} spent`,
      hint: 'To go on, run the same command with a higher --max-cost.',
    });
    return undefined;
  }

  private record(call: PlannedCall, reply: Reply, timing: Timing): void {
    const { state, questions, added, rewording } = call;
    const timed = kindOf(this.work.config).runs !== 'recorded';
    const unseen = added !== undefined && isUnseen(this.work.config, state, added, reply.truncated);
    const decisions = toDecisions(call, questions, reply, timed ? timing : undefined).map(
      (decision) =>
        rewording
          ? inLockedTerms(decision, rewording)
          : unseen
            ? { ...decision, unseen }
            : decision,
    );
    this.shared.journal.append(
      decisions.map((decision) => decisionWithoutQuotations(decision, state)),
    );
    this.shared.onDone();
  }

  private stop(pause: Pause): void {
    this.pause ??= pause;
    this.halt.abort();
    this.shared.schedule.leave(this.work);
  }
}

function requestOf({ item, state, questions }: PlannedCall): Omit<Request, 'signal'> {
  return { id: item, state, questions };
}
