// Expected values come from SciPy and statsmodels, through test/stats/interval-oracle.py.
import { expect, test } from 'vitest';
import { choicesFor } from '../../src/analysis/intervals/interval-choice.js';
import { METRICS } from '../../src/analysis/metrics/table.js';
import { measureProblems } from '../../src/analysis/measures/resolve-measure.js';
import { seededRandom } from '../../src/stats/random.js';
import oracle from '../stats/interval-oracle.json';
import { summarise, times } from './study.js';

const { grouped } = oracle;
const accuracy = { metric: 'accuracy', of: 'x' };
const answersOf = (hits) => hits.map((hit) => (hit ? 'a' : 'b'));
const near = ([lower, upper]) => ({
  lower: expect.closeTo(lower, 9),
  upper: expect.closeTo(upper, 9),
});

async function figure(measure, answers, groups = undefined) {
  const labels = times(answers.x.length, 'a');
  const study = { labels, answers, groups: groups?.map(String), measures: { m: measure } };
  return (await summarise({ ...study, resamples: 200 })).measures.m;
}

test('a calibrated model at n = 200 is not killed by ece.lower > 0.05', async () => {
  const results = [];
  for (let seed = 0; seed < 100; seed++) {
    const random = seededRandom('calibrated', seed);
    const x = times(200, 0).map(() => {
      const probability = 1 - 0.7 * random();
      return { answer: random() < probability ? 'a' : 'b', probability };
    });
    const { measures, hypotheses } = await summarise({
      labels: times(200, 'a'),
      answers: { x },
      measures: { ece: { metric: 'ece', of: 'x' } },
      hypotheses: { H: { claim: '', go: 'ece.upper < 0.05', kill: 'ece.lower > 0.05' } },
      resamples: 300,
    });
    results.push({ estimate: measures.ece.estimate, verdict: hypotheses.H.verdict });
  }
  // The estimate alone would kill most of them.
  expect(results.filter(({ estimate }) => estimate > 0.05).length).toBeGreaterThan(50);
  expect(results.filter(({ verdict }) => verdict === 'KILL')).toEqual([]);
}, 60_000);

test('near 1, the exact interval agrees with statsmodels', async () => {
  const x = [...times(49, 'a'), 'b'];
  const exact = await figure({ ...accuracy, interval: 'exact' }, { x });
  expect(exact).toMatchObject({ ...near(oracle.exact), method: 'clopper-pearson', notes: [] });
});

test('score allows for groups, and for pairs', async () => {
  const score = { ...accuracy, interval: 'score' };
  const lone = await figure(score, { x: answersOf(grouped.hits) }, grouped.groups);
  // Wilson's lower bound is above the one that allows for all that eight groups could have missed.
  expect(lone).toMatchObject(near([(35 / 48) * 0.025 ** (1 / 8), grouped.score[1]]));
  const answers = { x: times(50, 'a'), y: [...times(48, 'a'), 'b', 'b'] };
  const paired = await figure({ ...score, minus: 'y' }, answers);
  expect(paired).toMatchObject({ ...near(oracle.tango[1][4]), method: 'tango' });
});

test("bootstrap gives a proportion of independent rows Wilson's interval", async () => {
  const x = [...times(39, 'a'), 'b'];
  const found = await figure({ ...accuracy, interval: 'bootstrap' }, { x });
  // statsmodels: proportion_confint(39, 40, method="wilson").
  expect(found).toMatchObject({ ...near([0.8711863104, 0.9955731685]), method: 'wilson' });
});

test("widened stretches the bootstrap by Student's t", async () => {
  const x = grouped.hits.map((_, row) => ({ answer: 'a', latency_ms: 100 + row }));
  const median = { metric: 'latency_p50', of: 'x' };
  const plain = await figure({ ...median, interval: 'bootstrap' }, { x }, grouped.groups);
  const wide = await figure({ ...median, interval: 'widened' }, { x }, grouped.groups);
  expect((wide.upper - wide.lower) / (plain.upper - plain.lower)).toBeCloseTo(grouped.stretch, 9);
});

test('too few rows leave an exact p95 open above', async () => {
  const x = times(71, 0).map((_, row) => ({ answer: 'a', latency_ms: row + 1 }));
  expect(await figure({ metric: 'latency_p95', of: 'x', interval: 'exact' }, { x })).toMatchObject({
    lower: oracle.order[2][3][0],
    upper: null,
    reason: expect.stringContaining('72 independent rows'),
  });
});

test('one group gives no interval', async () => {
  const one = await figure({ ...accuracy, interval: 'score' }, { x: ['a', 'b'] }, [0, 0]);
  expect(one).toMatchObject({ estimate: 0.5, lower: null, upper: null, method: 'none' });
});

test('every method that check allows gives bounds', async () => {
  const random = seededRandom('every method');
  const labels = times(80, 0).map(() => (random() < 0.5 ? 'a' : 'b'));
  const side = () =>
    labels.map(() => {
      const share = random();
      const probabilities = [share, 1 - share];
      return {
        answer: share > 0.5 ? 'a' : 'b',
        probabilities,
        latency_ms: random(),
        cost_usd: random(),
      };
    });
  const measures = [...METRICS]
    .filter(([, { gated, probed, points }]) => !gated && !probed && !points)
    .filter(([name, { questionTypes }]) => questionTypes.includes('choice') && name !== 'flip_rate')
    .flatMap(([metric]) => {
      const lone = { metric, of: 'x', option: 'a', fallback: 'y', k: 1 };
      return [lone, { ...lone, minus: 'y' }];
    })
    .flatMap((measure) => choicesFor(measure).map((interval) => ({ ...measure, interval })));
  const answers = { x: side(), y: side() };
  const summary = await summarise({ labels, answers, measures: { ...measures }, resamples: 100 });
  for (const { lower, upper, reason } of Object.values(summary.measures))
    expect(reason !== undefined || lower <= upper).toBe(true);
});

test.each([
  { metric: 'auroc', interval: 'exact' },
  { metric: 'ece', interval: 'jackknife' },
  { metric: 'accuracy', over: 'y', interval: 'score' },
  { metric: 'accuracy', average: 'groups', interval: 'score' },
  { metric: 'latency_p50', minus: 'y', interval: 'exact' },
])('check refuses %o', (measure) => {
  const context = { candidates: ['x', 'y'], questions: { q: { type: 'choice' } }, hasGroups: true };
  expect(measureProblems({ ...measure, of: 'x' }, context)).toMatchObject([{ path: ['interval'] }]);
});
