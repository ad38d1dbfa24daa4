import { note } from '../../core/note.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { ANY_QUESTION, binaryConfusionMatrix, type Metric } from './metric.js';
import { ANSWER } from './needs.js';

export const falseAlarmRate: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  assumes: binaryConfusionMatrix,
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('option'),
  defaults: (type) => (type === 'noul' ? { option: 'yes' } : {}),
  describe: ({ option }) => `false alarm rate for "${option}"`,
  needs: () => [ANSWER],
  scope(measure, { options }) {
    const option = options.indexOf(measure.option!);
    return {
      holds: ({ label }, row) => label[row] !== option,
      whyEmpty: note(
        'one_class',
        `Every answered row has the label "${measure.option}", so no alarm can be false.`,
      ),
    };
  },
  build({ columns, measure, question }) {
    const option = question.options.indexOf(measure.option!);
    return { hits: Uint8Array.from(columns.answer, (answer) => (answer === option ? 1 : 0)) };
  },
};
