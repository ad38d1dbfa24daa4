import { tangoInterval } from './binomial-intervals.js';
import type { Design } from './design.js';
import { effectiveRows } from './effective-rows.js';
import { ascendingOrder, tieBlocks } from './order.js';
import type { Statistic, Weights } from './statistic.js';

export interface Cascade {
  /** The first stage's confidence. NaN always escalates. */
  confidence: ArrayLike<number>;
  right: ArrayLike<number>;
  fallbackRight: ArrayLike<number>;
}

export interface EscalationStatistic extends Statistic {
  /** The least confidence that is kept; Infinity where everything escalates. */
  threshold(weights: Weights, total: number): number;
}

/**
 * The least share of rows that must go to a fallback, least confident first, for the cascade's
 * accuracy to be at least the fallback's minus `margin`. Equal confidences stay together. Accuracy
 * is not monotone in the threshold, so every one is tried.
 *
 * @example
 * const cascade = { confidence: [0.9, 0.4], right: [1, 0], fallbackRight: [1, 1] };
 * escalationStatistic(cascade, 0).at(Int32Array.of(1, 1), 2); // 0.5
 */
export function escalationStatistic(cascade: Cascade, margin: number): EscalationStatistic {
  const { confidence, right, fallbackRight } = cascade;
  const order = ascendingOrder(
    Float64Array.from(confidence, (c) => (Number.isNaN(c) ? 1 : -c)),
  ).filter((row) => !Number.isNaN(confidence[row]));
  const losses = order.map((row) => fallbackRight[row]! - right[row]!);
  const endsTie = order.map((row, place) =>
    place + 1 === order.length || confidence[order[place + 1]!] !== confidence[row] ? 1 : 0,
  );
  let lastKept = -1;
  const scan = (weights: Weights, total: number): number => {
    // Whole answers are compared, since 0.29 × 100 falls just short of 29.
    const allowed = Math.floor(margin * total + 1e-7);
    let [kept, lost, mostKept] = [0, 0, 0];
    lastKept = -1;
    for (let place = 0; place < order.length; place++) {
      const weight = weights[order[place]!]!;
      kept += weight;
      lost += weight * losses[place]!;
      if (lost <= allowed && endsTie[place] === 1 && kept > mostKept) {
        mostKept = kept;
        lastKept = place;
      }
    }
    return (total - mostKept) / total;
  };
  return {
    at: scan,
    threshold(weights, total) {
      scan(weights, total);
      return lastKept < 0 ? Infinity : confidence[order[lastKept]!]!;
    },
  };
}

/**
 * The least share of rows to escalate for which the cascade is shown to stay within `margin` of the
 * fallback's accuracy: Tango's upper bound on the loss must not exceed it. It is 1 if no threshold
 * passes. A threshold chosen in hindsight is lucky in every resample, so a bootstrap cannot give this.
 *
 * @example
 * const cascade = { confidence: [0.9, 0.4], right: [1, 0], fallbackRight: [1, 1] };
 * certifiedEscalation(cascade, 0.01, { level: 0.95 }); // 1
 */
export function certifiedEscalation(
  { confidence, right, fallbackRight }: Cascade,
  margin: number,
  design: Design,
): number {
  const rows = right.length;
  const losses = Int8Array.from(right, (hit, row) => fallbackRight[row]! - hit);
  const trials = effectiveRows(losses, design);
  const { order, ends } = tieBlocks(
    Float64Array.from(confidence, (one) => (Number.isNaN(one) ? -1 : one)),
  );
  const thresholds: { kept: number; lost: number; won: number }[] = [];
  let [kept, lost, won] = [0, 0, 0];
  for (const end of ends) {
    if (Number.isNaN(confidence[order[kept]!])) break;
    for (; kept < end; kept++) {
      if (losses[order[kept]!] === 1) lost++;
      if (losses[order[kept]!] === -1) won++;
    }
    // Of the thresholds with the same counts, only the one that keeps most rows matters.
    if (thresholds.at(-1)?.lost === lost && thresholds.at(-1)?.won === won) thresholds.pop();
    if (lost - won <= margin * rows) thresholds.push({ kept, lost, won });
  }
  const scale = trials / rows;
  const best = thresholds.findLast(
    (one) => tangoInterval(one.lost * scale, one.won * scale, trials, design.level).upper <= margin,
  );
  return 1 - (best?.kept ?? 0) / rows;
}
