// Expected values: every order of tied rows, scikit-learn and SciPy, through points-oracle.py.
import { expect, test } from 'vitest';
import { analyse } from '../../../src/analysis/analyse.js';
import { settingsOf } from '../gate/studies.js';
import { studyOf } from '../study.js';
import known from './fixtures/points-oracle.json' with { type: 'json' };

const POINTS = {
  compaction: { shortcut: 'no', size: 'size', unit: 'tokens' },
  'test-triage': { shortcut: 'yes' },
  approval: { shortcut: 'yes' },
  'issue-priority': { shortcut: ['no'] },
  routing: { shortcut: 'yes', cheap: 'gold', strong: 'strong' },
  rerank: { k: [2] },
};

const decision = (tenths) =>
  tenths < 0
    ? { failure: 'error' }
    : { answer: tenths >= 5 ? 'yes' : 'no', probabilities: [(10 - tenths) / 10, tenths / 10] };

function summaryOf(type, measures, { gate, point, groups = known.group, resamples = 100 } = {}) {
  const study = studyOf({
    question: { type: 'noul', options: ['no', 'yes'] },
    labels: known.label.map((yes) => (yes ? 'yes' : 'no')),
    groups: groups.map(String),
    answers: { one: known.one.map(decision), other: known.other.map(decision) },
    spec: { point: { type, ...POINTS[type], ...point }, gate },
    ...{ measures, resamples },
  });
  study.dataset.test.forEach(({ cells }, row) =>
    Object.assign(cells, {
      size: known.size[row],
      strong: known.strong[row],
      list: known.group[row],
    }),
  );
  return analyse(study);
}

const measuresOf = (figures) =>
  Object.fromEntries(Object.keys(figures).map((metric) => [metric, { metric, of: 'one', k: 2 }]));

// One threshold, and a limit so loose that it is always taken.
const gate = settingsOf({ grid: [0.75], max_error: 0.99 }, ['one', 'other']);

test.each(
  Object.keys(POINTS).flatMap((type) => [
    [type, 'answered'],
    [type, 'gated'],
  ]),
)('%s, %s', async (type, how) => {
  const figures = known[how][type];
  const settings = how === 'gated' ? { gate } : {};
  const { measures, point } = await summaryOf(type, measuresOf(figures), settings);
  for (const [name, value] of Object.entries(figures)) {
    expect(measures[name].estimate, name).toBeCloseTo(value, 9);
    // This rate is shown in the gate's table, and not in the point's.
    if (name === 'hard_sent_cheap') continue;
    const shown = name.replace('_k', '_2');
    const { figures: table, without_gate = table } = point.candidates.one;
    expect(table[shown].estimate).toBeCloseTo(value, 9);
    expect(without_gate[shown].estimate).toBeCloseTo(known.answered[type][name], 9);
    if (type !== 'rerank')
      expect(measures[name].description).toMatch(how === 'gated' ? /the gate/ : /every answer/);
  }
});

test.each([
  [undefined, known.gain, 9],
  ['bootstrap', known.resampled_gain, 2],
])(
  'with interval: %s, a difference of MRRs takes whole lists, and counts those left out',
  async (interval, expected, digits) => {
    const gain = { metric: 'mrr', of: 'one', minus: 'other', interval };
    const { measures } = await summaryOf('rerank', { gain }, { resamples: 10_000 });
    const { estimate, lower, upper, groups, notes } = measures.gain;
    expect([estimate, lower, upper]).toEqual(
      expected.map((value) => expect.closeTo(value, digits)),
    );
    expect(groups).toBe(known.lists);
    expect(notes.join()).toContain(`${60 - known.lists} of 60 lists have no relevant row`);
  },
);

test('lists that share a group are still ranked apart', async () => {
  const settings = { point: { within: 'list' }, groups: known.group.map((list) => list % 4) };
  const { measures } = await summaryOf('rerank', measuresOf({ mrr: 0 }), settings);
  expect(measures.mrr.estimate).toBeCloseTo(known.answered.rerank.mrr, 9);
  expect(measures.mrr.by_group.map(({ lower }) => lower)).toEqual([null, null, null, null]);
});

test('the trade-off has a point for each threshold, and never prunes a failure', async () => {
  const { point } = await summaryOf('compaction', {});
  expect(point.candidates.one.curve.map(({ x, y }) => [x, y])).toEqual(
    known.pruning.map((pair) => pair.map((value) => expect.closeTo(value, 8))),
  );
});

test('the oracle router sends on only what the strong model alone solves', async () => {
  const { point } = await summaryOf('routing', {});
  expect(point.references.oracle).toEqual(known.oracle);
  expect(point.candidates.one.curve).toContainEqual({
    threshold: 0.5,
    x: expect.closeTo(known.answered.routing.strong_share, 8),
    y: expect.closeTo(known.answered.routing.task_success, 8),
  });
});
