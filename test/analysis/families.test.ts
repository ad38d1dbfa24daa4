import { expect, test } from 'vitest';
import { holmAdjusted, mcnemarExact } from '../../src/stats/p-values.js';
import { summarise, times } from './study.js';
import oracle from './paired-oracle.json';

test.each(oracle.mcnemar)('McNemar of $wins and $losses is that of statsmodels', (known) => {
  expect(mcnemarExact(known.wins, known.losses)).toBeCloseTo(known.p, 10);
});

test.each(oracle.holm)('Holm is that of statsmodels on $p', ({ p, adjusted }) => {
  expect(holmAdjusted(p)).toEqual(adjusted.map((value) => expect.closeTo(value, 12)));
});

// x alone is right on 9 rows, y alone on 1, and both on 30.
const paired = {
  labels: times(40, 'a'),
  answers: {
    x: [...times(9, 'a'), 'b', ...times(30, 'a')],
    y: [...times(9, 'b'), 'a', ...times(30, 'a')],
  },
  measures: {
    gain: { metric: 'accuracy', of: 'x', minus: 'y' },
    x: { metric: 'accuracy', of: 'x' },
    y: { metric: 'accuracy', of: 'y' },
  },
  hypotheses: {
    H1: { claim: '', go: 'gain.lower > 0 and x > 0.5', kill: 'gain.upper < 0' },
    H2: { claim: '', go: 'x.lower > 0.99 or gain.lower > 0.5', kill: 'x.upper < 0.5' },
  },
};

test('a correction widens the intervals of hypotheses, with one chance for each side of an or', async () => {
  const { measures, family } = await summarise({ ...paired, spec: { correction: 'bonferroni' } });
  expect(family.size).toBe(3);
  expect(measures.x.lower).toBeCloseTo(oracle.exact_39_of_40_at_a_third_of_the_risk, 9);
  expect(measures.y.level).toBe(0.95);
  // 2 × (1 + 10) ÷ 2¹⁰
  const p = 22 / 1024;
  expect(measures.gain.mcnemar).toEqual({
    first_only: 9,
    second_only: 1,
    p: expect.closeTo(p, 12),
    p_holm: expect.closeTo(3 * p, 12),
  });
});

test('rows that share groups get no McNemar p-value', async () => {
  const groups = paired.labels.map((_, row) => `g${row % 8}`);
  expect((await summarise({ ...paired, groups })).measures.gain.mcnemar.p).toBeNull();
});

test('one failed check makes every verdict INVALID', async () => {
  const verdicts = async (checks) =>
    Object.values((await summarise({ ...paired, spec: { checks } })).hypotheses).map(
      (it) => it.verdict,
    );
  expect(await verdicts(['y.n == 40'])).toEqual(['GO', 'AMBIGUOUS']);
  expect(await verdicts(['y.n == 40', 'y >= 0.8'])).toEqual(['INVALID', 'INVALID']);
});
