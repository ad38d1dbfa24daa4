import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER } from './needs.js';

export const accuracy: Metric = {
  unit: 'share',
  range: [0, 1],
  questionTypes: ANY_QUESTION,
  parameters: ['answered_only'],
  defaults: () => ({ answered_only: false }),
  describe: ({ answered_only }) => (answered_only ? 'accuracy on answered items' : 'accuracy'),
  needs: ({ answered_only }) => (answered_only ? [ANSWER] : []),
  build: ({ columns }) => ({ hits: columns.right }),
};
