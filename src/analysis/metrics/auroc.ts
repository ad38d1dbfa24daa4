import { note } from '../../core/note.js';
import { countWhere } from '../columns.js';
import { certainty } from './certainty.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, CERTAINTY } from './needs.js';
import { aurocWithinFolds } from './within-folds.js';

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
