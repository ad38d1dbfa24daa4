import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '../../../src/analysis/analyse.js';
import { recalibrate } from '../../../src/core/recalibration.js';
import { fitted, inputOf } from './studies.js';

// Expected values come from SciPy and scikit-learn, by oracle.py.
const oracle = JSON.parse(readFileSync(new URL('oracle.json', import.meta.url), 'utf8'));

test.each(Object.keys(oracle.cases))(
  'all three methods agree with the oracle: %s',
  async (name) => {
    const { rows, ...expected } = oracle.cases[name];
    const size = rows.find((row) => row.probabilities)?.probabilities.length ?? 4;
    const fit = async (method) =>
      (await fitted(inputOf({ rows, size, settings: { method } }))).recalibration;
    const [scaled] = Object.values((await fit('temperature')).fits);
    expect(scaled.temperature).toBeCloseTo(expected.temperature, 4);
    expect(scaled.floored).toBe(expected.floored);
    expect(scaled.at_bound).toBe(name.startsWith('never'));
    for (const method of ['platt', 'isotonic']) {
      const recalibration = await fit(method);
      oracle.probes.forEach((confidence, at) => {
        const { probability } = recalibrate(recalibration, 'q', { answer: 0, confidence });
        expect(probability).toBeCloseTo(expected[method][at], method === 'platt' ? 4 : 9);
      });
    }
  },
);

test('the summary and calibrated measures agree with the oracle on held-out rows', async () => {
  const { rows, temperature } = oracle.cases['overconfident, with zeros'];
  const measures = { ece: { metric: 'ece', of: 'm', calibrated: true } };
  const summary = await analyse(inputOf({ rows, test: oracle.test, size: 4, measures }));
  const { temperatures, recalibration, questions } = summary.candidates.m;
  const { before, after } = recalibration.questions.q;
  expect(temperatures).toEqual({ 'choice:3-5': expect.closeTo(temperature, 4) });
  for (const [metric, value] of Object.entries(oracle.after))
    expect(after[metric].estimate, metric).toBeCloseTo(value, 6);
  expect(summary.measures.ece.estimate).toBeCloseTo(oracle.after.ece, 6);
  expect(before.ece).toEqual(questions.q.ece);
  expect(JSON.parse(JSON.stringify(summary))).toEqual(summary);
});
