import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { compareRun, runSpec, verifyRun } from '../../src/index.js';
import { loadBetween, LoadMeter } from '../../src/run/calls/load-meter.js';
import { serve } from '../helpers/server.js';
import { failure, smallStudy, SPEC } from '../helpers/study.js';
import { answers, remote, remoteStudy } from './remote-study.js';

const OWN = '{ kind: module, path: own.js }';
const LATENCY = 'gate: { latency: { p95: 1s } }';

/** The module notes how many of its calls overlap. */
const ownStudy = (candidates, options = {}) =>
  remoteStudy(candidates, {
    rows: 60,
    top: LATENCY,
    files: {
      'own.js': `export default async () => {
  globalThis.overlap = Math.max(globalThis.overlap ?? 0, (globalThis.now = (globalThis.now ?? 0) + 1));
  await new Promise(setImmediate);
  globalThis.now--;
  return { topic: 'login' };
};`,
    },
    ...options,
  });

/** The log as a list of turns, each a candidate's unbroken calls in one round. */
const turnsOf = (decisions) =>
  decisions.reduce((turns, { candidate, round, item }) => {
    const last = turns.at(-1);
    if (last?.candidate === candidate && last.round === round) last.items.push(item);
    else turns.push({ candidate, round, items: [item] });
    return turns;
  }, []);

test('local candidates take turns on the same items, one at a time, in a shuffled order', async () => {
  const study = await ownStudy({ a: OWN, b: OWN });
  const { summary } = await runSpec(study.spec, study);
  expect(globalThis.overlap).toBe(1);
  const turns = turnsOf(study.decisions());
  expect(turns.map(({ round }) => round)).toEqual(Array.from({ length: 40 }, (_, at) => at >> 1));
  const firsts = turns.filter((_, at) => at % 2 === 0);
  firsts.forEach(({ items }, round) => expect(turns[2 * round + 1].items).toEqual(items));
  expect(new Set(firsts.map(({ candidate }) => candidate)).size).toBe(2);
  expect(String(summary.warnings)).not.toContain('did not take turns');
});

test('a trained and an untrained candidate take turns within each fold', async () => {
  const study = await ownStudy({ a: OWN, words: '{ kind: lexical }' });
  study.edit('spec.yaml', 'train: train.csv, test: test.csv', 'file: test.csv, folds: 3');
  await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
  const rounds = turnsOf(study.decisions()).map(({ round }) => round);
  expect(rounds).toEqual(rounds.map((_, at) => at >> 1));
});

test('candidates that do not fit in memory together run apart, with a warning', async () => {
  const study = await ownStudy({ a: OWN, b: OWN });
  const { summary } = await runSpec(study.spec, { out: study.out, maxMemory: 1 });
  expect(study.decisions().findIndex(({ candidate }) => candidate === 'b')).toBe(60);
  expect(String(summary.warnings)).toContain('a and b did not take turns');
});

test('an interrupted run with concurrent local calls ends, and resumes', async () => {
  const concurrent = '{ kind: module, path: own.js, concurrency: 4 }';
  const study = await ownStudy({ a: concurrent, b: concurrent }, { rows: 62 });
  const stop = new AbortController();
  const progress = ({ done }) => done === 22 && stop.abort();
  expect(
    (await failure(runSpec(study.spec, { ...study, signal: stop.signal, progress }))).exitCode,
  ).toBe(4);
  const { summary } = await runSpec(study.spec, study);
  expect(study.decisions()).toHaveLength(124);
  expect(String(summary.warnings)).not.toContain('did not take turns');
});

test('a busy machine is reported, and a run is timed again without paying twice', async () => {
  const server = await serve(answers);
  const study = await ownStudy({ a: OWN, jev: remote(server.url) });
  const load = vi.spyOn(LoadMeter.prototype, 'load', 'get');
  const sample = vi.spyOn(LoadMeter.prototype, 'sample').mockReturnValue(true);
  load.mockReturnValue({ ms: 1000, busy: 0.8, others: 0.5 });
  await runSpec(study.spec, study);
  expect(study.read('out/report.md')).toContain('The machine was busy for 80.0% of the time');
  expect(String((await compareRun(study.out)).warnings)).toContain('prereg run SPEC --retime RUN');

  load.mockReturnValue({ ms: 1000, busy: 0, others: 0.02 });
  const { folder, summary } = await runSpec(study.spec, { retime: study.out });
  for (const spy of [load, sample]) spy.mockRestore();
  expect(join(process.cwd(), folder)).toBe(`${study.out}-retimed`);
  expect(String(summary.warnings)).not.toContain('busy');
  expect(summary.history.number).toBe(2);
  expect(server.requests).toHaveLength(60);
  await verifyRun(folder);
});

test.each([LATENCY, 'measures: { p95: { metric: latency_p95, of: words } }'])(
  'the load is measured however short the run is, given %s',
  async (setting) => {
    const study = smallStudy({ 'spec.yaml': SPEC.replace(/measures:[^]*/, setting) });
    await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
    const [{ load }] = JSON.parse(study.read('out/run.json')).batches;
    expect(load.ms).toBeGreaterThan(0);
  },
);

test('each step of a long run reports progress before it starts', async () => {
  const study = await ownStudy({ a: OWN }, { rows: 1000, top: '' });
  const updates = [];
  await runSpec(study.spec, { out: study.out, progress: (it) => updates.push(it) });
  expect([...new Set(updates.map(({ task }) => task))]).toEqual([
    'reading the data',
    'a: starting',
    'a: deciding',
    'checking the inputs',
    'analysing',
    'writing the report',
  ]);
  expect(updates.find(({ task }) => task.endsWith('deciding'))).toMatchObject({ done: 0 });
});

test.each([
  ['an idle machine', { own_ms: 1000, busy_ms: 1040, total_ms: 2000 }, 0.02, false],
  ['one busy core of two', { own_ms: 1000, busy_ms: 2000, total_ms: 2000 }, 0.5, true],
  ['one busy core of eight', { own_ms: 1000, busy_ms: 2000, total_ms: 8000 }, 0.125, false],
  ['a shared core of eight', { own_ms: 500, busy_ms: 1000, total_ms: 8000 }, 0.0625, true],
])('the load of %s', (_, times, others, isBusy) => {
  const start = { wall_ms: 0, own_ms: 0, busy_ms: 0, total_ms: 0 };
  expect(loadBetween(start, { wall_ms: 1000, ...times })).toEqual({ others, isBusy });
});
