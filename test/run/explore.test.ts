import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  amendSpec,
  checkSpec,
  diffRuns,
  listRuns,
  lockSpec,
  planSpec,
  publishRun,
  runSpec,
  verifyRun,
} from '../../src/index.js';
import { answerOf } from '../../src/report/answer.js';
import { inspectRun } from '../../src/workflows/inspect/inspect-run.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith, textsIn } from '../helpers/folder.js';
import { failure, smallStudy } from '../helpers/study.js';

// The spy notes the numbers of the rows that it is trained on, and of those that it is asked.
const SPY = `const number = (state) => Number(/\\d+/.exec(JSON.stringify(state)));
export const setup = ({ train }) => (globalThis.spied = { train: train.map(({ state }) => number(state)), asked: [] });
export default (state, _, { prepared }) => {
  prepared.asked.push(number(state));
  return { topic: JSON.stringify(state).includes('password') ? 'login' : 'billing' };
};`;
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
const ROWS = range(0, 200).map(
  (at) =>
    `r${at},${at % 2 ? 'invoice' : 'password'} ${at},${at % 2 ? 'billing' : 'login'},${at},g${at % 40}\n`,
);
const SPLIT = 'file: rows.csv, split: { train: 0.4, calibration: 0.2, test: 0.4 }';

function study(dataset = SPLIT, more = '') {
  const made = smallStudy({
    'spy.mjs': SPY,
    'floor.mjs': "export default () => ({ topic: 'login' });",
    'rows.csv': `id,text,topic,day,team\n${ROWS.join('')}`,
    'spec.yaml': `prereg: 1
id: loop
seed: 1
dataset: { ${dataset}, state: text }
questions: { topic: { type: choice, instructions: What is it about?, label: topic } }
candidates:
  spy: { kind: module, path: spy.mjs, warmup: 0, train: ${/train|folds/.test(dataset)} }
  floor: { kind: module, path: floor.mjs }
measures: { acc: { metric: accuracy, of: spy }, base: { metric: accuracy, of: floor } }
hypotheses: { H1: { claim: Good enough., go: acc.lower > 0.8, kill: acc.upper < 0.8 } }
${more}`,
  });
  let runs = 0;
  const run = async (options = {}, spec = made.spec) => {
    const result = await runSpec(spec, { out: join(made.folder, `run-${++runs}`), ...options });
    return { ...result, ...globalThis.spied };
  };
  const locked = async (spec = made.spec) => (await lockSpec(spec), run({}, spec));
  return { ...made, explore: (options = {}) => run({ explore: true, ...options }), run, locked };
}
const shared = (a, b) => a.filter((one) => b.includes(one));
const sorted = (rows) => rows.toSorted((a, b) => a - b);

test('exploring scores a quarter of train, does not learn it, and leaves the lock confirmatory', async () => {
  const { explore, locked, spec } = study(SPLIT, 'gate: { max_error: 0.2 }');
  const dev = await explore();
  const final = await locked();
  expect([dev.asked.length, dev.train.length]).toEqual([20, 60]);
  expect(sorted([...dev.asked, ...dev.train])).toEqual(sorted(final.train));
  expect(shared(dev.asked, final.asked)).toEqual([]);
  expect(final.asked).toEqual((await study().locked()).asked);
  expect([dev.summary.status, dev.summary.dataset.scored]).toEqual(['exploratory', 'dev']);
  expect(final.summary.status).toBe('confirmatory');

  expect((await verifyRun(dev.folder)).status).toBe('exploratory');
  expect((await inspectRun(dev.folder)).rows).toBe(20);
  expect((await diffRuns(dev.folder, (await explore({ limit: 8 })).folder)).items).toBe(8);
  const plan = await planSpec(spec, { pilot: dev.folder, sizes: [80], simulations: 20 });
  expect(plan.warnings).toEqual([]);
});

test('a dev share comes out of train, moves no test row, and is never learnt', async () => {
  const { explore, locked, spec } = study(SPLIT.replace('train: 0.4', 'train: 0.1, dev: 0.3'));
  const [dev, final] = [await explore(), await locked()];
  expect((await checkSpec(spec)).rows).toEqual({ train: 20, dev: 60, calibration: 40, test: 80 });
  expect([dev.asked.length, dev.train]).toEqual([60, final.train]);
  expect(shared(dev.asked, [...final.train, ...final.asked])).toEqual([]);
  expect(final.asked).toEqual((await study().locked()).asked);
  expect((await verifyRun(final.folder)).status).toBe('confirmatory');
});

test('dev is the end of train under time, and whole groups under group', async () => {
  const timed = await study(`${SPLIT}, time: day`).explore();
  expect([sorted(timed.train), sorted(timed.asked)]).toEqual([range(0, 60), range(60, 80)]);
  const { train, asked } = await study(`${SPLIT}, group: team`).explore();
  expect(asked).toHaveLength(20);
  expect(shared(...[train, asked].map((rows) => rows.map((row) => row % 40)))).toEqual([]);
});

test.each([
  ['test: rows.csv, sample: 150', 50],
  ['file: rows.csv, split: { calibration: 0.4, test: 0.6 }', 40],
  ['file: rows.csv, split: { dev: 0.3, test: 0.7 }', 60],
])('without train, { %s } explores %i rows outside test', async (dataset, rows) => {
  const { explore, locked } = study(dataset);
  expect((await explore()).asked).toHaveLength(rows);
  expect((await locked()).summary.status).toBe('confirmatory');
});

test.each([
  ['test: rows.csv', 'too few are outside test'],
  ['file: rows.csv, folds: 4', 'every row is a test row'],
  ['train: rows.csv, test: rows.csv', 'each dev row is a copy of a test row'],
])('{ %s } explores only with on: test', async (dataset, message) => {
  const { explore } = study(dataset);
  expect((await failure(explore())).message).toContain(message);
  expect((await explore({ on: 'test' })).summary.dataset.rows.test).toBe(200);
});

test('only keeps the named candidates, with the rules that need no other', async () => {
  const { explore, run } = study();
  const { summary, warnings } = await explore({ only: ['floor'], limit: 5 });
  expect([summary.candidates, summary.measures, summary.hypotheses].map(Object.keys)).toEqual([
    ['floor'],
    ['base'],
    [],
  ]);
  expect(summary.measures.base.n).toBe(5);
  expect(warnings[0].message).toContain('no verdict on H1');
  expect((await failure(explore({ only: ['flor'] }))).message).toContain('floor');
  expect((await failure(run({ limit: 5 }))).message).toContain('is for --explore');
});

test('a lock on explored test rows is exploratory, whatever was renamed', async () => {
  const { explore, locked, edit, write, folder, spec } = study(`${SPLIT}, id: id`);
  const peek = await explore({ on: 'test', limit: 10 });
  write('other.csv', `key,body,kind,day,team\n${ROWS.map((row) => `x${row}`).join('')}`);
  edit('spec.yaml', /rows.csv(.*)id: id, state: text/, 'other.csv$1id: key, state: [body]');
  edit('spec.yaml', /id: loop(.*)label: topic(.*)H1/s, 'id: other$1label: kind$2H9');
  const renamed = join(folder, 'other.yaml');
  renameSync(spec, renamed);
  rmSync(peek.folder, { recursive: true });

  expect((await lockSpec(renamed)).warnings[0].message).toContain('10 of the 80 test rows');
  const final = await locked(renamed);
  expect(final.summary).toMatchObject({ status: 'exploratory', seen: { rows: 10, of: 80 } });
  expect(readFileSync(join(final.folder, 'report.md'), 'utf8')).toContain('10 of the 80 test rows');
  expect((await verifyRun(final.folder)).status).toBe('exploratory');
  expect((await listRuns(renamed)).runs[0].status).toBe('exploratory');
});

test('dev rows count once a new seed moves them into test, even under another state', async () => {
  const { explore, locked, edit } = study();
  const dev = await explore();
  edit('spec.yaml', /seed: 1(.*)state: text/s, 'seed: 2$1state: [text, team]');
  const final = await locked();
  // The calibration rows are asked first.
  const rows = shared(dev.asked, final.asked.slice(40)).length;
  expect(rows).toBeGreaterThan(0);
  expect(final.summary).toMatchObject({ status: 'exploratory', seen: { rows } });
});

test('exploring after the lock spoils only an amendment', async () => {
  const { explore, run, spec, edit } = study();
  await lockSpec(spec);
  await explore({ on: 'test' });
  expect((await run()).summary.status).toBe('confirmatory');
  edit('spec.yaml', 'lower > 0.8', 'lower > 0.85');
  await amendSpec(spec, { reason: 'stricter' });
  expect((await run()).summary).toMatchObject({ status: 'exploratory', seen: { rows: 80 } });
});

test('the hashes of explored rows are listed once, cannot be edited, and are not published', async () => {
  const { explore, locked, read, edit, folder, spec } = study();
  await explore();
  await explore();
  const [first, , second] = read('spec.ledger.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([first.row_hashes.length, second.row_hashes.length]).toEqual([40, 0]);

  const site = join(folder, 'site');
  await publishRun((await locked()).folder, { to: site });
  const published = textsIn(site).join('');
  expect(first.row_hashes.filter((hash) => published.includes(hash))).toEqual([]);
  expect((await verifyRun(join(site, 'loop'), { data: folder })).status).toBe('confirmatory');

  edit('spec.ledger.jsonl', `"${first.row_hashes[0]}",`, '');
  expect((await failure(listRuns(spec))).message).toContain('was edited');
});

test.each([1, 2])(
  'an exploration in a ledger of format %i counts for new runs only',
  async (format) => {
    const folder = folderWith();
    cpSync(join(ROOT, `test/compatibility/fixtures/format-${format}/explored`), folder, {
      recursive: true,
    });
    const run = async (out) =>
      (await runSpec(join(folder, 'spec.yaml'), { out: join(folder, out) })).summary;
    expect((await verifyRun(join(folder, 'run'))).status).toBe('confirmatory');
    expect((await run('run')).status).toBe('confirmatory');
    const { status, seen } = await run('again');
    expect([status, seen.rows, seen.assumed]).toEqual(['exploratory', 20, undefined]);
    rmSync(join(folder, 'peek'), { recursive: true });
    expect((await run('later')).seen).toMatchObject({ rows: 20, assumed: true });
  },
);

test('a run on dev rows does not ask for a calibration split that the spec has', async () => {
  const { explore } = study(SPLIT, 'gate: { candidates: [spy], max_error: 0.3 }');
  const { summary } = await explore();
  expect(summary.gate.recommended).toBe('spy');
  expect(JSON.stringify(answerOf(summary))).not.toContain('calibration split');
});
