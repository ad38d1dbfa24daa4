// Expected values are counted from the rows in each test, unless a comment gives a formula.
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse.js';
import { IntegrityError } from '../../src/core/support/errors.js';
import { seededRandom, shuffled } from '../../src/stats/random.js';
import { studyOf, summarise, times } from './study.js';

const failed = { failure: 'timeout' };
const sure = (answer, confidence) => ({ answer, confidence });
const figure = async (measure, study) =>
  (await summarise({ ...study, measures: { m: { of: 'x', ...measure } } })).measures.m;

function noisy(rows = 120) {
  const random = seededRandom('noisy');
  const answer = () => ({ ...sure(random() < 0.7 ? 'a' : 'b', random()), latency_ms: random() });
  const list = () => Array.from({ length: rows }, answer);
  return { labels: times(rows, 'a'), answers: { x: list(), y: list(), z: list() } };
}

describe('failures', () => {
  const study = {
    labels: ['a', 'a', 'a', 'b', 'b'],
    answers: { x: ['a', 'b', failed, 'b', 'c'], y: ['a', 'a', 'a', failed, 'a'] },
  };

  test.each([
    [{ metric: 'accuracy' }, 2 / 5, 5],
    [{ metric: 'accuracy', answered_only: true }, 2 / 3, 3],
    [{ metric: 'accuracy', where: { gold: { not: 'a' } } }, 1 / 2, 2],
    [{ metric: 'accuracy_answered' }, 2 / 3, 3],
    [{ metric: 'accuracy_answered', minus: 'y' }, -1 / 2, 2],
    [{ metric: 'completion' }, 3 / 5, 5],
    [{ metric: 'recall', option: 'a' }, 1 / 3, 3],
    [{ metric: 'recall', option: 'a', answered_only: true }, 1 / 2, 2],
  ])('%o', async (measure, estimate, n) => {
    expect(await figure(measure, study)).toMatchObject({ estimate, n });
  });

  test('an answer outside the options fails, unless they were inferred', async () => {
    const declared = await summarise(study);
    expect(declared.candidates.x.questions.q.failures).toEqual({ timeout: 1, invalid: 1 });
    const inferred = await summarise({ ...study, question: { inferred: true } });
    expect(inferred.candidates.x.questions.q.failures).toEqual({ timeout: 1 });
    expect(inferred.warnings.join()).toContain('no label in the data on 1 of 5');
  });

  test('a candidate that never answers leaves nulls with reasons, and nothing JSON loses', async () => {
    const summary = await summarise({ labels: ['a'], answers: { x: [failed] } });
    expect(summary.candidates.x.questions.q.ece).toMatchObject({
      estimate: null,
      reason: 'x gave no answer.',
    });
    expect(JSON.parse(JSON.stringify(summary))).toEqual(summary);
  });
});

test('AUROC takes the confidence and ECE the probability; each stands in for the other', async () => {
  const both = [
    { ...sure('a', 0.1), probabilities: [0.9, 0.1] },
    { ...sure('b', 0.2), probabilities: [0.4, 0.6] },
  ];
  const y = both.map(({ answer, probabilities }) => ({ answer, probabilities }));
  const { candidates } = await summarise({ labels: ['a', 'a'], answers: { x: both, y } });
  expect(candidates.x.questions.q.auroc.estimate).toBe(0);
  expect(candidates.x.questions.q.ece.estimate).toBeCloseTo((0.1 + 0.6) / 2, 12);
  expect(candidates.y.questions.q.auroc.estimate).toBe(1);
  expect(candidates.y.questions.q.auroc.notes.join()).toContain('its probability stands in');
});

test('a cost that only some rows have says so', async () => {
  const answers = { x: [{ answer: 'a', cost_usd: 0.002 }, 'a'] };
  expect(await figure({ metric: 'cost' }, { labels: ['a', 'a'], answers })).toMatchObject({
    estimate: 2,
    n: 1,
    notes: ['x gave no cost on 1 of 2 rows, which are left out.'],
  });
});

test("the majority answer is train's, where there is a train split", async () => {
  const study = { labels: ['a', 'a', 'b'], answers: { x: times(3, 'a') } };
  const beats = async (train) =>
    (await summarise({ ...study, train })).candidates.x.questions.q.beats_majority;
  expect([await beats([]), await beats(['b'])]).toEqual([false, true]);
});

describe('intervals', () => {
  test.each(['accuracy', 'auroc', 'ece', 'latency_p95'])(
    'swapping negates a difference of %s',
    async (metric) => {
      const forth = await figure({ metric, minus: 'y' }, noisy());
      const back = await figure({ metric, of: 'y', minus: 'x' }, noisy());
      expect(forth.lower).toBeLessThan(forth.upper);
      expect([back.estimate, back.lower, back.upper]).toEqual(
        [forth.estimate, forth.upper, forth.lower].map((value) => expect.closeTo(-value, 14)),
      );
    },
  );

  test('neither the order of decisions nor another measure moves a figure', async () => {
    const m = { metric: 'auroc', of: 'x', over: 'y' };
    const alone = await summarise({ ...noisy(), measures: { m } });
    const input = studyOf({ ...noisy(), measures: { first: { ...m, of: 'z' }, m } });
    const other = await analyse({
      ...input,
      decisions: shuffled(input.decisions, seededRandom(1)),
    });
    expect({ ...other, measures: { m: other.measures.m } }).toEqual(alone);
  });

  test('copies of a row within a group add no certainty', async () => {
    const x = Array.from({ length: 1000 }, (_, row) => (row < 500 ? 'a' : 'b'));
    const groups = x.map((_, row) => `g${Math.floor(row / 10)}`);
    const study = { labels: times(1000, 'a'), answers: { x }, groups };
    // The design effect is 999 ÷ 99, so the rows are worth n = 1000 × 99 ÷ 999 × (t(999) ÷ t(99))².
    // SciPy's beta.ppf(0.025, n / 2, n / 2 + 1) gives the bound.
    expect(await figure({ metric: 'accuracy' }, study)).toMatchObject({
      method: 'clopper-pearson',
      n: 1000,
      groups: 100,
      lower: expect.closeTo(0.3966859378, 9),
      upper: expect.closeTo(1 - 0.3966859378, 9),
    });
    // 1.96 × √(0.25 ÷ 100) on each side.
    const resampled = await figure({ metric: 'accuracy', interval: 'bootstrap' }, study);
    expect(resampled).toMatchObject({ method: 'bootstrap', n: 1000, groups: 100 });
    expect((resampled.upper - resampled.lower) / 2).toBeCloseTo(0.098, 1.5);
  });

  // With no miss in n trials, the exact bound at tail risk r is r^(1/n).
  test.each([
    [undefined, 0.1],
    // A collapsed bootstrap gives way to exact bounds, or to none.
    ['bootstrap', null],
  ])('with interval: %s, identical rows count once for each group', async (interval, median) => {
    const x = times(50, { answer: 'a', latency_ms: 0.1 });
    const groups = x.map((_, row) => `g${row % 10}`);
    const of = (measure) =>
      figure({ ...measure, interval }, { labels: times(50, 'a'), answers: { x, y: x }, groups });
    expect((await of({ metric: 'accuracy' })).lower).toBeCloseTo(0.025 ** 0.1, 9);
    expect((await of({ metric: 'accuracy', minus: 'y' })).upper).toBeCloseTo(1 - 0.025 ** 0.1, 9);
    expect(await of({ metric: 'latency_p50' })).toMatchObject({ estimate: 0.1, lower: median });
  });

  test.each([
    [undefined, 'depends entirely on one row'],
    ['bootstrap', 'undefined in'],
  ])(
    'with interval: %s, one wrong answer leaves AUROC without bounds',
    async (interval, reason) => {
      const x = [...times(20, sure('a', 0.9)), ...times(20, sure('a', 0.1)), sure('b', 0.5)];
      expect(
        await figure({ metric: 'auroc', interval }, { labels: times(41, 'a'), answers: { x } }),
      ).toMatchObject({
        estimate: 0.5,
        lower: null,
        reason: expect.stringContaining(reason),
      });
    },
  );
});

describe('escalation', () => {
  const measure = { metric: 'escalation_rate', fallback: 'y' };
  const x = [sure('a', 0.9), sure('b', 0.7), sure('a', 0.7), failed];
  const study = { labels: times(4, 'a'), answers: { x, y: times(4, 'a') } };

  test('failures escalate, and ties stay together', async () => {
    expect((await figure(measure, study)).estimate).toBe(3 / 4);
  });

  test('a threshold from calibration is applied to test, and may miss the margin', async () => {
    const answers = { x: [sure('a', 0.6), sure('b', 0.3)], y: ['a', 'a'] };
    const calibration = { labels: ['a', 'a'], answers };
    const found = await figure(
      { ...measure, threshold_from: 'calibration' },
      { ...study, calibration },
    );
    expect(found.estimate).toBe(1 / 4);
    expect(found.notes[0]).toMatch(/below confidence 0.6.*misses the margin/);
  });
});

test.each([
  ['m > 0.5', 'm < 0.5', 'GO'],
  ['m < 0.5', 'm > 0.5', 'KILL'],
  ['m > 0.5', 'm > 0.6', 'AMBIGUOUS'],
  ['m.lower > 0.9', 'm.upper < 0.9', 'AMBIGUOUS'],
  ['m > 0.5', 'price > 1', 'INVALID'],
])('go %s, kill %s: %s', async (go, kill, verdict) => {
  const { hypotheses } = await summarise({
    labels: times(4, 'a'),
    answers: { x: times(4, 'a') },
    measures: { m: { metric: 'accuracy', of: 'x' }, price: { metric: 'cost', of: 'x' } },
    hypotheses: { H: { claim: '', go, kill } },
  });
  expect(hypotheses.H.verdict).toBe(verdict);
});

test('a missing, doubled or foreign decision is refused; a repeat is not scored', async () => {
  const input = studyOf({ labels: ['a', 'a'], answers: { x: ['a', 'a'] } });
  const [first, second] = input.decisions;
  for (const decisions of [
    [first],
    [first, second, first],
    [first, second, { ...first, item: '?' }],
  ]) {
    await expect(analyse({ ...input, decisions })).rejects.toThrow(IntegrityError);
  }
  const summary = await analyse({
    ...input,
    decisions: [first, second, { ...first, repeat: 1, answer: 'b' }],
  });
  expect(summary.candidates.x.questions.q.accuracy.estimate).toBe(1);
});
