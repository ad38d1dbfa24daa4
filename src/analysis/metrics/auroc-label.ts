import { aurocStatistic } from '../../stats/auroc-statistic.js';
import { countWhere } from '../columns.js';
import { certainty } from './certainty.js';
import type { Metric } from './metric.js';
import { ANSWER, CERTAINTY } from './needs.js';

export const aurocLabel: Metric = {
  unit: 'score',
  range: [0, 1],
  questionTypes: ['noul'],
  parameters: [],
  describe: () => 'AUROC of P(yes)',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    // A noul's options are no and yes, so an index is also a truth value.
    const { label, answer, labelProbability } = sample.columns;
    const yeses = countWhere(label, Boolean);
    const rarer = Math.min(yeses, label.length - yeses);
    const kind = rarer === yeses ? 'yes' : 'no';
    if (rarer === 0) return { reason: `No row is labelled ${kind}, and AUROC needs both labels.` };
    const { values, notes } = certainty('probability', sample);
    const scores = labelProbability.map((ofLabel, row) => {
      const [share, ofYes] = Number.isNaN(ofLabel)
        ? [values[row]!, answer[row]]
        : [ofLabel, label[row]];
      // Ranked by P(no), which is 1 − P(yes) to the bit where it was derived so. Where both were
      // typed, rounding makes 1 − 0.7 tie with 0.3.
      return -Math.round((ofYes ? 1 - share : share) * 1e15);
    });
    return { statistic: aurocStatistic(scores, label), notes };
  },
};
