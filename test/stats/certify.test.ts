import { expect, test } from 'vitest';
import { ERROR, HARM, simulate } from '../../scripts/gates/simulate.js';
import { certifyError } from '../../src/stats/certify-error.js';
import { roundTowards } from '../../src/stats/certify-rate.js';
import { seededRandom } from '../../src/stats/random.js';

const LIMIT = { limit: 0.05, risk: 0.05 };
const ranked = (count, wrong = []) =>
  Array.from({ length: count }, (_, at) => ({
    confidence: (1000 - at) / 1000,
    right: !wrong.includes(at),
  }));

// By hand: 0.95^58 is 0.051, and 0.95^59 is 0.048. One error passes from 93 rows.
test('59 right answers certify 5%, and each further step allows one more error', () => {
  expect(certifyError(ranked(58), LIMIT)).toEqual({ threshold: null, shortfall: 59 / 58 });
  expect(certifyError(ranked(59), LIMIT).threshold).toBe(0.94);
  expect(certifyError(ranked(100, [70, 95]), LIMIT).threshold).toBe(0.908);
});

test('one error in five rows asks for more rows, and a high error rate does not', () => {
  expect(certifyError(ranked(5, [2]), LIMIT).shortfall).toBeGreaterThan(10);
  const everyFifth = Array.from({ length: 100 }, (_, at) => 5 * at);
  expect(certifyError(ranked(500, everyFifth), LIMIT).shortfall).toBeNull();
});

test('a threshold is rounded without reaching the next score', () => {
  expect(roundTowards(0.87341, 0.8712)).toBe(0.873);
  expect(roundTowards(1.234e-7, 1.3e-7)).toBe(1.24e-7);
  expect(roundTowards(0.9, 0.8)).toBe(0.9);
});

/** Groups of 1 to 40 rows. Each group shifts its rows' scores, so that its errors cluster. */
function population() {
  const random = seededRandom(2);
  return Array.from({ length: 200 }, () => {
    const shift = random();
    return Array.from({ length: Math.ceil(40 * random() ** 2) }, () => {
      const harmful = random() < 0.5;
      const score = random() + shift + (harmful ? 0.5 : 0);
      return { score, harmful, confidence: -score, right: !harmful };
    });
  });
}

test.each([
  ['harm', 'rows', HARM, 400],
  ['harm', 'groups', HARM, 40],
  ['error', 'rows', ERROR, 400],
  ['error', 'groups', ERROR, 40],
])('the true %s of a gate certified on %s rarely passes its limit', (_, unit, kind, count) => {
  const units =
    unit === 'rows'
      ? population()
          .flat()
          .map((row) => [row])
      : population();
  const limit = kind === HARM ? 0.1 : 0.3;
  const { broken, taken } = simulate(kind, units, { count, limit, sets: 200 });
  expect(taken).toBeGreaterThan(0.15);
  expect(broken).toBeLessThanOrEqual(0.05);
});

test('errors that fill small groups certify less than as many scattered ones', () => {
  // With 20 groups of 5 and 20 of 50, whole groups are worth 24 rows, and a 10% limit needs 29.
  const withErrors = (isWrong) =>
    Array.from({ length: 1100 }, (_, row) => ({
      confidence: 1,
      right: !isWrong(row),
      group: `g${row < 100 ? Math.floor(row / 5) : 20 + (row % 20)}`,
    }));
  const threshold = (isWrong) =>
    certifyError(withErrors(isWrong), { limit: 0.1, risk: 0.05 }).threshold;
  expect(threshold((row) => row < 20)).toBeNull();
  expect(threshold((row) => row >= 1080)).toBe(1);
});

test('grouped rows certify even if the confident half has no error at all', () => {
  const rows = ranked(800, [790, 795, 799]).map((row, at) => ({ ...row, group: `g${at % 40}` }));
  expect(certifyError(rows, LIMIT).threshold).toBe(0.2);
});
