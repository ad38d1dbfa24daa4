import { note, type Note } from '../../core/note.js';
import { sharedParameters, type Measure } from '../../spec/sections/measure-schema.js';
import { macroF1Statistic } from '../../stats/macro-f1-statistic.js';
import { contrastStatistic, meanStatistic } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import {
  ANSWER,
  ANY_QUESTION,
  binaryConfusionMatrix,
  isAlone,
  proportionWhenAlone,
  type Metric,
} from './metric.js';

export const recall: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  assumes: () => ['accuracy', 'recall'],
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('option', 'answered_only'),
  defaults: (type) => ({ answered_only: false, ...(type === 'noul' && { option: 'yes' }) }),
  describe: ({ option, answered_only }) =>
    `recall for "${option}"${answered_only ? ' on answered items' : ''}`,
  label: ({ option }) => option!,
  needs: ({ answered_only }) => (answered_only ? [ANSWER] : []),
  build: ({ columns }) => ({ hits: columns.right }),
};

export const precision: Metric = {
  unit: 'share',
  range: [0, 1],
  family: proportionWhenAlone,
  assumes: binaryConfusionMatrix,
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('option'),
  defaults: (type) => (type === 'noul' ? { option: 'yes' } : {}),
  describe: ({ option }) => `precision for "${option}"`,
  needs: () => [ANSWER],
  scope(measure, { options }) {
    if (!isAlone(measure)) return undefined;
    const option = options.indexOf(measure.option!);
    return {
      holds: ({ answer }, row) => answer[row] === option,
      whyEmpty: neverGiven(measure.of, measure),
    };
  },
  build({ candidate, columns, measure, question }) {
    if (isAlone(measure)) return { hits: columns.right };
    const option = question.options.indexOf(measure.option!);
    const given = Uint8Array.from(columns.answer, (answer) => (answer === option ? 1 : 0));
    if (!given.includes(1)) return { reason: neverGiven(candidate, measure) };
    const hits = given.map((gave, row) => gave & columns.right[row]!);
    const times = given.reduce((sum, gave) => sum + gave, 0);
    return {
      statistic: contrastStatistic(meanStatistic(hits), 'over', meanStatistic(given)),
      rowWeights: [given],
      notes: [
        note('times_given', `answered "${measure.option}" on ${times} of ${given.length} rows.`, {
          candidate,
          rows: times,
        }),
      ],
    };
  },
};

function neverGiven(candidate: string, { option }: Measure): Note {
  return note('never_given', `never answered "${option}" on these rows.`, { candidate, option });
}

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
