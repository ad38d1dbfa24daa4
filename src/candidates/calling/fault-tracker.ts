import { CallError, UNREACHABLE } from '../../core/call-error.js';
import type { Reply } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { listSome } from '../../core/support/suggest.js';
import { joinTimings, type MadeCall } from './make-call.js';
import type { Timing } from './timing.js';

/** After this many failed calls in a row, a control call tests whether the provider is up. */
const STREAK = 8;
/** An item is asked in this many passes before a fault that might be the provider's is scored. */
const PASSES = 3;
/** The attempts that are needed as well, once the same fault has gone away for another item. */
const ATTEMPTS_IF_FLAKY = 12;

const RESUME = 'Rerun the same command to resume.';
const FIX = 'Fix the error, then rerun the command to resume.';
const OR_SCORE = 'To score these calls as failures, add --keep-going.';

/** Why a candidate stopped before its calls were made. */
export interface Pause {
  message: string;
  hint: string;
}

interface ItemCall {
  item: string;
  questions: readonly Question[];
}

export interface FaultTrackerOptions<Call> {
  /** If false, the candidate has no provider to blame, so a failed item is not asked again. */
  remote: boolean;
  /** Scores an outage as failures instead of pausing. */
  keepGoing: boolean;
  /** A few calls that were recorded before the run was resumed, to use as control calls. */
  recorded: readonly Call[];
  /** Makes a call without recording it. It returns undefined if the run is stopping. */
  ask(call: Call): Promise<MadeCall | undefined>;
  record(call: Call, reply: Reply, timing: Timing): void;
  /** `call` is the one whose error the message quotes. */
  pause(pause: Pause, call: Call): void;
}

interface Held {
  error: CallError;
  timing: Timing;
  /** The passes in a row that ended with this outcome. */
  passes: number;
}

/**
 * Decides which of a candidate's failed calls are scored.
 *
 * A failed call is held back, and recorded only after a later call has succeeded, so an outage
 * leaves nothing behind. If the error does not clearly blame the item, the item must also fail in
 * the same way in several passes. Where no ordinary call follows, a control call repeats an item
 * that was answered before. If that fails too, the candidate pauses.
 */
export class FaultTracker<Call extends ItemCall> {
  private readonly options: FaultTrackerOptions<Call>;
  private readonly held = new Map<Call, Held>();
  /** The outcomes that have gone away when an item was asked again. */
  private readonly flaky = new Set<string>();
  /** The calls that have failed since the last success. */
  private streak: Call[] = [];
  private controls: readonly Call[];
  private checking?: Promise<void>;

  constructor(options: FaultTrackerOptions<Call>) {
    this.options = options;
    this.controls = options.recorded;
  }

  /** Records a call's result, holds it back, or pauses the candidate. */
  async take(call: Call, { result, timing: latest }: MadeCall): Promise<void> {
    const earlier = this.held.get(call);
    const timing = earlier ? joinTimings(earlier.timing, latest) : latest;
    if (!(result instanceof CallError)) {
      if (earlier) this.flaky.add(earlier.error.facts.outcome);
      this.held.delete(call);
      this.options.record(call, result, timing);
      this.controls = [call];
      return this.endStreak();
    }
    const hint = this.hintIfFatal(result);
    if (hint !== undefined) return this.options.pause({ message: result.message, hint }, call);
    if (this.options.keepGoing)
      return this.options.record(call, failureReply(call, result), timing);

    // A user's code has no provider, so only errors with one message suggest a fault that is not the item's.
    const last = this.held.get(this.streak.at(-1)!);
    if (!this.options.remote && last?.error.message !== result.message) this.endStreak();
    const repeated = earlier?.error.facts.outcome === result.facts.outcome;
    this.held.set(call, { error: result, timing, passes: repeated ? earlier.passes + 1 : 1 });
    this.streak.push(call);
    if (this.streak.length < STREAK) return;
    await (this.checking ??= this.checkProvider().finally(() => (this.checking = undefined)));
  }

  /** A call that the cache answered does not show that the provider is up, but can test it later. */
  useAsControl(call: Call): void {
    if (this.controls.length === 0) this.controls = [call];
  }

  /** Call this when no call is in flight. It returns the calls to make in another pass. */
  async endPass(): Promise<Call[]> {
    const isItemsFault = this.streak.every((call) => this.blamesItem(this.held.get(call)!));
    if (isItemsFault && !this.mayBeStartOfOutage()) this.endStreak();
    else await this.checkProvider();
    const due = [...this.held].filter(([, held]) => !this.isExhausted(held)).map(([call]) => call);
    const [first] = this.held;
    if (due.length === 0 && first) {
      const items = listSome([...new Set([...this.held.keys()].map(({ item }) => `"${item}"`))]);
      const message = `the server stays unavailable for the items ${items}: ${first[1].error.message}`;
      this.options.pause({ message, hint: `${RESUME} ${OR_SCORE}` }, first[0]);
    }
    return due;
  }

  /**
   * A user's code may call a provider too. A pass can end before identical errors make a full streak,
   * and a sequential run ends a pass at every look.
   */
  private mayBeStartOfOutage(): boolean {
    const hasSucceeded = this.controls !== this.options.recorded;
    return !this.options.remote && hasSucceeded && this.streak.length > 1;
  }

  /** Returns a hint if the error pauses the candidate at once. */
  private hintIfFatal({ facts }: CallError): string | undefined {
    const { fault, outcome, busy, reply } = facts;
    if (fault === 'account' || (fault === 'setting' && !reply)) return FIX;
    if (this.options.keepGoing) return undefined;
    if (fault === 'setting')
      return `If the spec is locked, record the change with \`prereg amend\`. ${OR_SCORE}`;
    if (busy === 'rate limit') return `The rate limit did not reopen in over a minute. ${RESUME}`;
    return outcome === UNREACHABLE ? FIX : undefined;
  }

  private async checkProvider(): Promise<void> {
    for (const control of this.controls) {
      const made = await this.options.ask(control);
      if (!made) return;
      if (!(made.result instanceof CallError)) return this.endStreak();
    }
    const last = this.streak.at(-1);
    // Another call may have succeeded while the control call was being made.
    if (last === undefined) return;
    const { message } = this.held.get(last)!.error;
    const count = this.streak.length;
    this.options.pause(
      {
        message:
          count === 1 ? message : `${count} calls in a row failed, the last with: ${message}`,
        hint: `None of the failed calls was scored. ${RESUME} ${OR_SCORE}`,
      },
      last,
    );
  }

  /** The provider is up, so the failures that can only be the item's are now recorded. */
  private endStreak(): void {
    if (this.streak.length === 0) return;
    for (const call of this.streak) {
      const held = this.held.get(call);
      if (!held) continue;
      const { error, timing } = held;
      if (!this.blamesItem(held) && (error.facts.busy || !this.isExhausted(held))) continue;
      this.held.delete(call);
      const reply = failureReply(call, error);
      if (this.options.remote) {
        const warning = `item "${call.item}" failed (${error.facts.outcome}), and is scored as a failure`;
        reply.warnings = [...(reply.warnings ?? []), warning];
      }
      this.options.record(call, reply, timing);
    }
    this.streak = [];
  }

  private blamesItem({ error }: Held): boolean {
    return error.facts.fault === 'item' || !this.options.remote;
  }

  private isExhausted({ error: { facts }, passes, timing }: Held): boolean {
    const attempts = timing.attempts!.filter(({ outcome }) => outcome === facts.outcome).length;
    return passes >= PASSES && (!this.flaky.has(facts.outcome) || attempts >= ATTEMPTS_IF_FLAKY);
  }
}

function failureReply({ questions }: ItemCall, { message, facts }: CallError): Reply {
  const failure = { failure: facts.failure ?? 'error', message };
  const answers = Object.fromEntries(questions.map(({ name }) => [name, failure]));
  return { answers, ...facts.reply };
}
