// Expected values are counted by hand from the blocks of rows.
import { expect, test } from 'vitest';
import { analyse } from '../../../src/analysis/analyse.js';
import { frontierOf } from '../../../src/analysis/gate/compare-gates.js';
import { studyOf, times } from '../study.js';
import { block, compared, gated, mixed, settingsOf } from './studies.js';

const GATE = { max_error: 0.05, grid: [0.5, 0.9] };
const near = (value) => expect.closeTo(value, 9);
/** Of 400 rows, `sure` are confident and right, and half of the rest are wrong. */
const sureOf = (sure, rest = {}) => [
  ...block(sure, 0.9, 0, rest),
  ...block(400 - sure, 0.5, (400 - sure) / 2, rest),
];
const timed = (count, latency_ms, rest = {}) => block(count, 0.9, 0, { latency_ms, ...rest });
const failed = (count) => times(count, { failure: 'timeout', wait_ms: 1 });
const BUDGET = { latency: { p95: '50ms' } };
const budgeted = async (m, gate = BUDGET) => (await compared({ gate, test: { m } })).candidates.m;

test('it recommends the widest coverage, and says when the rows cannot tell', async () => {
  // McNemar's exact p is 2 × 0.5^4 for four rows more, and 2 × 0.5^6 = 0.03 for six.
  const found = await compared({
    gate: GATE,
    calibration: { far: sureOf(294), close: sureOf(296), best: sureOf(300) },
  });
  expect(found).toMatchObject({
    recommended: 'best',
    tied_with: ['close'],
    guarantee: { holds: true },
  });
  expect(found.recommendation).toMatch(
    /^Use best at the threshold 0.9. .* 75.0% .* tied with close/,
  );
});

test('equal candidates are told apart by cost', async () => {
  const calibration = { dear: sureOf(300, { cost_usd: 2 }), thrifty: sureOf(300, { cost_usd: 1 }) };
  expect((await compared({ gate: GATE, calibration })).recommended).toBe('thrifty');
});

test('none qualifies, and it says why', async () => {
  const calibration = { slow: timed(400, 90), wrong: block(400, 0.9, 40, { latency_ms: 1 }) };
  expect(await compared({ gate: { ...GATE, ...BUDGET }, calibration })).toMatchObject({
    recommended: null,
    recommendation:
      'None qualifies. wrong is within the budget, but no threshold keeps the error low enough.',
    compounding: [],
  });
});

test('test labels move no threshold, and change the choice only by showing a broken limit', async () => {
  const calibration = { best: sureOf(300), other: sureOf(200) };
  const spec = { calibration: { method: 'temperature', by: 'bucket' } };
  const choice = async (isRelabelled) => {
    const labels = times(400, 0).map((_, row) => 'ab'[(row + Number(isRelabelled(row))) % 2]);
    const found = await compared({ gate: { max_error: 0.05 }, calibration, labels, spec });
    const gates = Object.values(found.candidates).map(({ policy, tiers }) => ({ policy, tiers }));
    return [found.recommended, found.tied_with, found.fallback, gates];
  };
  const [recommended, ...rest] = await choice(() => false);
  expect(recommended).toBe('best');
  // Neither gate acts on the last 100 rows, and only best acts on the 100 before them.
  expect(await choice((row) => row >= 300)).toEqual(['best', ...rest]);
  expect(await choice((row) => row >= 285)).toEqual(['best', ...rest]);
  expect(await choice((row) => row >= 284)).toEqual(['other', ...rest]);
  expect(await choice(() => true)).toEqual([null, ...rest]);
});

test.each([
  ['well within', [...timed(199, 10), ...timed(1, 90)], true, false],
  ['just within', [...timed(192, 10), ...timed(8, 90)], true, true],
  ['just over', [...timed(188, 10), ...timed(12, 90)], false, true],
  ['far over', [...timed(100, 10), ...timed(100, 90)], false, false],
  ['on the budget', timed(200, 50), true, false],
  ['with 4% failures', [...timed(192, 10), ...failed(8)], true, true],
  ['with 6% failures', [...timed(188, 10), ...failed(12)], false, true],
  ['with 20% failures', [...timed(160, 10), ...failed(40)], false, false],
  ['fast only on the last attempt', timed(200, 10, { wait_ms: 600 }), false, false],
  ['with no latency', block(200, 0.9), null, false],
])(
  'a candidate %s: the estimate decides, and straddling is flagged',
  async (_, rows, within, straddles) => {
    expect(await budgeted(rows)).toMatchObject({
      within_budget: within,
      straddles_budget: straddles,
      qualifies: within === true,
    });
  },
);

test('late answers and failures are misses within the budget', async () => {
  const found = await budgeted([...timed(6, 50), ...timed(2, 10, { wait_ms: 51 }), ...failed(2)]);
  expect(found.accuracy.estimate).toBe(0.8);
  expect(found.accuracy_within_budget.estimate).toBe(0.6);
  expect(found.wait.p95).toMatchObject({
    estimate: null,
    reason: expect.stringMatching(/infinite/),
  });
});

test.each([
  [0.001, true],
  [0.002, false],
  [undefined, null],
])('at %s USD a decision, being within $1.50 per 1,000 is %s', async (cost_usd, within) => {
  expect((await budgeted(timed(20, 1, { cost_usd }), { max_cost: 1.5 })).within_budget).toBe(
    within,
  );
});

// Each of the two thresholds has a risk of 2.5%. At that risk 72 clean rows pass (oracle.py), and 90
// rows with one error do not pass even at 5%: 0.95^90 + 90 × 0.05 × 0.95^89 is 0.057.
test('with no calibration split, no row is judged by a threshold that it helped to choose', async () => {
  // The only error is at 0.5. Four folds are 72 rows, so only the fold with the error gets a threshold.
  const m = [...block(88, 0.9), ...block(2, 0.5, 1)];
  const found = await compared({ gate: GATE, test: { m } });
  expect(found.guarantee).toMatchObject({ holds: false, basis: 'cross-fit' });
  expect(found.guarantee.notes[0]).toMatch(/nothing is guaranteed/);
  expect(found.candidates.m).toMatchObject({
    threshold: 0.9,
    selective_error: { estimate: near(1 / 18), n: 18 },
  });
});

test('a cross-fit with no threshold acts on nothing, though some folds would', async () => {
  const found = await compared({ gate: GATE, test: { m: block(90, 0.9, 1) } });
  expect(found.candidates.m).toMatchObject({ threshold: null, coverage: { estimate: 0 } });
});

test('groups make the guarantee approximate, and too few of them certify nothing', async () => {
  const inGroups = async (groups) => {
    const answers = mixed({ m: sureOf(300) });
    const split = { labels: answers.m.map(({ label = 'a' }) => label), answers };
    const input = studyOf({
      ...split,
      calibration: split,
      spec: { gate: settingsOf(GATE, ['m']) },
      resamples: 200,
    });
    input.dataset.calibration.forEach((item, row) => (item.group = `g${row % groups}`));
    return (await analyse(input)).gate;
  };
  expect(await inGroups(400)).toMatchObject({ guarantee: { holds: true, exact: true } });
  expect(await inGroups(100)).toMatchObject({
    recommended: 'm',
    guarantee: {
      holds: true,
      exact: false,
      notes: [
        expect.stringMatching(/^With 95.0% confidence/),
        expect.stringMatching(/approximate.* 400 calibration rows form 100 groups/),
      ],
    },
  });
  // With no error, each group counts as one row, and 72 are needed.
  expect(await inGroups(40)).toMatchObject({
    recommended: null,
    candidates: { m: { threshold: null } },
  });
});

test('a shift in the labels voids the guarantee', async () => {
  const m = [...block(300, 0.9), ...block(100, 0.9, 100, { label: 'b' })];
  const { gate } = await gated({ gate: GATE, calibration: { m: sureOf(300) }, test: { m } });
  expect(gate.guarantee).toMatchObject({
    holds: false,
    notes: [expect.stringMatching(/"b" is 0.0% of calibration and 25.0% of test/)],
  });
});

test.each([
  [60, '15.0%'],
  [120, '30.0%'],
])('%i errors in 400 test rows void the guarantee', async (wrong, share) => {
  const { guarantee } = await compared({
    gate: GATE,
    calibration: { m: sureOf(300) },
    test: { m: block(400, 0.9, wrong) },
  });
  expect(guarantee).toMatchObject({
    holds: false,
    notes: [expect.stringContaining(`error is ${share}, clearly over 5.0%`)],
  });
});

// The first stage keeps 6 rows, one of them wrongly. Of the 4 sent on, it had 1 right, and the second has 3.
const CHEAP = { latency_ms: 10, cost_usd: 0.001 };
const DEAR = { latency_ms: 100, cost_usd: 0.01 };
const CASCADE = {
  gate: { ...GATE, fallback: 'dear', candidates: ['cheap'], steps: [1, 10] },
  calibration: { cheap: sureOf(300), dear: sureOf(300) },
  test: {
    cheap: [...block(6, 0.9, 1, CHEAP), ...block(4, 0.5, 3, CHEAP)],
    dear: [...block(6, 0.9, 0, DEAR), ...block(4, 0.9, 1, DEAR).reverse()],
  },
};

test('a cascade pays for both stages, and stands beside random routing and the oracle', async () => {
  const { cascades, frontier } = await compared(CASCADE);
  expect(cascades.cheap).toMatchObject({
    escalated: 0.4,
    accuracy: { estimate: near(0.8) },
    latency_p50: { estimate: 10 },
    latency_p95: { estimate: 110 },
    cost: { estimate: near(1 + 0.4 * 10) },
    random_accuracy: near(0.6 * 0.6 + 0.4 * 0.9),
    oracle_accuracy: 1,
    curve: [
      { escalated: 0, accuracy: 0.6 },
      { escalated: 0.4, accuracy: 0.8 },
      { escalated: 1, accuracy: 0.9 },
    ],
  });
  expect(frontier.map(({ name, beaten_by }) => [name, beaten_by])).toEqual([
    ['dear', null],
    ['cheap → dear', null],
    ['cheap', null],
  ]);
});

test('an oracle that must send a share on may have to spoil some', async () => {
  const test = { cheap: [...block(2, 0.9), ...block(8, 0.5)], dear: block(10, 0.9, 5) };
  expect((await compared({ ...CASCADE, test })).cascades.cheap.oracle_accuracy).toBe(0.7);
});

test('a wrong act on one item in ten compounds', async () => {
  // The limit must allow the one error in six test rows, or no gate is recommended.
  const gate = { ...CASCADE.gate, max_error: 0.2, grid: [0.9] };
  const { compounding } = await compared({ ...CASCADE, gate });
  expect(compounding).toMatchObject([
    { steps: 1, chance: near(0.1) },
    { steps: 10, chance: near(0.6513215599) },
  ]);
});

test('the figures of a gate are measures', async () => {
  const measures = {
    acts: { metric: 'coverage', of: 'cheap' },
    whole: { metric: 'cascade_accuracy', of: 'cheap', fallback: 'dear' },
  };
  expect((await gated({ ...CASCADE, measures })).measures).toMatchObject({
    acts: { estimate: 0.6, n: 10 },
    whole: { estimate: 0.8 },
  });
});

test('the frontier keeps trade-offs and exact ties, and knows infinite from unknown', () => {
  const points = [
    ['top', 0.9, 100, 5],
    ['twin', 0.9, 100, 5],
    ['slower', 0.9, 101, 5],
    ['failing', 0.85, Infinity, 5],
    ['untimed', 0.84, null, 5],
    ['free', 0.8, 10, 0],
    ['unpriced', 0.7, 20, null],
  ].map(([name, accuracy, latency_p95, cost]) => ({ name, accuracy, latency_p95, cost }));
  const found = frontierOf(points);
  expect(found.map(({ beaten_by }) => beaten_by)).toEqual([
    null,
    null,
    'top',
    'top',
    null,
    null,
    'free',
  ]);
  expect(found[3].latency_p95).toBeNull();
});

test('a candidate with no calibration answers is compared on test rows, and it says so', async () => {
  const weak = block(100, 0.9, 40);
  const found = await compared({
    gate: {},
    calibration: { weak, strong: times(100, { failure: 'missing' }) },
    test: { weak, strong: block(100, 0.9, 3) },
  });
  expect(found).toMatchObject({ recommended: 'strong', fallback: 'strong' });
  expect(found.recommendation).toContain('on the test rows');
});

test('a rival that the test rows refute voids the guarantee for all', async () => {
  const { recommended, guarantee } = await compared({
    gate: GATE,
    calibration: { steady: sureOf(300), drift: sureOf(200) },
    test: { steady: sureOf(300), drift: block(400, 0.9, 200) },
  });
  expect(recommended).toBe('steady');
  expect(guarantee.holds).toBe(false);
  expect(guarantee.notes.join(' ')).toMatch(/void: for drift, .* 50.0%/);
});
