import { z } from 'zod';
import type { Item } from '../core/item.js';
import { note } from '../core/note.js';
import { DEFAULT_SCHEDULE, scheduleSchema, type Schedule } from '../core/pruning/schedule.js';
import { itemNumber, numberProblems } from '../data/cell-number.js';
import { contrastStatistic, meanStatistic, type Statistic } from '../stats/statistic.js';
import { cellProblems, definePoint, questionKey, shortcutKey, type PointMetric } from './point.js';
import { requestsSchema, sessionBills, type SessionBills } from './session-bills.js';

/**
 * Sizes have a long tail, and a sample can miss the rows that hold much of the total. So the bounds
 * allow for four more rows, each three times as large as the largest one seen.
 */
const UNSEEN_SIZE = 4 * 3;

const signedRatio = (part: Statistic, whole: Statistic): Statistic => ({
  at: (weights, total) => part.at(weights, total) / whole.at(weights, total),
});

export const compaction = definePoint({
  schema: z.strictObject({
    type: z.literal('compaction'),
    question: questionKey,
    shortcut: shortcutKey('an output is pruned'),
    size: z.string().describe("The column with each output's size."),
    unit: z.enum(['tokens', 'characters']).default('tokens').describe('What `size` counts.'),
    requests: z
      .string()
      .optional()
      .describe("The column with each session's requests, from a harvest."),
    schedule: scheduleSchema.optional().describe('When pruning takes effect.'),
  }),
  title: 'Compaction',
  columns: ['size', 'requests'],
  outcomes: ['requests'],
  shortcut: {
    row: 'An output',
    taken: 'Pruned',
    saving: {
      metric: 'tokens_saved',
      title: 'Text pruned',
      says: (share) => `prunes ${share} of the text`,
    },
    bill: {
      metric: 'bill_saved',
      title: 'Bill saved',
      says: (share) => `cuts the bill by ${share}`,
    },
    harm: {
      metric: 'needed_lost',
      title: 'Needed outputs lost',
      says: (share) => ` and loses ${share} of the needed outputs`,
    },
  },
  metrics: {
    tokens_saved: {
      name: 'share of the text pruned',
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
    bill_saved: billMetric('share of the bill saved', [-Infinity, 1], ({ bill, saved }) => ({
      statistic: signedRatio(meanStatistic(saved), meanStatistic(bill)),
      rowWeights: [bill],
      savings: { bill, saved },
    })),
    sessions_dearer: billMetric(
      'share of sessions that cost more',
      [0, 1],
      ({ sessions, dearer }) => ({
        statistic: contrastStatistic(meanStatistic(dearer), 'over', meanStatistic(sessions)),
        rowWeights: [sessions],
      }),
    ),
  },
  // With requests, a chosen output is pruned only if the schedule later allows it.
  figures({ requests }) {
    const [pruned, lost] = requests === undefined ? ['pruned', 'lost'] : ['chosen', 'chosen'];
    return {
      tokens_saved: { title: `Text ${pruned}` },
      needed_lost: { title: `Needed outputs ${lost}` },
      shortcut_share: { title: `Outputs ${pruned}` },
      ...(requests !== undefined && {
        bill_saved: { title: 'Bill saved' },
        sessions_dearer: { title: 'Sessions dearer' },
      }),
    };
  },
  problems({ size, requests }, { test, calibration = [] }) {
    if (!test) return [];
    const rows = [...calibration, ...test];
    const unread = numberProblems(rows, size);
    if (unread.length > 0) return unread;
    const isSize = (item: Item): boolean => itemNumber(item, size) >= 0;
    const problems = cellProblems(['size', size], rows, 'a number of 0 or more', isSize);
    if (requests === undefined) return problems;
    const isValid = ({ cells }: Item): boolean =>
      !cells[requests] || requestsSchema.safeParse(cells[requests]).success;
    const wanted = 'as `prereg harvest trace` writes it';
    return [...problems, ...cellProblems(['requests', requests], rows, wanted, isValid)];
  },
});

function billMetric(
  name: string,
  range: readonly [number, number],
  of: (bills: SessionBills) => ReturnType<PointMetric<unknown>['build']>,
): PointMetric<{ requests?: string; schedule?: Schedule }> {
  return {
    name,
    range,
    build(rows, { requests, schedule = DEFAULT_SCHEDULE }) {
      if (requests === undefined)
        return { reason: note('no_requests', 'The point has no `requests`, so there is no bill.') };
      const bills = sessionBills(rows, requests, schedule);
      return 'reason' in bills ? bills : of(bills);
    },
  };
}
