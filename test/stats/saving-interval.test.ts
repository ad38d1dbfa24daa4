import { expect, test } from 'vitest';
import { seededRandom } from '../../src/stats/random.js';
import { savingInterval } from '../../src/stats/saving-interval.js';

const random = seededRandom('sessions');
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** The share of samples of 50 sessions that show a saving. Bills are log-normal. */
function shown(samples, sigma, rateOf) {
  const session = () => {
    const bill = Math.exp(sigma * normal());
    return { bill, saved: bill * rateOf(bill) };
  };
  const lowers = Array.from(
    { length: samples },
    () => savingInterval(Array.from({ length: 50 }, session), 0.95).lower,
  );
  return lowers.filter((lower) => lower > 0).length / samples;
}

// In each, the true saving is 0. Weighted by the bill, the mean of its logarithm is σ².
test.each([
  ['rare large losses', 1.3, () => (random() < 0.03 ? -0.485 : 0.015)],
  ['losses in the long sessions', 1.3, (bill) => 0.03 * (1.69 - Math.log(bill) + normal())],
])('at most 3%% of samples show a saving that is not there: %s', (_, sigma, rateOf) => {
  expect(shown(150, sigma, rateOf)).toBeLessThanOrEqual(0.03);
});

test('a saving of 5% that comes from half of the sessions is often shown', () => {
  expect(shown(60, 1, () => (random() < 0.5 ? 0.1 : 0))).toBeGreaterThan(0.4);
});

test('equal units give the Beta quantile of the weight of the unseen one', () => {
  const { lower, upper } = savingInterval(Array(50).fill({ bill: 10, saved: 1 }), 0.95);
  expect(lower).toBeCloseTo(0.1 - 0.2 * (1 - 0.025 ** (1 / 50)), 2);
  expect(upper).toBeCloseTo(0.1, 12);
});
