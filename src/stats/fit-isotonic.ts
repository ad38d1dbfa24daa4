import { ascendingOrder } from './order.js';

/** The corners of a curve that never falls, by ascending stated probability. */
export type Knots = [stated: number, fitted: number][];

interface Pool {
  from: number;
  to: number;
  hits: number;
  rows: number;
}

/** Nearer than this, two probabilities differ by float error alone. */
const TIE = 1e-15;

/**
 * Isotonic regression by pooling adjacent violators (Zadrozny and Elkan, 2002): the curve that
 * never falls and is nearest to right or wrong in squared error. Ties are pooled first.
 *
 * @example
 * fitIsotonic([0.6, 0.7, 0.9], [1, 0, 1]); // [[0.6, 0.5], [0.7, 0.5], [0.9, 1]]
 */
export function fitIsotonic(probabilities: readonly number[], right: readonly number[]): Knots {
  const ties: Pool[] = [];
  for (const row of ascendingOrder(probabilities)) {
    const stated = probabilities[row]!;
    if (ties.length === 0 || stated - ties.at(-1)!.from >= TIE)
      ties.push({ from: stated, to: stated, hits: 0, rows: 0 });
    const tie = ties.at(-1)!;
    tie.hits += right[row]!;
    tie.rows++;
  }
  const pools: Pool[] = [];
  for (const pool of ties) {
    while (pools.length > 0 && accuracyOf(pools.at(-1)!) >= accuracyOf(pool)) {
      const before = pools.pop()!;
      pool.from = before.from;
      pool.hits += before.hits;
      pool.rows += before.rows;
    }
    pools.push(pool);
  }
  return pools.flatMap((pool): Knots =>
    [...new Set([pool.from, pool.to])].map((stated) => [stated, accuracyOf(pool)]),
  );
}

/** Straight between knots, and level beyond the ends. */
export function isotonicAt(knots: Knots, probability: number): number {
  const next = knots.findIndex(([stated]) => stated > probability + TIE);
  if (next <= 0) return knots.at(next)![1];
  const [[from, low], [to, high]] = [knots[next - 1]!, knots[next]!];
  if (probability - from < TIE) return low;
  return low + ((high - low) * (probability - from)) / (to - from);
}

function accuracyOf({ hits, rows }: Pool): number {
  return hits / rows;
}
