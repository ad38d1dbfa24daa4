import { expect, test } from 'vitest';
import { compactionRows } from '../../../src/core/transcript/compaction-rows.js';
import { identifiersIn } from '../../../src/core/transcript/context-history.js';
import { neededLater } from '../../../src/core/transcript/needed-later.js';

// Expected values are counted by hand from the events that each test builds.
const step = (id, args, text, tool = 'read') => [
  { type: 'call', id: String(id), tool, args },
  { type: 'output', id: String(id), text },
];
const filler = (from, count) =>
  Array.from({ length: count }, (_, at) => step(from + at, 'ls', 'ok')).flat();
const request = (text) => ({ type: 'prompt', text });

test('identifiers are long words that look like code', () => {
  const text = 'Please call parseConfig in src/app.ts. See a_b, 123456 and "x\\nmax_size".';
  expect([...identifiersIn({ text })]).toEqual(['parseConfig', 'src/app.ts', 'max_size']);
});

test('every tenth output decides the ten before the latest three, and later events change no row', () => {
  const events = filler(1, 25);
  const rows = compactionRows(events);
  expect(rows.map(({ id }) => Number(id))).toEqual(Array.from({ length: 17 }, (_, at) => at + 1));
  expect(rows.map(({ state }) => state.steps_ago).join()).toBe(
    '10,9,8,7,6,5,4,13,12,11,10,9,8,7,6,5,4',
  );
  expect(compactionRows(events.slice(0, 20))).toEqual(rows.slice(0, 7));
});

test('a row describes the history at its decision, with secrets masked', () => {
  const events = [
    request('Make loadCart handle an empty basket without crashing'),
    ...step('a', { path: 'src/cart.ts' }, 'loadCart applyCoupon\nsumItems lib/tax.ts oldName'),
    { type: 'message', text: 'I will look at oldName.' },
    request('go on'),
    ...step('b', { old: 'applyCoupon' }, 'sumItems password=hunter22', 'Edit'),
  ];
  const [first, second] = compactionRows(events, { every: 2, keep: 0 });
  expect(first.state.task).toBe('Make loadCart handle an empty basket without crashing\ngo on');
  expect(first.state.history).toEqual({
    ...{ chars: 48, lines: 2, is_error: 0, position: 0, identifiers: 5 },
    ...{ has_unique: 1, unique_percent: 17, unique_names: 0, unique_paths: 1 },
    ...{ already_used: 3, in_recent_calls: 1, in_task: 1, quoted_since: 1, mentioned_since: 1 },
    ...{ recent_outputs_quoted: 1, chars_since: 26, edits_since: 1, requests_since: 1 },
  });
  expect([second.state.output, second.size]).toEqual(['sumItems password=[masked]', 26]);
});

test.each([
  ['a later call uses its identifier', step('z', 'applyCoupon', ''), true],
  ['the 30th call uses it', [...filler(1, 29), ...step('z', 'applyCoupon', '')], true],
  ['the 31st call uses it', [...filler(1, 30), ...step('z', 'applyCoupon', '')], false],
  ['the request had shown it', step('z', 'loadCart', ''), false],
  [
    'another output showed it',
    [...step('y', '', 'applyCoupon'), ...step('z', 'applyCoupon', '')],
    false,
  ],
  ['the harness compacted first', [{ type: 'compaction' }, ...step('z', 'applyCoupon', '')], false],
  [
    'the harness cleared it',
    [{ type: 'cleared', ids: ['a'] }, ...step('z', 'applyCoupon', '')],
    false,
  ],
])('the label when %s', (_, later, needed) => {
  const events = [request('Fix loadCart'), ...step('a', 'cat', 'loadCart applyCoupon'), ...later];
  const [row] = compactionRows(events, { every: 1, keep: 0 });
  expect(neededLater(events, row).needed).toBe(needed);
});
