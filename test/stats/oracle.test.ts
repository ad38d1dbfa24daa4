// Expected values: SciPy, scikit-learn, NumPy and exact brute force, through oracle.py.
import { expect, test } from 'vitest';
import { aurocStatistic } from '../../src/stats/auroc-statistic.js';
import { clopperPearsonInterval, wilsonInterval } from '../../src/stats/binomial-intervals.js';
import { binomialCdf, criticalValue } from '../../src/stats/distributions.js';
import { eceStatistic } from '../../src/stats/ece-statistic.js';
import { escalationStatistic } from '../../src/stats/escalation-statistic.js';
import { quantileStatistic } from '../../src/stats/statistic.js';
import oracle from './oracle.json' with { type: 'json' };

const near = (values) => values.map((value) => expect.closeTo(value, 9));

test.each(oracle.proportions)('intervals of $arguments', (known) => {
  const [hits, trials, level] = known.arguments;
  expect(Object.values(wilsonInterval(hits, trials, level))).toEqual(near(known.wilson));
  expect(Object.values(clopperPearsonInterval(hits, trials, level))).toEqual(near(known.exact));
  expect(criticalValue(level)).toBeCloseTo(known.z, 9);
  expect(binomialCdf(hits, trials, 0.94)).toBeCloseTo(known.cdf, 9);
});

test.each(oracle.samples)('weights act as repeated rows, sample %#', (known) => {
  const { scores, right, fallbackRight } = known;
  const value = (statistic) => statistic.at(Int32Array.from(known.weights), scores.length);
  const cascade = { confidence: scores, right, fallbackRight };
  expect(value(aurocStatistic(scores, right))).toEqual(
    known.auroc === null ? NaN : expect.closeTo(known.auroc, 9),
  );
  expect([0.5, 0.95, 0.99].map((share) => value(quantileStatistic(scores, share)))).toEqual(
    near(known.quantiles),
  );
  expect(
    [10, 15, 25].map((bins) => value(eceStatistic(scores, right, { bins, level: 0.95 }))),
  ).toEqual(near(known.ece));
  expect([0, 0.05, 0.1].map((margin) => value(escalationStatistic(cascade, margin)))).toEqual(
    near(known.escalation),
  );
});
