import { z } from 'zod';
import { definePoint, questionKey, shortcutKey } from './point.js';

export const issuePriority = definePoint({
  schema: z.strictObject({
    type: z.literal('issue-priority'),
    question: questionKey,
    shortcut: shortcutKey('an issue is left to wait'),
  }),
  title: 'Issue priority',
  shortcut: {
    row: 'An issue',
    taken: 'Left to wait',
    saving: {
      metric: 'shortcut_share',
      title: 'Left to wait',
      says: (share) => `leaves ${share} of the issues to wait`,
    },
    harm: {
      metric: 'urgent_deferred',
      title: 'Urgent issues left to wait',
      says: (share) => `, including ${share} of the urgent ones`,
    },
  },
  figures: () => ({
    shortcut_share: { title: 'Left to wait' },
    urgent_deferred: { title: 'Urgent left to wait' },
  }),
});
