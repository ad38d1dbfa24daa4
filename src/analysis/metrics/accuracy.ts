import { note } from '../../core/note.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { meanStatistic } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import { ANSWER, ANY_QUESTION, DISTRIBUTION, LEVEL, SECOND_ANSWER, type Metric } from './metric.js';

export const accuracy: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  assumes: () => ['accuracy'],
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('answered_only'),
  defaults: () => ({ answered_only: false }),
  describe: ({ answered_only }) => (answered_only ? 'accuracy on answered items' : 'accuracy'),
  needs: ({ answered_only }) => (answered_only ? [ANSWER] : []),
  build: ({ columns }) => ({ hits: columns.right }),
};

export const accuracyAnswered: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  assumes: () => ['accuracy'],
  questionTypes: ANY_QUESTION,
  describe: () => 'accuracy on answered items',
  needs: () => [ANSWER],
  build: ({ columns }) => ({ hits: columns.right }),
};

export const completion: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  assumes: () => ['completion'],
  aboutFailures: true,
  questionTypes: ANY_QUESTION,
  describe: () => 'completion',
  needs: () => [],
  build: ({ columns }) => ({ hits: columns.failure.map((kind) => (kind === 0 ? 1 : 0)) }),
};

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

export const mae: Metric = {
  unit: 'score',
  range: [0, Infinity],
  family: 'mean',
  questionTypes: ['score'],
  describe: () => 'mean distance in levels',
  needs: () => [ANSWER, LEVEL],
  build: ({ columns: { answer, label } }) => ({
    statistic: meanStatistic(answer.map((level, row) => Math.abs(level - label[row]!))),
  }),
};

/** An item is one trial however often it was asked, since its repeats are not independent. */
export const flipRate: Metric = {
  unit: 'share',
  range: [0, 1],
  family: 'proportion',
  repeated: true,
  questionTypes: ANY_QUESTION,
  describe: () => 'share of items whose answer changed between repeats',
  needs: () => [SECOND_ANSWER],
  build: ({ columns }) => ({ hits: columns.flipped }),
};
