import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER } from './needs.js';

export const recall: Metric = {
  unit: 'share',
  range: [0, 1],
  questionTypes: ANY_QUESTION,
  parameters: ['option', 'answered_only'],
  defaults: (type) => ({ answered_only: false, ...(type === 'noul' && { option: 'yes' }) }),
  describe: ({ option, answered_only }) =>
    `recall for "${option}"${answered_only ? ' on answered items' : ''}`,
  label: ({ option }) => option!,
  needs: ({ answered_only }) => (answered_only ? [ANSWER] : []),
  build: ({ columns }) => ({ hits: columns.right }),
};
