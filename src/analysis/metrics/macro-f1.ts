import { note } from '../../core/note.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { macroF1Statistic } from '../../stats/macro-f1-statistic.js';
import { countWhere } from '../columns.js';
import { ANY_QUESTION, binaryConfusionMatrix, type Metric } from './metric.js';
import { ANSWER } from './needs.js';

const FEW_ROWS = 5;

export const macroF1: Metric = {
  unit: 'score',
  range: [0, 1],
  family: 'f1',
  assumes: binaryConfusionMatrix,
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('answered_only'),
  defaults: () => ({ answered_only: false }),
  describe: ({ answered_only }) => `macro F1${answered_only ? ' on answered items' : ''}`,
  needs: ({ answered_only }) => (answered_only ? [ANSWER] : []),
  build({ columns, question }) {
    const support = new Int32Array(question.options.length);
    for (const label of columns.label) if (label >= 0) support[label]!++;
    const rare = countWhere(support, (rows) => rows > 0 && rows < FEW_ROWS);
    const says = `Under ${FEW_ROWS} rows stand for ${rare} of the ${countWhere(support, Boolean)} options in the labels, so macro F1 is unsteady and an interval may miss.`;
    return {
      statistic: macroF1Statistic(columns.label, columns.answer, support.length),
      // Every option has the same weight, so the rows of a rare one weigh more.
      rowWeights: [new Float64Array(columns.label).map((at) => (at < 0 ? 0 : 1 / support[at]!))],
      notes: rare > 0 ? [note('rare_options', says, { about: 'interval', options: rare })] : [],
    };
  },
};
