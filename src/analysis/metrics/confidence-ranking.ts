import { note } from '../../core/note.js';
import { groupBy } from '../../core/support/records.js';
import { aurocStatistic } from '../../stats/auroc-statistic.js';
import { stratifiedStatistic } from '../../stats/grouped-statistics.js';
import { tieBlocks } from '../../stats/order.js';
import { aurcStatistic } from '../../stats/risk-coverage.js';
import type { Statistic, Weights } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import { certainty, yesScores } from './certainty.js';
import { ANSWER, ANY_QUESTION, CERTAINTY, type Metric } from './metric.js';

// Each fold is scored by its own model, so scores from different folds are not comparable. Pooling
// them would give the majority baseline an AUROC far from 0.5.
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

function aurcWithinFolds(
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

export const auroc: Metric = {
  unit: 'score',
  range: [0, 1],
  family: 'auroc',
  assumes: () => ['accuracy', 'auroc'],
  questionTypes: ANY_QUESTION,
  describe: () => 'confidence AUROC',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    const { right } = sample.columns;
    const rights = countWhere(right, Boolean);
    const rarer = Math.min(rights, right.length - rights);
    const kind = rarer === rights ? 'right' : 'wrong';
    if (rarer === 0) {
      const says = `gave no ${kind} answer, and AUROC needs both kinds.`;
      return { reason: note('one_class', says, { candidate: sample.candidate }) };
    }
    const { values, notes } = certainty('confidence', sample);
    return { ...aurocWithinFolds(values, right, sample.folds), notes };
  },
};

export const aurocLabel: Metric = {
  unit: 'score',
  range: [0, 1],
  family: 'auroc',
  questionTypes: ['noul'],
  describe: () => 'AUROC of P(yes)',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    // The options of a noul are no and yes, so the option index is 0 for no and 1 for yes.
    const { label } = sample.columns;
    const yeses = countWhere(label, Boolean);
    const rarer = Math.min(yeses, label.length - yeses);
    const kind = rarer === yeses ? 'yes' : 'no';
    if (rarer === 0)
      return {
        reason: note('no_label', `No row is labelled ${kind}, and AUROC needs both labels.`, {
          label: kind,
        }),
      };
    const { scores, notes } = yesScores(sample);
    return { ...aurocWithinFolds(scores, label, sample.folds), notes };
  },
};

const FEW_ROWS = 1000;

export const aurc: Metric = {
  unit: 'score',
  range: [0, 1],
  family: 'mean',
  questionTypes: ANY_QUESTION,
  describe: () => 'area under the risk-coverage curve',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    const { values, notes } = certainty('confidence', sample);
    if (values.length < FEW_ROWS)
      notes.push(
        note(
          'few_errors',
          'A few confident errors drive this figure, so its interval may be too narrow.',
          { about: 'interval' },
        ),
      );
    return { statistic: aurcWithinFolds(values, sample.columns.right, sample.folds), notes };
  },
};

/**
 * No threshold can separate answers that tie at the top confidence, so their error rate cannot be
 * lowered.
 */
export const tiedAtTop: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  questionTypes: ANY_QUESTION,
  describe: () => 'share of answers tied at the top confidence',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    const { values, notes } = certainty('confidence', sample);
    const hits = new Uint8Array(values.length);
    for (const rows of groupBy(values.keys(), (row) => sample.folds?.[row]).values()) {
      const top = rows.reduce((highest, row) => Math.max(highest, values[row]!), 0);
      const tied = rows.filter((row) => values[row] === top);
      if (tied.length > 1) for (const row of tied) hits[row] = 1;
    }
    return { hits, notes };
  },
};
