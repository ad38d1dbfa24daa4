import { expect, test } from 'vitest';
import { comparisonDocument } from '../../../src/report/comparison-document.js';
import { compareRun } from '../../../src/workflows/compare/open-gated.js';
import { lockSpec } from '../../../src/workflows/lock/lock-spec.js';
import { planSpec } from '../../../src/workflows/plan/plan-spec.js';
import { runSpec } from '../../../src/workflows/run/run-spec.js';
import { jsonl } from '../../helpers/folder.js';
import { failure, smallStudy, SPEC, ticketRows } from '../../helpers/study.js';

const HEAD = SPEC.slice(0, SPEC.indexOf('measures:')).replace(
  '  id: id',
  '  calibration: more.csv\n  id: id',
);
const REST = `gate: { latency: { p95: 10s }, max_error: 0.2, grid: [0.5] }
measures:
  acts: { metric: coverage, of: words }
  whole: { metric: cascade_accuracy, of: floor, fallback: words }
hypotheses:
  H1: { claim: Words decide most., go: acts.lower > 0.5, kill: acts.upper < 0.5 }
  H2: { claim: The cascade is right., go: whole.lower > 0.5, kill: whole.upper < 0.5 }
`;

const gatedStudy = (more = '') =>
  smallStudy({
    'spec.yaml': HEAD + REST + more,
    'more.csv': `id,text,topic\n${ticketRows(60, 200)}`,
  });

async function finished() {
  const study = gatedStudy();
  await lockSpec(study.spec);
  return { ...study, ...(await runSpec(study.spec, { out: study.out })) };
}

test('the locked gate is confirmatory, and any other is exploratory', async () => {
  const { out, summary } = await finished();
  expect(summary.hypotheses).toMatchObject({ H1: { verdict: 'GO' }, H2: { verdict: 'GO' } });
  const locked = await compareRun(out);
  expect(locked).toMatchObject({ ...summary.gate, status: 'confirmatory', recommended: 'words' });
  expect(locked.candidates.words.cost.estimate).toBe(0);

  const restated = await compareRun(out, { gate: { latency: { p95: '10000ms' }, max_error: 0.2 } });
  expect(restated).toEqual(locked);

  const changed = await compareRun(out, { gate: { max_error: 0.01 } });
  expect(changed).toMatchObject({
    status: 'exploratory',
    overridden: ['max_error'],
    recommended: null,
  });
  expect(comparisonDocument(changed).sections[0].blocks).toMatchObject([
    { label: 'EXPLORATORY', text: expect.stringContaining('max_error') },
  ]);

  const error = await failure(compareRun(out, { gate: { fallback: 'word' } }));
  expect(error.problems).toMatchObject([{ message: 'gate: unknown candidate "word"' }]);
});

test('a plan simulates gate metrics from a pilot', async () => {
  const { spec, out } = await finished();
  const plan = await planSpec(spec, { pilot: out, sizes: [30], simulations: 20 });
  expect(plan.not_simulated).toEqual({});
  expect(Object.keys(plan.hypotheses)).toEqual(['H1', 'H2']);
  expect(plan.notes.join(' ')).toMatch(/calibration rows is held fixed/);
});

test('a plan from assumptions says that gate metrics need a pilot', async () => {
  const { spec } = gatedStudy(
    'plan: { candidates: { words: { accuracy: 0.9 }, floor: { accuracy: 0.6 } } }\n',
  );
  const { problems } = await failure(planSpec(spec));
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringMatching(/H1 .*needs --pilot.* coverage/),
    expect.stringMatching(/H2 .*needs --pilot.* cascade_accuracy/),
  ]);
});

test('a gate pays for every question of its call', async () => {
  const study = smallStudy({
    'm.mjs': `export default () => ({ answers: { topic: 'login', again: 'login' }, cost_usd: 0.004 });`,
    'spec.yaml': `prereg: 1
id: paid
dataset: { test: test.csv, id: id, state: text }
questions:
  topic: &asked { type: choice, instructions: Which?, label: topic }
  again: *asked
candidates: { m: { kind: module, path: m.mjs } }
gate: { question: topic, max_cost: 3 }
`,
  });
  const { summary } = await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
  expect(summary.gate.candidates.m).toMatchObject({
    cost: { estimate: expect.closeTo(4, 9) },
    within_budget: false,
  });
});

test('a decision point shows its baselines under the same limit', async () => {
  // The 40 needed outputs are the smallest, so pruning the largest first saves 60 × 9 of 580.
  const rows = (split) =>
    jsonl(
      Array.from({ length: 100 }, (_, row) => ({
        id: `${split}${row}`,
        text: `${split} ${row}`,
        age: row,
        ...(row < 40 ? { chars: 1, label: 'yes' } : { chars: 9, label: 'no' }),
      })),
    );
  const column = (name) => ({ kind: 'column', column: name, yes_when: 'low', fit: false });
  const { spec, out } = smallStudy({
    'calibration.jsonl': rows('c'),
    'test.jsonl': rows('t'),
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'prune', intervals: { resamples: 1000 } },
      dataset: { calibration: 'calibration.jsonl', test: 'test.jsonl', id: 'id', state: 'text' },
      questions: { needed: { type: 'noul', instructions: 'Needed?', label: 'label' } },
      point: { type: 'compaction', shortcut: 'no', size: 'chars' },
      candidates: { oldest: column('age'), largest: column('chars') },
      gate: { candidates: ['oldest'], max_harm: 0.1 },
    }),
  });
  await lockSpec(spec);
  await runSpec(spec, { out });
  const comparison = await compareRun(out);
  expect(Object.keys(comparison.baselines)).toEqual(['largest']);
  expect(comparison.baselines.largest).toMatchObject({
    saving: { estimate: expect.closeTo(540 / 580, 12) },
    harm: { estimate: 0, n: 40 },
  });
  const [table] = comparisonDocument(comparison).sections.find(({ title }) =>
    title?.startsWith('Baselines'),
  ).blocks;
  expect(table.rows.flat(2)).toEqual(expect.arrayContaining(['largest', '93.1%']));

  // 40 needed outputs cannot certify a limit of 1%.
  const strict = await compareRun(out, { gate: { max_harm: 0.01 } });
  expect(strict.baselines.largest.saving.estimate).toBe(0);
});
