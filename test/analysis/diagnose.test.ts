// Expected values: worked from the definitions, or from the formula that a test names.
import { expect, test } from 'vitest';
import { buildDocument } from '../../src/report/build-document.js';
import { eceFloor } from '../../src/stats/ece-floor.js';
import { riskCoverageCurve } from '../../src/stats/risk-coverage.js';
import { summarise, times } from './study.js';

const shown = (summary, view) => JSON.stringify(buildDocument(summary, view));

test('nll counts floored rows, and warns where only some rows have a distribution', async () => {
  const { measures } = await summarise({
    labels: ['a', 'b', 'a'],
    answers: { m: [...times(2, { answer: 'a', probabilities: [1, 0] }), 'a'] },
    measures: { nll: { metric: 'nll', of: 'm' } },
  });
  expect(measures.nll).toMatchObject({ estimate: expect.closeTo(Math.log(1e6) / 2, 9), n: 2 });
  expect(measures.nll.notes.join(' ')).toMatch(/distribution on 1 of 3.*harder.*1e-6 on 1 of 2/);
});

test('auroc_label takes P(yes) from a lone confidence, and keeps its ties', async () => {
  const { measures } = await summarise({
    question: { type: 'noul', options: ['no', 'yes'] },
    labels: ['yes', 'no', 'no'],
    answers: {
      m: [
        { answer: 'yes', confidence: 0.7 },
        { answer: 'no', confidence: 0.3 },
        { answer: 'no', confidence: 0.9 },
      ],
    },
    measures: { auc: { metric: 'auroc_label', of: 'm' } },
  });
  expect(measures.auc.estimate).toBe(0.75);
});

test('the report tells an ECE at its floor from one above it', async () => {
  const saying = (probability) => times(100, { answer: 'a', probability });
  const summary = await summarise({
    labels: [...times(68, 'a'), ...times(32, 'b')],
    answers: { honest: saying(0.7), bold: saying(0.9), bare: times(100, 'a') },
    measures: {
      mass: { metric: 'ece_equal_mass', of: 'honest' },
      debiased: { metric: 'ece_debiased', of: 'honest' },
    },
  });
  const atFloor = Object.values(summary.candidates).map(
    (it) => it.questions.q.diagnostics.ece_at_floor,
  );
  expect(atFloor).toEqual([true, false, null]);
  for (const figure of Object.values(summary.measures)) {
    expect(figure).toMatchObject({ method: 'widened bootstrap', lower: 0 });
  }
  expect(shown(summary, 'full')).toMatch(/at this sample size: honest 0\.036\./);
  expect(shown(summary, 'full')).toContain('honest 100.0%, bold 100.0%.');
  expect(shown(summary, 'glance')).not.toContain('most confused');
  expect(shown(summary, 'full')).toContain('most confused');
});

test("the floor of many fair coins follows Stirling's series", () => {
  const n = 100_000;
  const expected = (1 - 1 / (4 * n)) / Math.sqrt(2 * Math.PI * n);
  const { mean, deviation } = eceFloor(times(n, 0.5), 15);
  expect(mean).toBeCloseTo(expected, 11);
  expect(deviation).toBeCloseTo(Math.sqrt(0.25 / n - expected ** 2), 11);
});

test('a long curve is thinned to its steps, and ends with every row', () => {
  const rows = Array.from({ length: 1234 }, (_, row) => row);
  const curve = riskCoverageCurve(
    rows,
    rows.map((row) => row % 2),
    100,
  );
  expect(curve).toHaveLength(100);
  expect(curve.at(-1)).toEqual({ threshold: 0, coverage: 1, risk: 0.5 });
});
