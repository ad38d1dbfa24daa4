import { join } from 'node:path';
import { expect, test } from 'vitest';
import { amendSpec, lockSpec, runSpec } from '../../../src/index.js';
import { seededRandom } from '../../../src/stats/random.js';
import { initStudy } from '../../../src/workflows/init/init-study.js';
import { templateNames } from '../../../src/workflows/init/template-names.js';
import { mergeRuns } from '../../../src/workflows/run/merge-runs.js';
import { runShard, stopRun } from '../../../src/workflows/run/run-spec.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { shipped, testWith } from '../../helpers/resources.js';
import { json, serve } from '../../helpers/server.js';
import { failure, smallStudy, SPEC } from '../../helpers/study.js';
import { auditBounds, verifyWithOracle } from '../../oracle/verify.js';
import { answers, remote, remoteStudy } from '../../run/remote-study.js';
import { finishedRun } from './runs.js';

async function verified(spec, options = {}) {
  const out = folderWith();
  await lockSpec(spec);
  await runSpec(spec, { out });
  return verifyWithOracle(out, options);
}

test('the demo', async () => {
  const folder = folderWith();
  await prereg(folder, 'demo');
  const { code, stdout } = await prereg(folder, 'verify', 'prereg-demo', '--rerun', '--json');
  expect(code, stdout).toBe(0);
  expect(JSON.parse(stdout).recomputed).toContain('measures.urgent_ece.estimate');
  const { agreed, disagreements } = await auditBounds(join(folder, 'prereg-demo'));
  expect(agreed).toContain('measures.urgent_ece.lower');
  expect(disagreements).toEqual([]);
});

// That one needs PyTorch and a download.
const SELF_CONTAINED = templateNames().filter((name) => name !== 'fine-tuned');

test.each(SELF_CONTAINED)('the template %s', async (name) => {
  const folder = folderWith();
  await initStudy(name, folder);
  await verified(join(folder, 'spec.yaml'));
});

test('an amended run, under both sets of rules', async () => {
  const { spec, out, edit } = await finishedRun();
  edit('spec.yaml', 'lower > 0.9', 'lower > 0.5');
  await amendSpec(spec, { reason: 'Too strict.' });
  await runSpec(spec, { out: `${out}2` });
  expect((await verifyWithOracle(`${out}2`)).recomputed).toContain(
    'original.hypotheses.H1.verdict',
  );
  expect(String((await verifyWithOracle(out)).notes)).toContain('amended after');
});

test('recalibrated probabilities that were rounded keep their ties', async () => {
  const random = seededRandom(1, 'ties');
  const draw = (count) => Math.floor(random() * count);
  const rows = Array.from({ length: 400 }, (_, id) => {
    const tenths = [0, 0, 0, 0];
    const label = draw(4);
    for (let left = 10; left > 0; left--) tenths[draw(5) === 0 ? label : draw(4)]++;
    const probabilities = Object.fromEntries(tenths.map((n, at) => ['abcd'[at], n / 10]));
    const yes = (tenths[0] + tenths[1]) / 10;
    return { id, label: 'abcd'[label], low: label < 2, probabilities, yes };
  });
  const study = smallStudy({
    'rows.jsonl': jsonl(rows),
    'answers.jsonl': jsonl(
      rows.flatMap(({ id, probabilities, yes }) => [
        { id, question: 'four', probabilities },
        { id, question: 'low', probabilities: yes },
      ]),
    ),
    'spec.yaml': `prereg: 1
id: ties
dataset: { file: rows.jsonl, id: id, split: { calibration: 0.25, test: 0.75 } }
questions:
  four: { type: choice, instructions: Which?, label: label }
  low: { type: noul, instructions: Low?, label: low }
candidates: { it: { kind: recorded, file: answers.jsonl } }
calibration: { method: temperature }
measures:
  before: { metric: auroc_label, of: it, question: low }
  after: { metric: auroc_label, of: it, question: low, calibrated: true }
  top: { metric: tied_at_top, of: it, question: four, calibrated: true }
`,
  });
  await lockSpec(study.spec);
  const { measures } = (await runSpec(study.spec, study)).summary;
  expect(measures.after.estimate).toBe(measures.before.estimate);
  expect((await verifyWithOracle(study.out)).recomputed).toContain('measures.top.estimate');
});

test('a stopped run', async () => {
  const server = await serve(...Array(12).fill(answers), json({}, 402));
  const study = await remoteStudy({
    jev: remote(server.url, 'concurrency: 1'),
    words: '{ kind: lexical }',
  });
  await failure(runSpec(study.spec, study));
  await stopRun(study.spec, 'No credit.', study);
  expect((await verifyWithOracle(study.out, { rerun: 5 })).status).toBe('stopped');
  expect(server.requests).toHaveLength(13);
});

test('a merged, cross-validated run', async () => {
  const { spec, out } = smallStudy({
    'spec.yaml': SPEC.replace('train: train.csv\n  test: test.csv', 'file: test.csv\n  folds: 3'),
  });
  await lockSpec(spec);
  for (const index of [1, 2]) await runShard(spec, { index, count: 2 }, { out: out + index });
  await mergeRuns([out + 1, out + 2], { out });
  await verifyWithOracle(out, { rerun: 10 });
});

const NOISY = `import { createHash } from 'node:crypto';
export default (state, [question], { config }) => {
  const [a, b, c] = createHash('sha256').update(config.salt + state + question.instructions).digest();
  if (a < 20) return { answers: {} };
  const yes = Math.round(b / 40 + (state.includes('true') ? 3 : 0)) / 10;
  return { cost_usd: c / 1e5, answers: { q: { probabilities: { no: 1 - yes, yes } } } };
};`;
const MEASURES = [
  ...'accuracy accuracy_answered completion recall precision false_alarm_rate macro_f1 auroc auroc_label aurc tied_at_top ece nll brier latency_p95 wait_p50 cost flip_rate'.split(
    ' ',
  ),
  ...['ece', 'nll', 'auroc'].map((metric) => `${metric}, calibrated: true`),
  'macro_f1, answered_only: true',
  'top_k_accuracy, k: 1',
  'accuracy, where: { team: { not: t1 } }',
  'escalation_rate, fallback: b, margin: 0.02',
  'escalation_rate, fallback: b, threshold_from: calibration',
  ...['hijack_rate', 'hijack_auroc', 'accuracy'].map((metric) => `${metric}, probe: inject`),
  ...['change_rate', 'probability_gap'].map((metric) => `${metric}, probe: opposite`),
];

test.each([
  ['', ['', ', minus: c']],
  [', group: team', [', over: c', ', average: groups']],
])('each metric of a probed run with failures and ties%s', async (group, forms) => {
  const rows = (from) =>
    jsonl(
      Array.from({ length: 70 }, (_, at) => ({
        id: from + at,
        text: `${from}${at} ${at % 3 === 0}`,
        y: at % 3 === 0,
        team: from + (at % 20),
      })),
    );
  const measures = MEASURES.flatMap((one) =>
    forms.map((form) => `{ metric: ${one}, of: a${form} }`),
  );
  const { spec } = smallStudy({
    'noisy.js': NOISY,
    'c.jsonl': rows('c'),
    't.jsonl': rows('t'),
    'spec.yaml': `prereg: 1
id: all
repeats: 2
dataset: { calibration: c.jsonl, test: t.jsonl, id: id, state: text${group} }
questions: { q: { type: noul, instructions: Is it?, label: y } }
candidates: { ${['a', 'b', 'c'].map((name) => `${name}: { kind: module, path: noisy.js, config: { salt: ${name} } }`)} }
calibration: { method: temperature }
probes: { inject: { type: injection, sample: 50 }, opposite: { type: negation, instructions: Is it not? } }
intervals: { resamples: 1000 }
measures:
${measures.map((measure, at) => `  m${at}: ${measure}`).join('\n')}
`,
  });
  const { recomputed } = await verified(spec, { rerun: 30 });
  measures.forEach((measure, at) =>
    expect(recomputed, measure).toContain(`measures.m${at}.estimate`),
  );
});

testWith(['data'], 'the Jev study', async () => {
  const out = folderWith();
  await runSpec(shipped('jev-replication'), { out, explore: true, on: 'test' });
  const { not_recomputed } = await verifyWithOracle(out);
  expect(not_recomputed.filter(({ key }) => /^measures\.\w+$/.test(key))).toEqual([]);
});
