import { note } from '../../core/note.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { meanStatistic } from '../../stats/mean-statistic.js';
import { countWhere } from '../columns.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, DISTRIBUTION } from './needs.js';

/** A label in a tie across the k-th place counts by its chance under a random tie-break. */
export const topKAccuracy: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'mean',
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('k'),
  describe: ({ k }) => `top-${k} accuracy on answered items`,
  needs: () => [ANSWER, DISTRIBUTION],
  build({ candidate, columns: { aboveLabel, tiedWithLabel }, measure, question }) {
    const k = measure.k!;
    const credits = Float64Array.from(aboveLabel, (above, row) =>
      Math.min(1, Math.max(0, (k - above) / (tiedWithLabel[row]! + 1))),
    );
    const shared = countWhere(credits, (credit) => credit > 0 && credit < 1);
    if (shared > 0) {
      const says = `ties the label across place ${k} on ${shared} of ${credits.length} rows, which count in part.`;
      return {
        statistic: meanStatistic(credits),
        notes: [note('tied_label', says, { candidate, rows: shared })],
      };
    }
    const { length } = question.options;
    const notes =
      k < length
        ? []
        : [note('few_options', `With ${length} options, every label is in the top ${k}.`)];
    return { hits: Uint8Array.from(credits), notes };
  },
};
