// Files as other tools export them. Every expected figure is worked by hand.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cellAt } from '../../src/data/cell-path.js';
import { labelInState } from '../../src/data/leakage/find-leakage.js';
import { stateKey } from '../../src/data/leakage/state-keys.js';
import { parseTable } from '../../src/data/parse-table.js';
import { lockSpec } from '../../src/workflows/lock/lock-spec.js';
import { runSpec } from '../../src/workflows/run/run-spec.js';
import { openStudy } from '../../src/workflows/study/open-study.js';
import { verifyRun } from '../../src/workflows/verify/verify-run.js';
import { jsonl } from '../helpers/folder.js';
import { failure, smallStudy } from '../helpers/study.js';

const fixture = (name) => readFileSync(new URL(`fixtures/tables/${name}`, import.meta.url));
const LABELS = ['a', 'b', 'c', 'a'];
const each = (row) => LABELS.map((label, at) => ({ id: at + 1, ...row(label, at) }));
const ROWS = each((label, at) => ({ text: `text ${at}`, label }));
const shares = (label, order = 'abc') => [...order].map((one) => (one === label ? 0.8 : 0.1));
const file = (content) => (Array.isArray(content) ? jsonl(content) : content);

function studyOf({ rows = ROWS, answers = each((answer) => ({ answer })), train = ROWS, ...spec }) {
  const { dataset, question, candidate, metrics = ['accuracy'], measure } = spec;
  return smallStudy({
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'exports', intervals: { resamples: 1000 } },
      dataset: { test: 'rows', id: 'id', state: 'text', ...dataset },
      questions: { q: { type: 'choice', instructions: 'Which?', label: 'label', ...question } },
      candidates: { m: { kind: 'recorded', file: 'answers', ...candidate } },
      measures: Object.fromEntries(
        metrics.map((metric) => [metric, { metric, of: 'm', ...measure }]),
      ),
    }),
    ...{ rows: file(rows), answers: file(answers), train: file(train) },
  });
}

async function run(settings) {
  const study = studyOf(settings);
  const { warnings } = await lockSpec(study.spec);
  const { summary } = await runSpec(study.spec, study);
  const figures = Object.values(summary.measures).map(({ estimate }) => estimate);
  return { study, summary, figures, warnings: warnings.map(({ message }) => message).join('\n') };
}

test.each([
  ['a.b.0', 1],
  ['a.b[-1].c', 2],
  ['x.y.z', 3],
  ['json.k.1', 5],
  ['a.b.9', undefined],
  ['a.b.length', undefined],
  ['a.constructor', undefined],
])('the path %s gives %s', (path, value) => {
  const cells = { a: { b: [1, { c: 2 }] }, 'x.y': { z: 3 }, json: '{"k":[4,5]}' };
  expect(cellAt(cells, path)).toBe(value);
});

test('paths work wherever a column is named, and rows are found under a key', async () => {
  const rows = each((label, at) => ({
    data: { text: `text ${at}`, user: at, lang: at === 3 ? 'de' : 'en', hard: at > 0 },
    annotations: [{ choices: [label] }],
  }));
  const results = each((label, at) => ({ vars: { n: at + 1 }, out: [at === 1 ? 'a' : label] }));
  const { study, summary, figures } = await run({
    rows: JSON.stringify({ tasks: rows }, null, 1),
    answers: JSON.stringify({ prompts: [{ raw: 'x' }], results: { results } }),
    dataset: { state: 'data.text', group: 'data.user', where: { 'data.lang': 'en' } },
    question: { label: 'annotations[0].choices' },
    candidate: { columns: { id: 'vars.n', answer: 'out' } },
    measure: { where: { 'data.hard': 'true' } },
  });
  expect(figures).toEqual([0.5]);
  expect(summary.dataset.left_out).toEqual({ filtered: 1 });
  expect(study.read('out/report.md')).toContain('filter dropped 1 row');
  await verifyRun(study.out);
});

const pairs = (label) => [...'abc'].map((name, at) => ({ label: name, score: shares(label)[at] }));
const wide = (name) => (label) =>
  Object.fromEntries([...'abc'].map((option, at) => [name(option), shares(label)[at]]));

// prettier-ignore
test.each(Object.entries({
  'an array': [(label) => ({ probabilities: shares(label) })],
  'an array in another order': [(label) => ({ probabilities: shares(label, 'cab') }), { classes: [...'cab'] }],
  'an array with an index': [(label) => ({ answer: 'cab'.indexOf(label), probabilities: [shares(label, 'cab')] }), { classes: [...'cab'] }],
  pairs: [(label) => ({ probabilities: pairs(label) })],
  'pairs with default names': [(label) => ({ probabilities: shares(label).map((score, at) => ({ label: `LABEL_${at}`, score })) }), { classes: [...'abc'] }],
  'labels and scores': [(label) => ({ probabilities: { labels: [...'abc'], scores: shares(label) } })],
  'columns that are detected': [wide((option) => `p_${option}`)],
  'columns that are named': [wide((option) => `${option} share`), { columns: { probabilities: '* share' } }],
}))('probabilities as %s', async (_, [row, candidate]) => {
  const { figures } = await run({ answers: each(row), candidate, metrics: ['accuracy', 'nll'] });
  expect(figures).toEqual([1, expect.closeTo(-Math.log(0.8), 9)]);
});

test('the top pairs give a probability, and 1.00001 is read as 1', async () => {
  const answers = each((label, at) => ({ probabilities: [{ label, score: at ? 0.6 : 1.00001 }] }));
  const { figures, warnings } = await run({ answers, metrics: ['ece', 'nll', 'latency_p50'] });
  expect(figures[0]).toBeCloseTo(0.75 * 0.4, 9);
  expect(warnings).toMatch(
    /"nll" leaves out some rows: "m" has no whole distribution in 3 of its 4/,
  );
  expect(warnings).toMatch(/"latency_p50" cannot be computed/);
});

test("class indexes are read through a Parquet file's class names", async () => {
  const { figures } = await run({
    rows: fixture('class-label.parquet'),
    answers: 'id,answer\n1,1\n2,0\n3,0\n',
    dataset: { state: undefined },
  });
  expect(figures).toEqual([2 / 3]);
});

test("tokens are priced, and a run's own decisions load as recorded answers", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 10 };
  const answers = each((label, at) =>
    at === 3 ? { error: 'timeout' } : { probabilities: pairs(label), usage, model: 'v1' },
  );
  const metrics = ['accuracy', 'nll', 'cost'];
  const first = await run({ answers, metrics, candidate: { price: { input: 2, output: 10 } } });
  expect(first.figures).toEqual([0.75, expect.closeTo(-Math.log(0.8), 9), expect.closeTo(2.1, 9)]);
  expect(first.summary.candidates.m.models).toEqual(['v1']);

  const log = first.study.read('out/decisions.jsonl');
  const others =
    log.replaceAll('"candidate":"m"', '"candidate":"n"') +
    log.replaceAll('"repeat":0', '"repeat":1');
  const second = await run({ answers: log + others, metrics });
  expect(second.study.read('out/decisions.jsonl')).toBe(log);
});

const labelled = (...labels) => labels.map((label, at) => ({ id: at + 1, text: `t${at}`, label }));

test('a list of equal labels is that label, and unlabelled rows are counted', async () => {
  const rows = labelled(['a'], ['b', 'b'], "['c']", { choices: ['a'] }, [], null, -1);
  const { figures, summary, warnings } = await run({ rows, dataset: { unlabelled: -1 } });
  expect(figures).toEqual([1]);
  expect(summary.questions.q.options).toEqual(['a', 'b', 'c']);
  for (const text of [warnings, summary.warnings.join()])
    expect(text).toContain('3 unlabelled rows');
});

// prettier-ignore
test.each([
  [{ rows: each((label, at) => ({ label, text: at ? ' ' : 'x' })) }, 'state is empty in 3 of 4 test rows'],
  [{ rows: labelled('a', 'b', 'N/A', 'N/A') }, 'may mean "unlabelled", but count as options: 2 of 4'],
  [{ rows: labelled(-1, 0, 1, 1), answers: 'id,answer\n1,0\n' }, 'may mean "unlabelled", but count as options: 1 of 4'],
  [{ rows: labelled('a', 'b', 'a|b', 'c') }, 'look like several labels, but count as options: 1 of 4'],
  [{ train: [{ id: 9, text: 'z', label: 'a' }], dataset: { train: 'train' } }, 'in no training row: 2 of 4'],
  [{ answers: each((label) => ({ probabilities: shares(label) })) }, 'assumed to follow the order'],
])('finding %# is named before the lock and in the report', async (settings, message) => {
  const { summary, warnings } = await run(settings);
  expect(warnings).toContain(message);
  expect(summary.warnings.join()).toContain(message);
});

const langs = each((label, at) => ({ text: 'x', label, lang: ['en', 'EN', 'en ', 'de'][at] }));

// prettier-ignore
test.each([
  [{ rows: langs, dataset: { where: { lang: 'en' } } }, /"EN" in 1 row, "en " in 1 row/],
  [{ rows: langs, measure: { where: { lang: { not: 'en' } } } }, /"EN" in 1 test row/],
  [{ rows: langs, dataset: { where: { lang: 'DE' } } }, /matches `where`\n.*"de" in 1 row/],
  [{ rows: labelled(0, 1, 2, -1) }, /holds -1 in 1 row/],
  [{ rows: labelled('a', 'b', ['a', 'b']) }, /rows:3: column "label" holds several labels/],
  [{ dataset: { train: 'train', calibration: './train' } }, /train and calibration are the same file/],
  [{ answers: each((_, at) => ({ answer: at % 3 })) }, /4 of 4 answers to "q" look like class indexes/],
  [{ rows: labelled(1, 2, 3, 1), answers: each((_, at) => ({ answer: at % 3 })) }, /2 of 4 answers .* class indexes/],
  [{ answers: each((answer) => ({ answer, probabilities: shares(answer, 'cab') })) }, /not the answer in 4 of 4 rows/],
  [{ answers: each((label) => ({ probabilities: shares(label) })), question: { options: [...'cab'] } }, /nothing shows the order/],
  [{ answers: each((label, at) => ({ ...wide((option) => `p_${option}`)(label), ...(at === 2 && { p_a: '#REF!' }) })) }, /answers:3: .*"#REF!", which is not a number/],
  [{ candidate: { price: { input: 1 } } }, /no column "input_tokens"/],
  [{ rows: JSON.stringify({ train: ROWS, test: ROWS }) }, /several lists[^]*`rows:`/],
  [{ rows: 'version: "3.1"\nnlu:\n- intent: a\n  examples: |\n    - Hello, you\n' }, /this file is YAML/],
])('refusal %#', async (settings, message) => {
  expect((await failure(openStudy(studyOf(settings).spec, () => {}))).message).toMatch(message);
});

test.each([
  [
    {
      rows: langs,
      dataset: { where: { lang: { is: 'en', not: ['EN', 'en '] } } },
      question: { options: [...'abc'] },
    },
    1,
  ],
  [{ rows: JSON.stringify({ train: ROWS, test: ROWS.slice(1) }), dataset: { rows: 'test' } }, 3],
  [{ rows: labelled(-1, 1, 1, -1), answers: 'id,answer\n1,1\n' }, 4],
])('the way out of a refusal works: %#', async (settings, rows) => {
  const { study } = await openStudy(studyOf(settings).spec, () => {});
  expect(study.items.test).toHaveLength(rows);
});

test('a Parquet column that cannot be read is an error only if it is used', async () => {
  const read = (...needed) => parseTable(fixture('odd-types.parquet'), 'rows', { needed });
  expect((await read('text')).rows[0].cells).toEqual({ text: 'a', label: 'b', big: null });
  expect((await failure(read('bson'))).message).toMatch(/type BSON/);
  expect((await failure(read('big'))).message).toMatch(/decimal of over 15 digits/);
});

test('leakage checks keep the case of flags only', () => {
  expect(stateKey('tar -t a')).not.toBe(stateKey('tar -T a'));
  expect(stateKey('Sign-In  NOW')).toBe(stateKey('sign-in now'));
});

test.each([
  ['Click here', 0],
  ['a', 1],
])('a rare field named like the label and holding %j gives %i findings', (value, findings) => {
  const items = Array.from({ length: 40 }, (_, at) => ({
    ...{ id: String(at), labels: { q: 'a' }, cells: { label: 'a' } },
    state: { args: at === 0 ? { label: value } : {} },
  }));
  expect(labelInState(items, { name: 'q', label: 'label' }, undefined)).toHaveLength(findings);
});
