// Expected values come from SciPy, through test/stats/design-oracle.py, or from a hand calculation.
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse.js';
import { areTied } from '../../src/analysis/intervals/dependence.js';
import { incompleteBeta, studentCriticalValue } from '../../src/stats/beta.js';
import { studyOf, times } from './study.js';
import oracle from '../stats/design-oracle.json';

const near = ([lower, upper], digits = 6) => ({
  lower: expect.closeTo(lower, digits),
  upper: expect.closeTo(upper, digits),
});
const said = (hit) => (hit ? 'a' : 'b');
const rowsOf = (count, make) => Array.from({ length: count }, (_, row) => make(row));

/** Every label is "a" unless given. `item` adds fields to each test item. */
function summarise({ answers, item = () => ({}), ...rest }) {
  const labels = times(answers.x.length, 'a');
  const input = studyOf({ labels, answers, resamples: 400, ...rest });
  input.dataset.test.forEach((one, row) => Object.assign(one, item(row)));
  return analyse(input);
}

const figure = async (measure, study) =>
  (await summarise({ ...study, measures: { m: { of: 'x', ...measure } } })).measures.m;

test.each(oracle.beta)('the incomplete beta function at %f, %f, %f', (x, a, b, expected) => {
  expect(incompleteBeta(x, a, b)).toBeCloseTo(expected, 9);
});

test.each(oracle.student)("Student's t with %f degrees of freedom", (freedom, expected) => {
  expect(studentCriticalValue(0.95, freedom)).toBeCloseTo(expected, 7);
});

test('on unequal groups, each kind of figure agrees with SciPy and has no note', async () => {
  const x = oracle.first.map((hit, row) => ({
    answer: said(hit),
    confidence: oracle.scores[row],
    latency_ms: oracle.latency[row],
  }));
  const measures = {
    accuracy: { metric: 'accuracy', of: 'x' },
    difference: { metric: 'accuracy', of: 'x', minus: 'y' },
    ratio: { metric: 'accuracy', of: 'x', over: 'y' },
    auroc: { metric: 'auroc', of: 'x' },
    median: { metric: 'latency_p50', of: 'x' },
  };
  const summary = await summarise({
    answers: { x, y: oracle.second.map(said) },
    groups: oracle.groups.map(String),
    measures,
  });
  for (const name of Object.keys(measures))
    expect(summary.measures[name], name).toMatchObject({ ...near(oracle[name]), notes: [] });
  expect(summary.warnings).toEqual([]);
});

test('a share of the text allows for unequal sizes, and for large rows that were missed', async () => {
  const saved = await figure(
    { metric: 'tokens_saved' },
    {
      answers: { x: oracle.first.map(said) },
      groups: oracle.groups.map(String),
      item: (row) => ({ cells: { size: oracle.latency[row] } }),
      spec: { point: { type: 'compaction', shortcut: 'a', size: 'size', unit: 'tokens' } },
    },
  );
  expect(saved).toMatchObject(near(oracle.saved));
});

test('errors that fill small groups could also have filled a large one', async () => {
  // Four of 20 groups of 5 are all wrong, and 20 groups of 50 are all right. The rows are worth
  // 1100² ÷ 50,500, and SciPy's beta.ppf(0.025, 23.5248, 1.4356) gives the bound.
  const groups = rowsOf(1100, (row) => `g${row < 100 ? Math.floor(row / 5) : 20 + (row % 20)}`);
  const answers = { x: rowsOf(1100, (row) => said(row >= 20)) };
  expect((await figure({ metric: 'accuracy' }, { answers, groups })).lower).toBeCloseTo(0.82545, 4);
});

test('a mean over groups has the degrees of freedom of the groups in which it is defined', async () => {
  // Only 3 of 30 groups have a wrong answer. Their AUROCs are 1/4, 2/4 and 3/4. Leaving one out
  // moves the mean by 1/8, 0 or 1/8, and Student's t with 2 degrees of freedom is 4.302653.
  const x = rowsOf(150, (row) => ({
    answer: said(row >= 15 || row % 5 !== 1 + Math.floor(row / 5)),
    confidence: (row % 5) / 5,
  }));
  const groups = rowsOf(150, (row) => `g${Math.floor(row / 5)}`);
  const found = await figure({ metric: 'auroc', average: 'groups' }, { answers: { x }, groups });
  const odds = Math.exp(4 * 4.302653 * Math.sqrt((2 / 64) * (29 / 30)));
  expect(found).toMatchObject({ estimate: 0.5, ...near([1 / (1 + odds), odds / (1 + odds)]) });
});

test('more errors in groups never give a better bound, alone or in a comparison', async () => {
  const groups = rowsOf(840, (row) => `g${row % 84}`);
  const lowers = [];
  for (const errors of [0, 1, 2, 10, 40]) {
    const answers = { x: rowsOf(840, (row) => said(row >= errors)), y: times(840, 'a') };
    const measures = {
      alone: { metric: 'accuracy', of: 'x' },
      gain: { metric: 'accuracy', of: 'x', minus: 'y' },
    };
    const { alone, gain } = (await summarise({ answers, groups, measures })).measures;
    lowers.push([alone.lower, gain.lower]);
  }
  expect(lowers[0]).toEqual([0, 1].map((less) => expect.closeTo(0.025 ** (1 / 84) - less, 9)));
  for (const side of [0, 1]) {
    const bounds = lowers.map((pair) => pair[side]);
    expect(bounds).toEqual(bounds.toSorted((a, b) => b - a));
  }
});

test('a perfect AUROC has a lower bound, and one swapped pair does not raise it', async () => {
  const x = rowsOf(60, (row) => ({ answer: said(row >= 20), confidence: row / 60 }));
  const perfect = await figure({ metric: 'auroc' }, { answers: { x } });
  const unseen = 1 - 0.025 ** (1 / 20);
  expect(perfect).toMatchObject({ estimate: 1, ...near([1 - (unseen + unseen ** 2) / 2, 1]) });
  x[19].confidence = 20.5 / 60;
  expect((await figure({ metric: 'auroc' }, { answers: { x } })).lower).toBeLessThanOrEqual(
    perfect.lower,
  );
});

test('interval: bootstrap gives the plain percentiles of resampled groups, and a warning', async () => {
  // Two of five equal groups are all right, so a resample holds Binomial(5, 0.4) of them. It holds
  // none with a chance of 7.8%, at least four with 8.7%, and all five with 1.0%.
  const chosen = await figure(
    { metric: 'accuracy', interval: 'bootstrap' },
    {
      answers: { x: rowsOf(50, (row) => said(row % 5 < 2)) },
      groups: rowsOf(50, (row) => `g${row % 5}`),
      resamples: 4000,
    },
  );
  expect(chosen).toMatchObject({ estimate: 0.4, ...near([0, 0.8], 12), method: 'bootstrap' });
  expect(chosen.notes.join()).toContain('only 5 groups');
});

test('a score that is constant within each fold has an AUROC of 0.5', async () => {
  // Fold 0 has more yeses, and so was scored by a model that saw fewer.
  const labels = rowsOf(40, (row) => (row % 20 < (row < 20 ? 15 : 5) ? 'yes' : 'no'));
  const x = rowsOf(40, (row) => ({
    answer: 'no',
    probabilities: row < 20 ? [0.75, 0.25] : [0.6, 0.4],
  }));
  const study = {
    labels,
    answers: { x },
    question: { type: 'noul', options: ['no', 'yes'] },
    item: (row) => ({ fold: Number(row >= 20) }),
    spec: { dataset: { folds: 2 } },
  };
  expect((await figure({ metric: 'auroc_label' }, study)).estimate).toBe(0.5);
});

test('errors that come in one period widen the interval of a time split', async () => {
  const study = { answers: { x: rowsOf(200, (row) => said(row >= 40)) } };
  const timed = await figure({ metric: 'accuracy' }, { ...study, item: (time) => ({ time }) });
  // Two of ten blocks are all wrong, which is like 8 hits in 10 rows or fewer.
  expect(timed.lower).toBeLessThan(0.4439);
  expect(timed.allows_for).toEqual(['time']);
});

test('a latency ratio is taken over rounds', async () => {
  // A busy spell slows x in 12 of 20 rounds, and y in the other 8.
  const side = (isSlow, withRounds) =>
    rowsOf(1000, (row) => {
      const round = Math.floor(row / 50);
      return {
        answer: 'a',
        latency_ms: (isSlow(round) ? 13 : 10) + (row % 50) / 100,
        ...(withRounds && { round }),
      };
    });
  const lower = async (withRounds) => {
    const answers = {
      x: side((round) => round < 12, withRounds),
      y: side((round) => round >= 12, withRounds),
    };
    return (await figure({ metric: 'latency_p50', over: 'y' }, { answers })).lower;
  };
  expect(await lower(false)).toBeGreaterThan(1.2);
  expect(await lower(true)).toBeLessThan(1);
});

test('a lead that comes from one group is a tie', () => {
  const hits = [new Uint8Array(100).fill(1), new Uint8Array(100).fill(1, 10)] as const;
  const tied = (groups) => {
    const { lock, dataset } = studyOf({ labels: times(100, 'a'), answers: {}, groups });
    return areTied({ spec: lock.resolved, dataset }, 'test', ...hits);
  };
  expect(tied(rowsOf(100, (row) => `g${Math.floor(row / 10)}`))).toBe(true);
  expect(tied(undefined)).toBe(false);
});

test('an or in a kill rule counts in the correction', async () => {
  const hypotheses = {
    H: { claim: '', go: 'm.lower > 0.5', kill: 'm.upper < 0.5 or m.upper < 0.4' },
  };
  const study = { answers: { x: times(9, 'a') }, hypotheses, spec: { correction: 'bonferroni' } };
  expect((await figure({ metric: 'accuracy' }, study)).level).toBe(0.975);
});

test('a hindsight escalation rate comes with its cross-fitted figure', async () => {
  // Hindsight keeps the four rows above the error. Without the error in sight, a threshold keeps it,
  // and without row 6 the threshold rises above that row.
  const x = rowsOf(10, (row) => ({ answer: said(row !== 5), confidence: row / 10 }));
  const found = await figure(
    { metric: 'escalation_rate', fallback: 'y' },
    { answers: { x, y: times(10, 'a') } },
  );
  expect(found).toMatchObject({ estimate: 0.6, cross_fitted: { estimate: 0.6, n: 10 } });
  expect(found.notes.join()).toContain('misses the margin: its accuracy is 0.9000 against 1.0000');
});

test.each([
  { failure: 'timeout', wait_ms: 5000 },
  { answer: 'a', latency_ms: 10, wait_ms: 5010, attempts: [{ ms: 5000, outcome: 'timeout' }] },
])('a latency rule says when timeouts would change its verdict', async (slow) => {
  const { hypotheses } = await summarise({
    answers: {
      x: rowsOf(200, (row) => (row % 4 ? { answer: 'a', latency_ms: 10 + row / 100 } : slow)),
    },
    measures: { p95: { metric: 'latency_p95', of: 'x' } },
    hypotheses: { H: { claim: '', go: 'p95.upper < 100', kill: 'p95.lower > 100' } },
  });
  expect(hypotheses.H.verdict).toBe('GO');
  expect(hypotheses.H.sensitivity).toContainEqual(
    expect.objectContaining({ change: 'timeouts counted as slow answers', verdict: 'KILL' }),
  );
});
