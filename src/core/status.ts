import { count } from './support/format.js';

export const STATUSES = ['confirmatory', 'amended', 'exploratory', 'stopped'] as const;

/** How far a run's verdicts count as pre-registered. */
export type Status = (typeof STATUSES)[number];

/** Why a locked run is exploratory, as the start of a sentence. */
export function seenSentence(seen: {
  rows: number;
  of: number;
  since: string;
  assumed?: true;
}): string {
  const day = seen.since.slice(0, 10);
  return seen.assumed
    ? `An exploratory run on ${day} may have scored these test rows before the lock`
    : `${count(seen.rows)} of the ${count(seen.of)} test rows were scored by exploratory runs before the lock, first on ${day}`;
}
