import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { amendSpec, lockSpec, runSpec, verifyRun } from '../../../src/index.js';
import { lockChanges } from '../../../src/run/lock/lock-changes.js';
import { prereg } from '../../helpers/cli.js';
import { json, serve } from '../../helpers/server.js';
import { failure, smallStudy } from '../../helpers/study.js';
import { answers, numberOf, remote, remoteStudy } from '../remote-study.js';

const RULES = 'hypotheses: { H1: { claim: Good., go: accuracy > 0.9, kill: accuracy <= 0.9 } }';

async function ranOnce() {
  const server = await serve(answers);
  const study = await remoteStudy(
    { jev: remote(server.url), words: '{ kind: lexical }' },
    { top: RULES },
  );
  const first = (await runSpec(study.spec, study)).summary;
  server.requests.length = 0;
  const amended = async (out = 'second') => {
    await amendSpec(study.spec, { reason: `For ${out}.` });
    return (await runSpec(study.spec, { out: join(study.folder, out) })).summary;
  };
  return { ...study, server, first, amended };
}

test('a moved cutoff costs no call, and the report shows the original verdict too', async () => {
  const { edit, read, server, first, amended, spec, folder } = await ranOnce();
  edit('spec.yaml', /0\.9/g, '0.5');
  const summary = await amended();
  expect(server.requests).toEqual([]);
  expect(summary).toMatchObject({
    status: 'amended',
    hypotheses: { H1: { verdict: 'GO' } },
    original: { lock: first.lock, hypotheses: { H1: { verdict: 'KILL' } }, other_decisions: false },
    amendments: [{ previous: first.lock, results_seen: true, runs_before: 1 }],
    run: { reused: { decisions: 60 } },
    history: { number: 2 },
  });
  expect(read('second/report.md')).toMatch(
    /original rules it is KILL[^]*after results had been seen[^]*0\.9.* to .*0\.5/,
  );
  expect(read('second/report.md')).toMatch(/\| confirmatory \| H1 KILL[^]*\| amended \| H1 GO/);

  await runSpec(spec, { out: join(folder, 'again') });
  expect(server.requests).toHaveLength(30);
});

test('only what an amendment touches is asked again', async () => {
  const { edit, server, amended } = await ranOnce();
  edit('test.csv', 'r104,invoice refund charge', 'r104,receipt');
  expect((await amended()).original.other_decisions).toBe(true);
  expect(server.requests.splice(0).map(numberOf)).toEqual([104]);

  edit('train.csv', 'r1,invoice', 'r1,receipt');
  expect((await amended('third')).run.reused.decisions).toBe(30);
  expect(server.requests).toEqual([]);

  edit('spec.yaml', 'model: m-1', 'model: m-2');
  const summary = await amended('fourth');
  expect(server.requests.splice(0)).toHaveLength(30);
  expect(summary.amendments.map(({ reason }) => reason)).toEqual([
    'For second.',
    'For third.',
    'For fourth.',
  ]);

  edit('spec.yaml', 'What is it about?', 'Which topic?');
  expect((await amended('fifth')).run.reused).toBeUndefined();
});

test('edited decisions are not reused', async () => {
  const { edit, server, amended } = await ranOnce();
  edit('out/decisions.jsonl', '"answer":"login"', '"answer":"billing"');
  edit('spec.yaml', /0\.9/g, '0.5');
  await amended();
  expect(server.requests).toHaveLength(30);
});

test('the calls of an unfinished run are kept when its spec is amended', async () => {
  const server = await serve(...Array(10).fill(answers), json({}, 402), answers);
  const study = await remoteStudy({ jev: remote(server.url, 'concurrency: 1') }, { top: RULES });
  await failure(runSpec(study.spec, study));
  study.edit('spec.yaml', /0\.9/g, '0.5');
  expect(await amendSpec(study.spec, { reason: 'Typo.' })).toMatchObject({
    results_seen: false,
    runs_before: 1,
  });
  await runSpec(study.spec, { out: join(study.folder, 'second') });
  expect(server.requests).toHaveLength(31);
});

test('a rule whose candidate was removed is INVALID under the original rules', async () => {
  const study = smallStudy();
  await lockSpec(study.spec);
  study.edit('spec.yaml', '  floor: { kind: majority }\n', '');
  study.edit('spec.yaml', ', minus: floor', '');
  const { stdout } = await prereg(study.folder, 'amend', '--reason', 'No floor.');
  expect(stdout).toMatch(/before any run[^]*candidates.floor was removed/);
  const { summary } = await runSpec(study.spec, study);
  expect(summary.original.hypotheses.H1.verdict).toBe('INVALID');
});

test('amend refuses no change, no reason and no lock, and an edited earlier lock stops a run', async () => {
  const { spec, edit, out } = smallStudy();
  expect((await failure(amendSpec(spec, { reason: 'x' }))).exitCode).toBe(3);
  await lockSpec(spec);
  expect((await failure(amendSpec(spec, { reason: 'x' }))).message).toContain('nothing to amend');
  edit('spec.yaml', 'gain.lower > 0.1', 'gain.lower > 0.2');
  expect((await failure(amendSpec(spec, { reason: ' ' }))).message).toContain('needs a reason');
  await amendSpec(spec, { reason: 'x' });
  edit('spec.lock.json', /"go": "gain.lower > 0.1"/, '"go": "gain.lower > 0.2"');
  expect((await failure(runSpec(spec, { out }))).message).toContain('this lock was edited');
});

test('the original rules keep their groups, and another state is flagged', async () => {
  const { spec, folder, edit } = smallStudy();
  const amended = async (name) => {
    await amendSpec(spec, { reason: `For ${name}.` });
    const out = join(folder, name);
    const { summary } = await runSpec(spec, { out });
    await verifyRun(out);
    return summary;
  };
  edit('spec.yaml', '  id: id', '  id: id\n  group: pack');
  edit('spec.yaml', 'train: train.csv', '');
  edit('spec.yaml', / {2}floor: [^]*/, '  it: { kind: module, path: m.mjs }\n');
  edit('spec.yaml', /$/, 'measures: { acc: { metric: accuracy, of: it } }\n');
  edit('test.csv', /^id,/, 'pack,id,');
  edit('test.csv', /^r1(\d\d)/gm, (id, at) => `p${at % 3},${id}`);
  writeFileSync(join(folder, 'm.mjs'), `export default () => ({ topic: 'billing' });`);
  await lockSpec(spec);
  const { estimate, lower, upper } = (await runSpec(spec, { out: join(folder, 'first') })).summary
    .measures.acc;

  edit('spec.yaml', '\n  group: pack', '');
  const { measures, original } = await amended('rows');
  expect(measures.acc.lower).toBeGreaterThan(lower);
  expect(original).toMatchObject({
    measures: { acc: { estimate, lower, upper } },
    other_decisions: false,
  });

  edit('spec.yaml', 'state: text', 'state: pack');
  expect((await amended('state')).original.other_decisions).toBe(true);
});

test('a new price costs no call, even after a later run was abandoned', async () => {
  const { edit, server, amended, spec, folder, read, write } = await ranOnce();
  await runSpec(spec, { out: join(folder, 'paused') });
  // As a kill after five decisions would have left it.
  write('paused/decisions.jsonl', read('paused/decisions.jsonl').match(/^(?:.*\n){5}/)[0]);
  edit('spec.ledger.jsonl', /.*\n$/, '');
  server.requests.length = 0;
  edit('spec.yaml', 'model: m-1', 'model: m-1, price: { input: 2 }');
  const summary = await amended();
  expect(server.requests).toEqual([]);
  expect(summary.run.reused.decisions).toBe(60);
  // Each call has 1,000 tokens, at $2 a million.
  expect(summary.measures.cost.estimate).toBeCloseTo(2, 9);
  await verifyRun(join(folder, 'second'));
});

test("an amendment lists what a candidate's new defaults changed beside what was typed", () => {
  const lock = (typed, resolved) => ({
    ...{ splits: {}, inputs: {} },
    spec: { candidates: { it: typed } },
    resolved: { candidates: { it: resolved } },
  });
  expect(lockChanges(lock({}, { c: 30 }), lock({ threads: 1 }, { c: 10, threads: 1 }))).toEqual([
    {
      code: 'added',
      path: ['candidates', 'it', 'threads'],
      message: 'candidates.it.threads was added: 1',
    },
    {
      code: 'changed',
      path: ['candidates', 'it', 'c'],
      message: 'resolved: candidates.it.c changed from 30 to 10',
    },
  ]);
});
