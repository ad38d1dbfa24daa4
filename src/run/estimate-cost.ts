import { kindOf } from '../candidates/kinds.js';
import type { CandidateContext, CandidateConfig } from '../core/candidate.js';
import type { Problem } from '../core/support/errors.js';
import { counted } from '../core/support/format.js';
import type { Budget } from './calls/budget.js';
import type { ReplyCache } from './calls/reply-cache.js';
import type { PlannedCall } from './plan-calls.js';

const SAMPLE = 500;

export interface CostEstimate {
  calls: number;
  /** Null where the price is unknown. Token counts are conservative estimates. */
  usd: number | null;
}

/** The calls are shuffled, so the first ones are a random sample. */
export function estimateCost(
  config: CandidateConfig,
  setting: CandidateContext,
  calls: readonly PlannedCall[],
): CostEstimate {
  const sample = calls.slice(0, SAMPLE);
  const guess = ({ state }: PlannedCall): number =>
    kindOf(config).estimateCost?.(config, setting, state) ?? NaN;
  const sum = sample.reduce((total, call) => total + guess(call), 0);
  const usd = (sum * calls.length) / Math.max(1, sample.length);
  return { calls: calls.length, usd: Number.isNaN(usd) ? null : usd };
}

/** Whether a candidate's calls may cost money. A user's own code may call a paid service. */
export function isPaid(config: CandidateConfig): boolean {
  const { runs, ownCode } = kindOf(config);
  return runs === 'remote' || ownCode === true;
}

/** A problem if the candidate is remote and has no price, so that no cap can bound its calls. */
export function unpriced(config: CandidateConfig, setting: CandidateContext): Problem[] {
  const kind = kindOf(config);
  if (kind.runs !== 'remote' || kind.estimateCost?.(config, setting, '') !== undefined) return [];
  return [
    {
      path: ['candidates', setting.name],
      message: `candidate "${setting.name}" has no price, so it cannot run under a cost cap`,
      hint: 'Add `price: { input, output }` in USD per million tokens, or `price: { input: 0 }` if it is free. If the spec is locked, then run `prereg amend`.',
    },
  ];
}

export function dollars(usd: number): string {
  return `$${usd >= 0.1 || usd === 0 ? usd.toFixed(2) : Number(usd.toPrecision(2)).toLocaleString('en-US', { maximumFractionDigits: 12 })}`;
}

/** Such as "6,160 remote calls, about $0.42 (the price of nano is unknown)". */
export function costSentence(estimates: Record<string, CostEstimate>): string {
  const entries = Object.entries(estimates);
  const calls = entries.reduce((sum, [, estimate]) => sum + estimate.calls, 0);
  const usd = entries.reduce((sum, [, estimate]) => sum + (estimate.usd ?? 0), 0);
  const unknown = entries.filter(([, estimate]) => estimate.usd === null).map(([name]) => name);
  const count = `${calls.toLocaleString('en-US')} remote call${calls === 1 ? '' : 's'}`;
  if (unknown.length === entries.length) return `${count}, at an unknown price`;
  const aside = unknown.length > 0 ? `, without ${unknown.join(', ')}, whose price is unknown` : '';
  return `${count}, about ${dollars(usd)}${aside}`;
}

/** Says where the bill differs from the cost of the recorded decisions. */
export function costNotes({ unknown }: Budget, cache: ReplyCache | undefined): string[] {
  const notes: string[] = [];
  if (unknown.attempts > 0)
    notes.push(
      `${counted(unknown.attempts, 'attempt')} ended without token counts or a cost, and may have cost up to ${dollars(unknown.usd)}. A cost cap counts all of that.`,
    );
  if (cache?.hits)
    notes.push(
      `The cache answered ${counted(cache.hits, 'remote call')}, at no cost and with no latency. To ask again, add --no-cache.`,
    );
  return notes;
}
