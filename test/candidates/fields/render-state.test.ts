// Expected values are worked out by hand.
import { expect, test } from 'vitest';
import { cutText, renderState } from '../../../src/candidates/fields/render-state.js';

const TEXT = 'abcdefghijklmnopqrstuvwxyz0123';

test.each([
  ['head', ['abcdefghijklmnopq[…]']],
  ['tail', ['[…]nopqrstuvwxyz0123']],
  ['both', ['abcdefghi[…]wxyz0123']],
  ['chunks', ['abcdefghij[…]', '[…]klmnopqrst[…]', '[…]uvwxyz0123']],
])('keep: %s', (keep, views) => {
  expect(renderState(TEXT, { fields: { text: { keep, max_chars: 20 } } })).toEqual(views);
  expect(renderState(TEXT, { fields: { text: { keep, max_chars: 30 } } })).toEqual([TEXT]);
});

test.each(['😀', 'e\u0301', '👨‍👩‍👧', '🇩🇪'])('no cut splits %s', (character) => {
  const text = `a${character.repeat(400)}`;
  const chunks = cutText(text, { keep: 'chunks', max_chars: 20 }).map((one) =>
    one.replaceAll('[…]', ''),
  );
  expect(chunks.join('')).toBe(text);
  expect(chunks.map((one) => one.replaceAll(character, '')).join('')).toBe('a');
  expect(cutText(text, { keep: 'tail', max_chars: 20 })).toEqual([`[…]${character.repeat(17)}`]);
});

test('fields are ordered, left out and cut, at any depth, whatever their order in the cell', () => {
  const fields = {
    z: { order: -1 },
    secret: { keep: 'none' },
    a: { keep: 'tail', max_chars: 20 },
    'm.y': { keep: 'head', max_chars: 20 },
  };
  const state = { a: ['x', 'y'], secret: 1, m: { y: TEXT, x: [{ q: 1, p: 2 }] }, z: 3 };
  expect(JSON.stringify(renderState(state, { fields }))).toBe(
    '[{"z":3,"m":{"x":[{"p":2,"q":1}],"y":"abcdefghijklmnopq[…]"},"a":["x","y"]}]',
  );
});
