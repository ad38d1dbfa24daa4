import { note } from '../../core/note.js';
import { countWhere } from '../columns.js';
import type { Metric } from './metric.js';
import { ANSWER, CERTAINTY } from './needs.js';
import { aurocWithinFolds } from './within-folds.js';
import { yesScores } from './yes-scores.js';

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
