import { tieBlocks } from './order.js';
import type { Statistic } from './statistic.js';

export interface RiskCoveragePoint {
  /** The least confidence that is kept. */
  threshold: number;
  /** The share of rows that is kept. */
  coverage: number;
  /** The error rate among them. */
  risk: number;
}

/**
 * The first threshold to reach each of `steps` equal steps of coverage. Ties are never split.
 *
 * @example
 * riskCoverageCurve([0.9, 0.9], [1, 0], 100); // [{ threshold: 0.9, coverage: 1, risk: 0.5 }]
 */
export function riskCoverageCurve(
  confidence: ArrayLike<number>,
  right: ArrayLike<number>,
  steps: number,
): RiskCoveragePoint[] {
  const { order, ends } = tieBlocks(confidence);
  const points: RiskCoveragePoint[] = [];
  let [place, errors, reached] = [0, 0, 0];
  for (const end of ends) {
    while (place < end) if (!right[order[place++]!]) errors++;
    const step = Math.floor((end * steps) / order.length);
    if (step === reached) continue;
    reached = step;
    const threshold = confidence[order[end - 1]!]!;
    points.push({ threshold, coverage: end / order.length, risk: errors / end });
  }
  return points;
}

/**
 * The area under the risk-coverage curve: the mean, over rows, of the error rate among the rows
 * that are at least as confident. No threshold can split a tie, so neither does this. See
 * Geifman, Uziel and El-Yaniv (2019), "Bias-reduced uncertainty estimation".
 *
 * @example
 * aurcStatistic([0.9, 0.5], [1, 0]).at(Int32Array.of(1, 1), 2); // 0.25
 */
export function aurcStatistic(confidence: ArrayLike<number>, right: ArrayLike<number>): Statistic {
  const { order, ends } = tieBlocks(confidence);
  const wrong = Uint8Array.from(order, (row) => (right[row] ? 0 : 1));
  return {
    at(weights, total) {
      let [area, kept, errors, place] = [0, 0, 0, 0];
      for (let block = 0; block < ends.length; block++) {
        const before = kept;
        for (; place < ends[block]!; place++) {
          const weight = weights[order[place]!]!;
          kept += weight;
          errors += weight * wrong[place]!;
        }
        if (kept > before) area += ((kept - before) * errors) / kept;
      }
      return area / total;
    },
  };
}
