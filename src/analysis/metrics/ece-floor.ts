import { note } from '../../core/note.js';
import { eceFloorStatistic } from '../../stats/ece-floor.js';
import { certainty } from './certainty.js';
import { ece } from './ece.js';
import type { Metric } from './metric.js';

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
