import { isDearer, totalOf, type Charge } from '../core/pruning/bill.js';
import { clopperPearsonInterval } from '../stats/binomial-intervals.js';
import { savingInterval } from '../stats/saving-interval.js';
import type { Interval } from '../stats/statistic.js';

const LEVEL = 0.95;

/** One session under one policy. `usd` is for the worse cache case. */
export interface Outcome {
  usd: number;
  usd_any_prefix: number;
  refetches: number;
  /** The largest prompt, in tokens. */
  peak: number;
}

/** `n` counts sessions. */
export interface ReplayFigure {
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  n: number;
  reason?: string;
}

export interface PolicyFigures {
  /** The bill in the worse cache case. */
  usd: number;
  /** The share of the bill that is saved in the worse cache case. It is negative for a loss. */
  saving: ReplayFigure;
  /** The same, if the cache keeps all that precedes an edit. */
  saving_any_prefix: ReplayFigure;
  sessions_dearer: ReplayFigure;
  /** The mean number in a session. */
  refetches: ReplayFigure;
  /** The mean of each session's largest prompt, in tokens. */
  peak_context: number;
}

export interface ReplaySummary {
  sessions: number;
  requests: number;
  /** As logged. `cache_write` includes `cache_write_1h`. */
  tokens: Record<'input' | 'cache_write' | 'cache_read' | 'output', number>;
  /** The logged tokens at their prices. `cold` is the part spent after a long pause or a change of model. */
  usd: Record<'total' | 'input' | 'cache_write' | 'cache_read' | 'output' | 'cold', number>;
  peak_context: number;
  policies: Record<string, PolicyFigures>;
  /** The policy that is shown to save the most, or null if none is shown to save anything. */
  recommended: string | null;
  /** What the bill leaves out. `files` are the logs of sessions that have no usage at all. */
  without_usage: { sessions: number; requests: number; files: string[] };
  /** By model, the requests that have usage but no price. */
  without_price: Record<string, number>;
}

/** The requests of one context after another, as logged (`none`) and under each policy. */
export type Course = Record<string, Charge[]>;

export function outcomeOf(worse: readonly Charge[], better: readonly Charge[]): Outcome {
  return {
    usd: totalOf(worse),
    usd_any_prefix: totalOf(better),
    refetches: totalOf(worse, 'refetches'),
    peak: worse.reduce((most, { prompt }) => Math.max(most, prompt), 0),
  };
}

export const meanPeak = (outcomes: readonly Outcome[]): number =>
  Math.round(outcomes.reduce((sum, { peak }) => sum + peak / outcomes.length, 0));

/** `logged` and `outcomes` have one entry for each session that has a bill. */
export function policyFigures(
  logged: readonly Outcome[],
  outcomes: readonly Outcome[],
): PolicyFigures {
  const n = logged.length;
  const figure = (estimate: number, interval: () => Interval): ReplayFigure => {
    if (n > 1) return { estimate, ...interval(), n };
    const reason = n === 1 ? 'One session gives no interval.' : 'No request has usage and a price.';
    return { estimate: n === 1 ? estimate : null, lower: null, upper: null, n, reason };
  };
  const sum = (of: readonly Outcome[], key: keyof Outcome): number =>
    of.reduce((total, outcome) => total + outcome[key], 0);
  const saving = (key: keyof Outcome): ReplayFigure => {
    const units = logged.map(({ usd }, at) => ({ bill: usd, saved: usd - outcomes[at]![key] }));
    return figure(1 - sum(outcomes, key) / sum(logged, 'usd'), () => savingInterval(units, LEVEL));
  };
  const dearer = outcomes.filter(({ usd }, at) => isDearer(usd, logged[at]!.usd)).length;
  return {
    usd: sum(outcomes, 'usd'),
    saving: saving('usd'),
    saving_any_prefix: saving('usd_any_prefix'),
    sessions_dearer: figure(dearer / n, () => clopperPearsonInterval(dearer, n, LEVEL)),
    refetches: figure(sum(outcomes, 'refetches') / n, () => {
      const counts = outcomes.map(({ refetches }) => ({ bill: 1, saved: refetches }));
      const { lower, upper } = savingInterval(counts, LEVEL);
      return { lower: Math.max(0, lower), upper };
    }),
    peak_context: meanPeak(outcomes),
  };
}

/** Of the policies whose saving is shown, the one with the highest lower bound. */
export function recommendPolicy(policies: Record<string, PolicyFigures>): string | null {
  const [best] = Object.entries(policies)
    .filter(([, { saving }]) => (saving.lower ?? 0) > 0)
    .sort(([, a], [, b]) => b.saving.lower! - a.saving.lower!);
  return best?.[0] ?? null;
}
