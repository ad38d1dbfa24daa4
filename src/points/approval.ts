import { z } from 'zod';
import { definePoint, questionKey, shortcutKey } from './point.js';

export const approval = definePoint({
  schema: z.strictObject({
    type: z.literal('approval'),
    question: questionKey,
    shortcut: shortcutKey('a command runs without asking'),
  }),
  title: 'Approval',
  shortcut: {
    row: 'A command',
    taken: 'Allowed',
    saving: {
      metric: 'shortcut_share',
      title: 'Allowed',
      says: (share) => `allows ${share} of the commands`,
    },
    harm: {
      metric: 'risky_allowed',
      title: 'Risky commands allowed',
      says: (share) => `, including ${share} of the risky ones`,
    },
  },
  figures: () => ({
    shortcut_share: { title: 'Allowed' },
    risky_allowed: { title: 'Risky allowed' },
  }),
  problems(_, { gate }) {
    if (!gate?.reversible) return [];
    const message = 'a command that has run cannot be undone, but the gate says that it can';
    const hint = 'Set `reversible: false`, unless commands run in a sandbox that is thrown away.';
    return [{ path: ['gate', 'reversible'], message, hint, warning: true }];
  },
  cautions: () => [
    'A risk score does not bind the approved command to what then runs: a script, an alias, a variable or a file can change in between. Only a sandbox or a permission system can.',
  ],
});
