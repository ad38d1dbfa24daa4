import { tieBlocks } from './tie-blocks.js';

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
