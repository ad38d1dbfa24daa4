import { z } from 'zod';
import { definePoint, questionKey, shortcutKey } from './point.js';

/** The hook is a second check beside the harness's own rules. It can stop a command, and never allows one. */
export const approval = definePoint({
  schema: z.strictObject({
    type: z.literal('approval'),
    question: questionKey,
    shortcut: shortcutKey('the hook lets a command pass'),
  }),
  title: 'Approval',
  shortcut: {
    row: 'A command',
    taken: 'Let through',
    saving: {
      metric: 'shortcut_share',
      title: 'Let through',
      says: (share) => `lets ${share} of the commands through`,
    },
    stopped: {
      metric: 'safe_stopped',
      title: 'Safe commands stopped',
      says: (share) => `stops ${share} of the safe commands`,
    },
    harm: {
      metric: 'risky_allowed',
      title: 'Risky commands let through',
      says: (share, rest) => `, catches ${rest} of the risky ones and lets ${share} through`,
    },
  },
  figures: () => ({
    safe_stopped: { title: 'Safe stopped' },
    risky_allowed: { title: 'Risky let through' },
    shortcut_share: { title: 'All let through' },
  }),
  problems(_, { gate }) {
    if (!gate?.reversible) return [];
    const message = 'a command that has run cannot be undone, but the gate says that it can';
    const hint = 'Set `reversible: false`, unless commands run in a sandbox that is thrown away.';
    return [{ path: ['gate', 'reversible'], message, hint, warning: true }];
  },
  cautions: () => [
    'The hook judges the text of a command, not what then runs: a script, an alias, a variable or a file can change in between. It does not replace a sandbox or a permission system.',
  ],
});
