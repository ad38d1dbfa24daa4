// Each fold is scored by its own model, so scores from different folds are not comparable. Pooling
// them would give the majority baseline an AUROC far from 0.5.
import { groupBy } from '../../core/support/records.js';
import { aurcStatistic } from '../../stats/aurc-statistic.js';
import { aurocStatistic } from '../../stats/auroc-statistic.js';
import type { Statistic, Weights } from '../../stats/statistic.js';
import { stratifiedStatistic } from '../../stats/stratified-statistic.js';
import { tieBlocks } from '../../stats/tie-blocks.js';

type Values = ArrayLike<number>;

const pick = (values: Values, rows: Int32Array): Float64Array =>
  Float64Array.from(rows, (row) => values[row]!);

/** The AUROC over the pairs of rows that share a fold, or over all pairs if there are no folds. */
export function aurocWithinFolds(
  scores: Values,
  positive: Values,
  folds: Int32Array | undefined,
): { statistic: Statistic; rowWeights: Values[] } {
  const rowWeights = [positive, new Uint8Array(positive).map((one) => 1 - one)];
  if (!folds) return { statistic: aurocStatistic(scores, positive), rowWeights };
  const statistic = stratifiedStatistic(folds, (rows) => {
    const own = pick(positive, rows);
    const pairs = (weights: Weights, total: number): number => {
      let count = 0;
      for (let row = 0; row < own.length; row++) count += own[row]! * weights[row]!;
      return count * (total - count);
    };
    return { statistic: aurocStatistic(pick(scores, rows), own), weight: pairs };
  });
  return { statistic, rowWeights };
}

export function aurcWithinFolds(
  confidence: Values,
  right: Values,
  folds: Int32Array | undefined,
): Statistic {
  if (!folds) return aurcStatistic(confidence, right);
  return stratifiedStatistic(folds, (rows) => ({
    statistic: aurcStatistic(pick(confidence, rows), pick(right, rows)),
  }));
}

/** Replaces each score with its mid-rank within its fold, from 0 to 1, so that folds can be pooled. */
export function ranksWithinFolds(
  scores: Float64Array,
  folds: Int32Array | undefined,
): Float64Array {
  if (!folds) return scores;
  const ranks = new Float64Array(scores.length);
  for (const rows of groupBy(folds.keys(), (row) => folds[row]).values()) {
    const { order, ends } = tieBlocks(rows.map((row) => scores[row]!));
    ends.forEach((end, block) => {
      const start = ends[block - 1] ?? 0;
      for (const at of order.subarray(start, end))
        ranks[rows[at]!] = 1 - (start + end) / 2 / rows.length;
    });
  }
  return ranks;
}
