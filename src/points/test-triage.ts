import { z } from 'zod';
import { definePoint, questionKey, shortcutKey } from './point.js';

export const testTriage = definePoint({
  schema: z.strictObject({
    type: z.literal('test-triage'),
    question: questionKey,
    shortcut: shortcutKey('a failure is waved through'),
  }),
  title: 'Test triage',
  shortcut: {
    row: 'A failure',
    taken: 'Waved through',
    saving: {
      metric: 'shortcut_share',
      title: 'Waved through',
      says: (share) => `waves through ${share} of the failures`,
    },
    harm: {
      metric: 'real_waved_through',
      title: 'Real failures waved through',
      says: (share) => `, including ${share} of the real ones`,
    },
  },
  figures: () => ({
    shortcut_share: { title: 'Waved through' },
    real_waved_through: { title: 'Real failures waved through' },
  }),
});
