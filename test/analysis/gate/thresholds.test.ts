// The most errors that pass, and the least rows, are SciPy's binom, printed by oracle.py.
import { expect, test } from 'vitest';
import { fitGate } from '../../../src/analysis/gate/gated-study.js';
import { tierOf } from '../../../src/core/policy.js';
import { certifyThreshold, rowsToCertify } from '../../../src/stats/certify-threshold.js';
import { fitted } from '../calibration/studies.js';
import { studyOf, times } from '../study.js';
import { block, compared, gated, settingsOf } from './studies.js';

const TEMPERATURE = { calibration: { method: 'temperature', by: 'bucket' } };
const ONE = { max_error: 0.05, grid: [0.9] };
const gateOf = async (gate, rows, rest = {}) =>
  (await compared({ gate, calibration: { m: rows }, ...rest })).candidates.m;

test.each([
  [200, 0.05, 0.05, 4],
  [1000, 0.05, 0.05, 38],
  [1000, 0.05, 0.0025, 31],
  [400, 0.1, 0.0125, 26],
])('%i rows certify %f at risk %f with at most %i errors', (rows, maxError, risk, most) => {
  const at = (errors) => certifyThreshold([{ threshold: 0.9, rows, errors }], maxError, risk);
  expect([at(most), at(most + 1)]).toEqual([0.9, null]);
});

test('a threshold that passes hands its risk down, and one that fails does not', () => {
  const below = (errorsAbove, errors) =>
    certifyThreshold(
      [
        { threshold: 0.5, rows: 1000, errors },
        { threshold: 0.9, rows: 200, errors: errorsAbove },
      ],
      0.05,
      0.05,
    );
  expect([below(3, 38), below(3, 39)]).toEqual([0.5, 0.9]);
  expect([below(4, 36), below(4, 37)]).toEqual([0.5, null]);
});

test('the risk is shared among the candidates that compete', async () => {
  const threshold = async (wrong, candidates) => {
    const rows = block(1000, 0.9, wrong);
    const found = await compared({
      gate: { ...ONE, candidates },
      calibration: { m: rows, n: rows },
    });
    return found.candidates.m.threshold;
  };
  expect(await threshold(36, ['m', 'n'])).toBe(0.9);
  expect(await threshold(37, ['m', 'n'])).toBeNull();
  expect(await threshold(38, ['m'])).toBe(0.9);
});

test('equal confidences share a tier, in whatever order they come', async () => {
  const rows = [...block(200, 0.95), ...block(200, 0.8, 60).reverse()];
  for (const order of [rows, rows.toReversed()]) {
    const found = await gateOf({ max_error: 0.05 }, order);
    expect(found).toMatchObject({ threshold: 0.95, coverage: { estimate: 0.5 } });
  }
});

test('it acts where certified, asks where mostly right, and escalates the rest and failures', async () => {
  const rows = [
    ...block(200, 0.9),
    ...block(100, 0.7, 30),
    ...block(60, 0.3, 40),
    ...times(40, { failure: 'timeout' }),
  ];
  const gate = { max_error: 0.05, grid: [0.3, 0.7, 0.9] };
  expect(await gateOf(gate, rows)).toMatchObject({
    policy: { act: 0.9, ask: 0.7 },
    tiers: { act: 0.5, ask: 0.25, escalate: 0.25 },
    selective_error: { estimate: 0, n: 200 },
  });
  expect((await gateOf({ ...gate, ask_error: 0.2 }, rows)).policy.ask).toBeNull();
});

test('an answer named like a property of Object has no thresholds of its own', () => {
  expect(tierOf({ act: 0.5, ask: null, by_answer: {} }, 'constructor', 0.5)).toBe('act');
});

test('a dearer answer must meet a lower error, at a share of the risk', async () => {
  // At risk 0.025, 400 rows allow 28 errors at 10% and 11 at 5%.
  const found = async (wrongA, wrongB, error_costs) => {
    const labelled = (count, wrong, answer, other) =>
      times(count, 0).map((_, at) => ({
        answer,
        confidence: 0.9,
        label: at < wrong ? other : answer,
      }));
    const rows = [...labelled(400, wrongA, 'a', 'b'), ...labelled(400, wrongB, 'b', 'a')];
    const gate = { max_error: 0.1, grid: [0.9], error_costs };
    return (await gated({ gate, calibration: { m: rows } })).gate.candidates.m;
  };
  expect(await found(28, 11, { b: 2 })).toMatchObject({
    policy: { act: 0.9, by_answer: { b: { act: 0.9 } } },
    selective_error: { estimate: expect.closeTo(39 / 800, 9) },
    weighted_error: { estimate: expect.closeTo(50 / 800, 9) },
  });
  expect((await found(29, 11, { b: 2 })).policy.act).toBeNull();
  // Only the ratio of the costs matters.
  expect(await found(28, 12, { a: 0.5 })).toMatchObject({
    policy: { act: 0.9, by_answer: { b: { act: null } } },
    coverage: { estimate: 0.5 },
  });
});

test('the rows needed are at most a tenth above the least that would do', () => {
  const needed = rowsToCertify([{ threshold: 0, rows: 10, errors: 0 }], 10, 0.05, 0.05);
  expect(needed).toBeGreaterThanOrEqual(59);
  expect(needed).toBeLessThanOrEqual(66);
  expect(rowsToCertify([{ threshold: 0, rows: 100, errors: 5 }], 100, 0.05, 0.05)).toBeNull();
});

test.each([
  ['without a recalibration', {}],
  ['with a temperature', TEMPERATURE],
])('the number of rows that is said to do does, %s', async (_, spec) => {
  const gate = { max_error: 0.02, grid: [0] };
  const { reason, threshold } = await gateOf(gate, block(40, 0.9), { spec });
  expect(threshold).toBeNull();
  const [, rows] = /^40 calibration rows are too few .* about (\d+) would do$/.exec(reason);
  expect((await gateOf(gate, block(Number(rows), 0.9), { spec })).threshold).toBe(0);
});

test('failing on every calibration row is not called erring', async () => {
  const found = await gateOf(ONE, times(9, { failure: 'error' }), { test: { m: block(9, 0.9) } });
  expect(found.reason).toBe('no calibration row was answered');
});

test('a temperature takes no row from the certificate, and moves no threshold', async () => {
  // At this risk 72 clean rows are needed, so every row counts.
  const settings = settingsOf({ max_error: 0.05, delta: 0.025, grid: [0.9] }, ['m']);
  const fit = async (rows, wrongRow = -1) => {
    const m = block(rows, 0.9).map((row, at) => (at === wrongRow ? { ...row, answer: 'b' } : row));
    const calibration = { labels: times(rows, 'a'), answers: { m } };
    const { study } = await fitted(
      studyOf({ labels: ['a'], answers: { m: ['a'] }, calibration, spec: TEMPERATURE }),
    );
    return fitGate(study, settings, 'm');
  };
  const clean = await fit(72);
  expect(clean).toMatchObject({ rows: 72, policy: { act: 0.9, uncalibrated: true } });
  expect((await fit(71)).policy.act).toBeNull();
  for (let row = 0; row < 72; row++) {
    const { recalibration, policy } = await fit(72, row);
    expect(policy.act).toBeNull();
    expect(recalibration).not.toEqual(clean.recalibration);
  }
});
