// Expected values come from SciPy and statsmodels, through interval-oracle.py.
import { expect, test } from 'vitest';
import { studentCriticalValue } from '../../src/stats/beta.js';
import { tangoInterval } from '../../src/stats/binomial-intervals.js';
import { jackknifeInterval } from '../../src/stats/jackknife-interval.js';
import { orderStatisticInterval } from '../../src/stats/quantile-interval.js';
import { meanStatistic } from '../../src/stats/statistic.js';
import oracle from './interval-oracle.json';

const near = ([lower, upper]) => ({
  lower: expect.closeTo(lower, 9),
  upper: expect.closeTo(upper, 9),
});
const { grouped } = oracle;
const groups = { of: Int32Array.from(grouped.groups), count: 8 };

test.each(oracle.student)("Student's t at %f with %i degrees of freedom", (level, freedom, t) => {
  expect(studentCriticalValue(level, freedom)).toBeCloseTo(t, 9);
});

test.each(oracle.tango)(
  "Tango's interval for %f and %f of %f",
  (wins, losses, n, level, bounds) => {
    expect(tangoInterval(wins, losses, n, level)).toEqual(near(bounds));
  },
);

test.each(oracle.order)('order statistics of %i values at %f', (n, share, level, [low, high]) => {
  const values = Array.from({ length: n }, (_, row) => n - row);
  expect(orderStatisticInterval(values, share, level)).toEqual({
    lower: low ?? -Infinity,
    upper: high ?? Infinity,
  });
});

test.each([
  ['plain', [-Infinity, Infinity]],
  ['log', [0, Infinity]],
  ['logit', [0, 1]],
])('the jackknife on the %s scale', (scale, range) => {
  const plan = { rows: 48, groups, level: 0.95 };
  expect(jackknifeInterval(meanStatistic(grouped.hits), range, plan)).toEqual(near(grouped[scale]));
});
