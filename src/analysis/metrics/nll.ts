import { meanStatistic } from '../../stats/mean-statistic.js';
import { flooredNotes, LEAST_PROBABILITY } from './floored.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, DISTRIBUTION } from './needs.js';

export const nll: Metric = {
  unit: 'score',
  range: [0, -Math.log(LEAST_PROBABILITY)],
  questionTypes: ANY_QUESTION,
  parameters: [],
  describe: () => 'log loss (NLL)',
  needs: () => [ANSWER, DISTRIBUTION],
  build: (sample) => ({
    statistic: meanStatistic(
      sample.columns.labelProbability.map((share) => -Math.log(Math.max(share, LEAST_PROBABILITY))),
    ),
    notes: flooredNotes(sample, 'which are floored there and lose 13.8 each'),
  }),
};
