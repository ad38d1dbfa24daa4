import { note, type Note } from '../../core/note.js';
import { sharedParameters, type Measure } from '../../spec/sections/measure-schema.js';
import { contrastStatistic } from '../../stats/contrast-statistic.js';
import { meanStatistic } from '../../stats/mean-statistic.js';
import {
  ANY_QUESTION,
  binaryConfusionMatrix,
  isAlone,
  proportionWhenAlone,
  type Metric,
} from './metric.js';
import { ANSWER } from './needs.js';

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
