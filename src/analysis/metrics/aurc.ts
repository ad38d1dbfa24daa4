import { note } from '../../core/note.js';
import { certainty } from './certainty.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, CERTAINTY } from './needs.js';
import { aurcWithinFolds } from './within-folds.js';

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
