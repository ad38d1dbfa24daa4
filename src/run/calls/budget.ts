import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { sum } from 'simple-statistics';
import type { Reservation } from '../../candidates/calling/make-call.js';
import { Bell } from '../../candidates/calling/pause.js';
import { CallError } from '../../core/call-error.js';
import type { Charge, Reply } from '../../core/candidate.js';
import { messageOf, UnfinishedError } from '../../core/support/errors.js';

/** The file holds whole numbers of this unit, so a line that a crash cut short never refunds too much. */
const USD_PER_UNIT = 1e-12;
/** An attempt whose bound is in doubt runs beside others only if the cap could bear this many times its bound. */
const MARGIN = 10;

/** What the recorded decisions of paid candidates cost. */
export interface Recorded {
  spent: number;
  /** By candidate, its dearest call. */
  dearest: ReadonlyMap<string, number>;
}

/**
 * A run's cost cap. Each attempt is charged its largest possible cost before it is sent, and is
 * refunded only when its true cost is known. Every change is appended to a file, so that a resumed
 * run also counts the attempts that left no decision.
 */
export class Budget {
  readonly cap: number;
  /** What the attempts that have ended may have cost, in this process and in earlier ones. */
  spent: number;
  /** The attempts of this process whose true cost is unknown, and the most that they cost. */
  readonly unknown = { attempts: 0, usd: 0 };
  private readonly file: string;
  /** It has an entry for each candidate that has answered. */
  private readonly dearest: Map<string, number>;
  private held = 0;
  private inFlight = 0;
  private readonly settled = new Bell();

  constructor(cap: number, file: string, recorded: Recorded) {
    this.cap = cap;
    this.file = file;
    this.dearest = new Map(recorded.dearest);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    const charged = sum(lines.map((line) => Number(line) || 0)) * USD_PER_UNIT;
    // Decisions that were copied from another run are not in the file yet.
    this.spent = Math.max(charged, recorded.spent);
    this.write(this.spent - charged);
  }

  /**
   * The amount to reserve for an attempt. A user's own code states no bound, and a server may ignore
   * `max_tokens`, so it is never less than the candidate's dearest attempt so far.
   */
  amountFor(candidate: string, bound = 0): number {
    return Math.max(bound, this.dearest.get(candidate) ?? 0);
  }

  /** Waits for room. It returns undefined if there is none even when nothing else is in flight. */
  async reserve(candidate: string, bound: number | undefined): Promise<Reservation | undefined> {
    for (;;) {
      const usd = this.amountFor(candidate, bound);
      const held = this.roomFor(candidate, bound);
      if (held === 0 || this.fits(this.held + held)) return this.open(candidate, usd, held);
      if (this.inFlight === 0)
        return usd === 0 || this.fits(usd) ? this.open(candidate, usd, held) : undefined;
      await this.settled.next();
    }
  }

  /** How much of the cap an attempt keeps from other attempts while it is in flight. */
  private roomFor(candidate: string, bound: number | undefined): number {
    if (this.cap === Infinity) return 0;
    const hasAnswered = this.dearest.has(candidate);
    if (bound === undefined && !hasAnswered) return this.cap;
    const usd = this.amountFor(candidate, bound);
    return hasAnswered && usd === bound ? usd : MARGIN * usd;
  }

  private fits(usd: number): boolean {
    // The tolerance keeps floating-point error from refusing the last attempt that fits.
    return this.spent + usd <= this.cap * (1 + 1e-9);
  }

  private open(candidate: string, usd: number, held: number): Reservation {
    this.write(usd);
    this.held += held;
    this.inFlight++;
    const charges: Charge[] = [];
    const settle: Reservation['settle'] = (result) => {
      const paid = result ? this.count(candidate, usd, charges, result) : 0;
      this.spent += paid;
      this.held = --this.inFlight === 0 ? 0 : this.held - held;
      this.settled.ring();
      this.write(paid - usd);
    };
    return { charges, settle };
  }

  /** What an attempt that was made may have cost. */
  private count(
    candidate: string,
    reserved: number,
    listed: readonly Charge[],
    result: Reply | CallError,
  ): number {
    const reply = result instanceof CallError ? result.facts.reply : result;
    const charges = listed.length > 0 ? listed : [{ most: reserved, actual: reply?.cost_usd }];
    const known = sum(charges.map(({ actual = 0 }) => actual));
    const unknown = sum(charges.map(({ most, actual }) => (actual === undefined ? most : 0)));
    if (reply || known > 0) this.dearest.set(candidate, this.amountFor(candidate, known));
    if (unknown > 0) this.unknown.attempts++;
    this.unknown.usd += unknown;
    return known + unknown;
  }

  private write(usd: number): void {
    const units = Math.round(usd / USD_PER_UNIT);
    if (units === 0) return;
    try {
      appendFileSync(this.file, `\n${units}`);
    } catch (error) {
      throw new UnfinishedError({
        message: `could not write ${this.file}: ${messageOf(error)}`,
        hint: 'Free some disk space, then rerun the command to resume.',
      });
    }
  }
}
