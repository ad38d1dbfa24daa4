import { note, type Note } from '../../core/note.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { eceFloorStatistic } from '../../stats/ece-floor.js';
import { debiasedEceStatistic, eceStatistic, equalMassBins } from '../../stats/ece-statistic.js';
import { meanStatistic } from '../../stats/statistic.js';
import { PROBABILITY_FLOOR } from '../../stats/temperature.js';
import { countWhere } from '../columns.js';
import { certainty } from './certainty.js';
import {
  ANSWER,
  ANY_QUESTION,
  CERTAINTY,
  DISTRIBUTION,
  type Metric,
  type Sample,
  type Structure,
} from './metric.js';

export const ece: Metric = {
  unit: 'score',
  range: [0, 1],
  family: 'ece',
  assumes: () => ['accuracy', 'auroc', 'overconfidence'],
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('bins'),
  defaults: () => ({ bins: 15 }),
  describe: ({ bins }) => `calibration error (ECE, ${bins} bins)`,
  needs: () => [ANSWER, CERTAINTY],
  build(sample) {
    const { columns, measure, level, groups } = sample;
    const { values, notes } = certainty('probability', sample);
    const statistic = eceStatistic(values, columns.right, { bins: measure.bins!, level, groups });
    return { statistic, calibration: overallCalibration(values, columns.right), notes };
  },
};

function overallCalibration(
  probabilities: Float64Array,
  right: Uint8Array,
): Structure['calibration'] {
  return { right, probability: probabilities.reduce((sum, one) => sum + one) / right.length };
}

export const eceEqualMass: Metric = {
  ...ece,
  assumes: undefined,
  describe: ({ bins }) => `calibration error (ECE, ${bins} bins of equal mass)`,
  build(sample) {
    const { columns, measure, level, groups } = sample;
    const { values, notes } = certainty('probability', sample);
    const bins = measure.bins!;
    const binOf = equalMassBins(values, bins);
    const filled = new Set(binOf).size;
    if (filled < Math.min(bins, values.length)) {
      const says = `fills ${filled} of ${bins} bins, since ties stay together.`;
      notes.push(note('tied_bins', says, { candidate: sample.candidate, bins: filled }));
    }
    return {
      statistic: eceStatistic(values, columns.right, { bins, binOf, level, groups }),
      calibration: overallCalibration(values, columns.right),
      notes,
    };
  },
};

export const eceDebiased: Metric = {
  ...ece,
  assumes: undefined,
  describe: ({ bins }) => `debiased calibration error (ECE, ${bins} bins)`,
  build(sample) {
    const { columns, measure, level, groups } = sample;
    const { values, notes } = certainty('probability', sample);
    const options = { bins: measure.bins!, level, groups };
    return {
      statistic: debiasedEceStatistic(values, columns.right, options),
      calibration: overallCalibration(values, columns.right),
      notes,
    };
  },
};

export const eceFloor: Metric = {
  ...ece,
  family: undefined,
  assumes: undefined,
  describe: ({ bins }) => `ECE under perfect calibration (${bins} bins)`,
  build(sample) {
    const { measure, groups } = sample;
    if (measure.average === 'groups') {
      return {
        reason: note(
          'no_group_mean',
          'The ECE floor applies only to the pooled ECE, so it has no mean over groups.',
        ),
      };
    }
    const { values, notes } = certainty('probability', sample);
    if (groups && groups.count < values.length) {
      notes.push(
        note(
          'grouped_rows',
          'The ECE floor assumes independent rows. It is higher if errors cluster in groups.',
        ),
      );
    }
    return { statistic: eceFloorStatistic(values, measure.bins!), notes };
  },
};

export const nll: Metric = {
  unit: 'score',
  range: [0, -Math.log(PROBABILITY_FLOOR)],
  family: 'mean',
  questionTypes: ANY_QUESTION,
  describe: () => 'log loss (NLL)',
  needs: () => [ANSWER, DISTRIBUTION],
  build: (sample) => ({
    statistic: meanStatistic(
      sample.columns.labelProbability.map((share) => -Math.log(Math.max(share, PROBABILITY_FLOOR))),
    ),
    notes: flooredNotes(sample, 'which are floored there and lose 13.8 each'),
  }),
};

export const brier: Metric = {
  unit: 'score',
  range: [0, 2],
  family: 'mean',
  questionTypes: ANY_QUESTION,
  describe: () => 'Brier score',
  needs: () => [ANSWER, DISTRIBUTION],
  build: (sample) => ({
    statistic: meanStatistic(sample.columns.squaredError),
    notes: flooredNotes(sample, 'which the Brier score takes as given, with no floor'),
  }),
};

/**
 * Reports how often the label's probability was below the minimum of 1e-6. `effect` ends the
 * sentence.
 */
function flooredNotes({ candidate, columns }: Sample, effect: string): Note[] {
  const { labelProbability } = columns;
  const floored = countWhere(labelProbability, (share) => share < PROBABILITY_FLOOR);
  if (floored === 0) return [];
  const says = `gave the label a probability under 1e-6 on ${floored} of ${labelProbability.length} rows, ${effect}.`;
  return [note('floored', says, { candidate, rows: floored })];
}
