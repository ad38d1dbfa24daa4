// Expected values follow from the definitions in docs/metrics.md.
import { expect, test } from 'vitest';
import { bootstrapInterval } from '../../src/stats/bootstrap-interval.js';
import { probabilityBin } from '../../src/stats/ece-statistic.js';
import { escalationStatistic } from '../../src/stats/escalation-statistic.js';
import { seededRandom } from '../../src/stats/random.js';
import { meanStatistic } from '../../src/stats/statistic.js';
import { temper } from '../../src/stats/temperature.js';

test('a probability on an edge falls in the lower bin', () => {
  const edges = [0, 0.2, 0.2 + 0.4, 1 - 0.8, 0.200001, 1];
  expect(edges.map((probability) => probabilityBin(probability, 15))).toEqual([0, 2, 8, 2, 3, 14]);
});

test('a cascade that loses exactly the margin meets it', () => {
  const right = Array.from({ length: 100 }, (_, row) => (row < 29 ? 0 : 1));
  const cascade = { confidence: right.map(() => 1), right, fallbackRight: right.map(() => 1) };
  const ones = new Int32Array(100).fill(1);
  expect(escalationStatistic(cascade, 0.29).at(ones, 100)).toBe(0);
  expect(escalationStatistic(cascade, 0.28).at(ones, 100)).toBe(1);
});

test('the bootstrap of a proportion gives the quantiles of its binomial', () => {
  const hits = Array.from({ length: 400 }, (_, row) => row % 2);
  const plan = { rows: 400, resamples: 10_000, level: 0.95, random: seededRandom(1) };
  // scipy.stats.binom.ppf([0.025, 0.975], 400, 0.5) / 400
  expect(bootstrapInterval(meanStatistic(hits), plan)).toMatchObject({
    lower: expect.closeTo(0.45, 2),
    upper: expect.closeTo(0.55, 2),
  });
});

test('a temperature of 1 parts no tie, however the other shares are divided', () => {
  const tops = Array.from(
    { length: 39 },
    (_, at) => temper([0.6, (at + 1) / 100, (39 - at) / 100], 1)[0],
  );
  expect(new Set(tops).size).toBe(1);
  expect(tops[0]).toBeCloseTo(0.6, 11);
});
