import { aurcStatistic } from '../../stats/aurc-statistic.js';
import { certainty } from './certainty.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, CERTAINTY } from './needs.js';

export const aurc: Metric = {
  unit: 'score',
  range: [0, 1],
  questionTypes: ANY_QUESTION,
  parameters: [],
  describe: () => 'area under the risk-coverage curve',
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    const { values, notes } = certainty('confidence', sample);
    return { statistic: aurcStatistic(values, sample.columns.right), notes };
  },
};
