import { describe, expect, test } from 'vitest';
import { analyse } from '../../../src/analysis/analyse.js';
import { fitRecalibration, scopeOf } from '../../../src/analysis/calibration/fit-recalibration.js';
import { recalibrate } from '../../../src/core/recalibration.js';
import { buildDocument } from '../../../src/report/build-document.js';
import { seededRandom, shuffled } from '../../../src/stats/random.js';
import { fitTemperature, temper } from '../../../src/stats/temperature.js';
import { times } from '../study.js';
import { fitted, inputOf, optionsOf, threeInFour } from './studies.js';

// Expected values are worked by hand: a stated 0.9 that is right 3 times in 4 needs
// 9^(1/T) = 3, so T = 2; a stated 27/28 needs T = 3.

const FAILURE = { label: 0, failure: 'timeout' };
const NOUL = { type: 'noul', options: ['no', 'yes'] };

/** Rounded distributions; some answers trail the top, some give only a confidence, some fail. */
function messyRows(count, seed) {
  const tape = shuffled([...Array(count * 4).keys()], seededRandom(seed, 'rows'));
  return Array.from({ length: count }, (_, at) => {
    const weights = tape.slice(at * 4, at * 4 + 4).map((value) => (value + 1) ** 4);
    const total = weights.reduce((sum, weight) => sum + weight);
    const probabilities = weights.map((weight) => Math.round((100 * weight) / total) / 100);
    const top = weights.indexOf(Math.max(...weights));
    const [answer, label] = [at % 7 ? top : (top + 1) % 4, at % 3 ? top : at % 4];
    if (at % 11 === 0) return FAILURE;
    return { answer, label, confidence: 0.8, ...(at % 5 && { probabilities }) };
  });
}

describe.each(['temperature', 'platt', 'isotonic'])('%s', (method) => {
  const input = (seed, test = messyRows(60, seed + 100)) =>
    inputOf({ rows: messyRows(90, seed), test, size: 4, settings: { method } });

  test.each([1, 2, 3])('changes no answer, and a live answer gets the same bits', async (seed) => {
    const rows = messyRows(60, seed + 100);
    const { study, recalibration } = await fitted(input(seed, rows));
    const stored = JSON.parse(JSON.stringify(recalibration));
    const after = study.calibrated.columns('m', 'q', 'test');
    rows.forEach((row, at) => {
      if (row.failure) return expect(after.probability[at]).toBeNaN();
      const live = recalibrate(stored, 'q', row);
      expect([live.answer, after.answer[at]]).toEqual([row.answer, row.answer]);
      expect(after.probability[at]).toBe(live.probability);
      expect(after.confidence[at]).toBe(live.confidence);
      if (!row.probabilities) return expect(after.labelProbability[at]).toBeNaN();
      expect(after.labelProbability[at]).toBe(live.probabilities[row.label]);
      expect(live.probabilities.reduce((sum, share) => sum + share)).toBeCloseTo(1, 12);
    });
  });

  test('depends on neither the test rows nor the order of decisions', async () => {
    const other = input(1, messyRows(30, 9));
    other.decisions = shuffled(other.decisions, seededRandom(1, 'order'));
    expect((await fitted(other)).recalibration).toEqual((await fitted(input(1))).recalibration);
  });
});

test('no temperature reorders the options', () => {
  const rows = messyRows(100, 5).filter((row) => row.probabilities);
  const order = (shares) => shares.flatMap((a) => shares.map((b) => Math.sign(a - b)));
  for (const { probabilities } of rows)
    for (const temperature of [0.05, 0.7, 20])
      expect(order(temper(probabilities, temperature))).toEqual(order(probabilities));
});

test('float error splits no tie', () => {
  expect(temper([1 - 0.7, 0.7], 1.7)[1]).toBe(temper([0.7, 0.3], 1.7)[0]);
  for (const temperature of [0.3, 1.3, 1.7, 2.9])
    expect(temper([0.61, 0.27, 0.12, 0], temperature)).toEqual(
      temper([0, 0.12, 0.27, 0.61], temperature).reverse(),
    );
});

test('a noul at one half stays yes, at one half', async () => {
  const test = [{ answer: 1, label: 1, probabilities: [0.5, 0.5] }];
  const { study } = await fitted(inputOf({ rows: threeInFour(52), test, question: NOUL }));
  const { answer, probability } = study.calibrated.columns('m', 'q', 'test');
  expect([answer[0], probability[0]]).toEqual([1, 0.5]);
});

test('uniform distributions keep T = 1', () => {
  expect(fitTemperature(times(60, { probabilities: [0.5, 0.5], label: 0 }))).toBe(1);
});

test('buckets end at 2, 5 and 10 options', () => {
  const bucket = (size) => scopeOf({ type: 'score', options: optionsOf(size) }, 'bucket');
  expect([2, 3, 5, 6, 10, 11].map(bucket)).toEqual(
    ['2', '3-5', '3-5', '6-10', '6-10', '11+'].map((size) => `score:${size}`),
  );
});

test('a fit needs 50 answers, and failures are not among them', async () => {
  const fit = async (count) =>
    (await fitted(inputOf({ rows: [...threeInFour(count), ...times(9, FAILURE)] }))).recalibration
      .fits['choice:2'];
  expect(await fit(49)).toMatchObject({ temperature: 1, rows: 49, fallback: 'unfitted' });
  expect(await fit(50)).toMatchObject({ rows: 50, fallback: null });
});

describe('scopes', () => {
  /** q and twin share a bucket, wide is a choice of another size, and flag is a noul. */
  async function temperatures(by) {
    const input = inputOf({ rows: threeInFour(32), settings: { by } });
    const { questions } = input.lock.resolved;
    const asked = [...input.decisions];
    const more = { twin: {}, wide: { options: optionsOf(6) }, flag: { type: 'noul' } };
    for (const [name, shape] of Object.entries(more)) {
      questions[name] = { ...questions.q, name, ...shape };
      for (const { labels } of Object.values(input.dataset).flat()) labels[name] = labels.q;
      const confidence = name === 'wide' ? 27 / 28 : 0.9;
      input.decisions.push(...asked.map((it) => ({ ...it, question: name, confidence })));
    }
    const { fits } = (await fitted(input)).recalibration;
    return Object.fromEntries(Object.entries(fits).map(([at, fit]) => [at, fit.temperature]));
  }
  // The root of Σ logit(p) × (σ(logit(p)/T) − 3/4) = 0, by scipy.optimize.brentq.
  const [choice, all] = [expect.closeTo(2.400386, 5), expect.closeTo(2.306576, 5)];

  test.each([
    ['bucket', { 'choice:2': expect.closeTo(2, 9), 'choice:6-10': choice, 'noul:2': 1 }],
    ['type', { choice, noul: 1 }],
    ['question', { q: choice, twin: choice, wide: choice, flag: 1 }],
    ['global', { global: all }],
  ])('by %s', async (by, expected) => expect(await temperatures(by)).toEqual(expected));
});

test('a subset of the calibration rows is fitted alone', async () => {
  const { study } = await fitted(
    inputOf({ rows: [...threeInFour(52), ...threeInFour(52, 27 / 28)] }),
  );
  const temperature = (keep) =>
    fitRecalibration(study, 'm', study.spec.calibration, keep).fits['choice:2'].temperature;
  expect(temperature((_, row) => row < 52)).toBeCloseTo(2, 9);
  expect(temperature((_, row) => row >= 52)).toBeCloseTo(3, 9);
});

test('a candidate with no calibration answers keeps T = 1, and every view says so', async () => {
  const rows = times(60, { label: 0, failure: 'missing' });
  const measures = { ece: { metric: 'ece', of: 'm', calibrated: true } };
  const summary = await analyse(inputOf({ rows, test: threeInFour(8), measures }));
  const note = 'm has no calibration answer with a probability or confidence, so it keeps T = 1.';
  expect(summary.candidates.m.temperatures).toEqual({ 'choice:2': 1 });
  expect(summary.measures.ece.estimate).toBeCloseTo(0.15, 9);
  expect(summary.measures.ece.notes).toContain(note);
  const { sections } = buildDocument(summary, 'full');
  const section = sections.find(({ title }) => title?.startsWith('Recalibration'));
  expect(JSON.stringify(section)).toContain(note);
});

test('analysis refuses a dataset whose calibration and test splits share an id', async () => {
  const input = inputOf({ rows: threeInFour(52) });
  input.dataset.calibration[3].id = 'test:3';
  input.decisions.find(({ item }) => item === 'calibration:3').item = 'test:3';
  await expect(analyse(input)).rejects.toThrow('share ids: ');
});
