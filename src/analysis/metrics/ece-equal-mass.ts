import { note } from '../../core/note.js';
import { eceStatistic } from '../../stats/ece-statistic.js';
import { equalMassBins } from '../../stats/equal-mass-bins.js';
import { certainty } from './certainty.js';
import { ece, overallCalibration } from './ece.js';
import type { Metric } from './metric.js';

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
