import { expect, test } from 'vitest';
import { divide, drawSample } from '../../src/data/draw-splits.js';
import { seededRandom } from '../../src/stats/random.js';

const items = (count, group = () => undefined) =>
  Array.from({ length: count }, (_, at) => ({
    id: `i${at}`,
    group: group(at),
    labels: { q: at < count * 0.9 ? 'common' : 'rare' },
  }));
const ids = (part) => part.map((item) => item.id).sort();

test('a split keeps the share of each label', () => {
  const parts = divide(items(200), [0.6, 0.2, 0.2], seededRandom(1));
  expect(parts.map((part) => part.length)).toEqual([120, 40, 40]);
  expect(parts.map((part) => part.filter((item) => item.labels.q === 'rare').length)).toEqual([
    12, 4, 4,
  ]);
});

test('groups stay whole', () => {
  const parts = divide(
    items(200, (at) => `g${at % 23}`),
    [0.5, 0.5],
    seededRandom(1),
  );
  const [left, right] = parts.map((part) => new Set(part.map((item) => item.group)));
  expect(left.size + right.size).toBe(23);
  expect(Math.abs(parts[0].length - 100)).toBeLessThan(10);
});

test('the seed decides a split, and the order of rows does not', () => {
  const test = (rows, seed) => ids(divide(rows, [0.5, 0.5], seededRandom(seed))[1]);
  expect(test(items(50).reverse(), 0)).toEqual(test(items(50), 0));
  expect(test(items(50), 1)).not.toEqual(test(items(50), 0));
});

test('a sample is no run of first rows', () => {
  const [drawn, rest] = drawSample(items(1000), 100, seededRandom(0));
  expect([drawn.length, rest.length]).toEqual([100, 900]);
  expect(drawn.some((item) => item.labels.q === 'rare')).toBe(true);
});
