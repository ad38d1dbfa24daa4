import { expect, test } from 'vitest';
import { needsOf } from '../../../src/core/pruning/needs.js';
import { timelinesOf } from '../../../src/core/pruning/timeline.js';

test('a call that a compaction kept answers no request of the new context, so it needs nothing', () => {
  const call = (id, command) => ({ type: 'call', id, tool: 'bash', args: { command } });
  const output = (id, text) => ({ type: 'output', id, text, isError: false });
  const events = [
    { type: 'compaction', summary: 'So far' },
    ...[call('a', 'ls'), output('a', 'firstName secondName')],
    ...[call('b', 'cat firstName'), output('b', '')],
    ...[{ type: 'request' }, call('c', 'cat secondName')],
  ];
  expect(needsOf(events, timelinesOf(events)[1])).toEqual([
    { step: 0, holders: [0], word: 'secondName' },
  ]);
});
