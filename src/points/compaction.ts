import { z } from 'zod';
import { note } from '../core/note.js';
import { itemNumber, numberProblems } from '../data/cell-number.js';
import { contrastStatistic, meanStatistic } from '../stats/statistic.js';
import { cellProblems, definePoint, questionKey, shortcutKey } from './point.js';

/**
 * Sizes have a long tail, and a sample can miss the rows that hold much of the total. So the bounds
 * allow for four more rows, each three times as large as the largest one seen.
 */
const UNSEEN_SIZE = 4 * 3;

export const compaction = definePoint({
  schema: z.strictObject({
    type: z.literal('compaction'),
    question: questionKey,
    shortcut: shortcutKey('an output is pruned'),
    size: z.string().describe("The column with each output's size."),
    unit: z.enum(['tokens', 'characters']).default('tokens').describe('What `size` counts.'),
  }),
  title: 'Compaction',
  columns: ['size'],
  shortcut: {
    row: 'An output',
    taken: 'Pruned',
    saving: {
      metric: 'tokens_saved',
      title: 'Text pruned',
      says: (share) => `prunes ${share} of the text`,
    },
    harm: {
      metric: 'needed_lost',
      title: 'Needed outputs lost',
      says: (share) => ` and loses ${share} of the needed outputs`,
    },
  },
  metrics: {
    tokens_saved: {
      name: 'token saving',
      range: [0, 1],
      build({ items, taken }, { size, unit }) {
        const sizes = Float64Array.from(items, (item) => itemNumber(item, size));
        const saved = sizes.map((one, row) => one * taken[row]!);
        const unseen = UNSEEN_SIZE * sizes.reduce((most, one) => Math.max(most, one), 0);
        return {
          statistic: contrastStatistic(meanStatistic(saved), 'over', meanStatistic(sizes)),
          rowWeights: [sizes],
          unseenPart: unseen / sizes.reduce((total, one) => total + one, unseen),
          notes: unit === 'tokens' ? [] : [note('characters', 'Characters stand in for tokens.')],
        };
      },
    },
  },
  figures: () => ({
    tokens_saved: { title: 'Text pruned' },
    needed_lost: { title: 'Needed outputs lost' },
    shortcut_share: { title: 'Outputs pruned' },
  }),
  problems({ size }, { test, calibration = [] }) {
    if (!test) return [];
    const rows = [...calibration, ...test];
    const unread = numberProblems(rows, size);
    if (unread.length > 0) return unread;
    return cellProblems(
      ['size', size],
      rows,
      'a number of 0 or more',
      (item) => itemNumber(item, size) >= 0,
    );
  },
});
