import { kindOf } from '../candidates/kinds.js';
import type { CandidateConfig } from '../core/candidate.js';
import type { Item } from '../core/item.js';
import { groupBy } from '../core/support/records.js';
import type { ResolvedSpec } from '../spec/schema.js';
import type { Shard } from './plan-calls.js';

/** Latency intervals treat each round as one observation, so they need enough of them. */
const FEWEST_ROUNDS = 20;
const LARGEST_ROUND = 25;

/** Whether a candidate takes turns with the other local ones. A baseline has no latency to compare. */
export function isInterleaved(config: CandidateConfig): boolean {
  const { runs, baseline } = kindOf(config);
  return runs === 'local' && !baseline;
}

/** How many items a round has. It is never too small for a candidate to use its concurrency. */
export function roundSize({ candidates }: ResolvedSpec, testRows: number): number {
  const size = Math.min(LARGEST_ROUND, Math.max(1, Math.floor(testRows / FEWEST_ROUNDS)));
  const local = Object.values(candidates).filter(isInterleaved);
  if (local.length < 2) return size;
  return Math.max(
    size,
    ...local.map(({ concurrency }) => (concurrency as number | undefined) ?? 1),
  );
}

/**
 * Returns a function that divides a list of items into rounds, and continues the numbering with each
 * further list. A round lies within one fold, and no two shards use the same number.
 */
export function roundNumbering(
  size: number,
  { index, count }: Shard = { index: 1, count: 1 },
): (items: readonly Item[]) => Map<Item, number> {
  let last = -1;
  return (items) => {
    const rounds = new Map<Item, number>();
    for (const fold of groupBy(items, (item) => item.fold).values()) {
      fold.forEach((item, at) => {
        if (at % size === 0) last++;
        rounds.set(item, last * count + index - 1);
      });
    }
    return rounds;
  };
}
