import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { triageReports } from '../../../src/workflows/harvest/junit/triage-report.js';
import { FIXTURE_GATE, pointGate, readLines } from '../../gate/helpers.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith } from '../../helpers/folder.js';
import { typed } from '../../report/typed-command.js';
import { ciHistory, junitReport } from './ci-history.js';

test("the study's test rows give the report's figures through decide --junit", async () => {
  const { files, causes } = ciHistory(60);
  const folder = folderWith(files);
  vi.stubEnv('PREREG_CACHE_DIR', join(folder, 'cache'));
  const run = async (line) => JSON.parse(await typed(folder, `prereg ${line} --json`.split(' ')));
  await run('harvest junit ci --out study');
  await run('lock study/spec.yaml');
  const { measures } = await run('run study/spec.yaml --out run');
  await run('export run --out gate');

  const lock = JSON.parse(readFileSync(join(folder, 'study/spec.lock.json'), 'utf8'));
  const rows = readLines(join(folder, 'study/data.jsonl')).filter(({ id }) =>
    lock.splits.test.ids.includes(id),
  );
  const decided = [];
  for (const change of new Set(rows.map(({ group }) => group))) {
    const { failures } = await run(`decide gate --junit ci/${change}/change.xml --log log.jsonl`);
    decided.push(...failures.map((one) => ({ ...one, cause: causes[`${change} ${one.test}`] })));
  }
  const shareRerun = (some) => ({
    estimate: expect.closeTo(some.filter(({ rerun }) => rerun).length / some.length, 12),
    n: some.length,
  });
  expect(measures.rerun).toMatchObject(shareRerun(decided));
  expect(measures.missed).toMatchObject(shareRerun(decided.filter((it) => it.cause !== 'flaky')));
  expect(measures.missed.estimate).toBeGreaterThan(0);
  const statesOf = (lines) => lines.map(({ state }) => state);
  expect(statesOf(readLines(join(folder, 'log.jsonl')))).toEqual(statesOf(rows));

  const step = (...tests) => {
    writeFileSync(join(folder, 'new.xml'), junitReport(tests));
    return prereg(folder, 'decide', 'gate', '--junit', 'new.xml', '--require', 'rerun');
  };
  const flaky = ['a', 'connect ECONNRESET'];
  expect((await step(flaky, ['b'])).code).toBe(0);
  expect(await step(flaky, ['b', 'expected 3 to be 4'])).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(
      /^2 of 2 tests failed[^]*Look into\n {2}shop::b [^]*Rerun\n {2}shop::a /,
    ),
  });
  expect(await step(['b'])).toMatchObject({ code: 5, stderr: expect.stringContaining('no test') });
});

const ACTS = { answer: 'yes', tier: 'act', shortcut: true };
const triage = (decision, xml = junitReport([['a', 'boom']]), changes = {}) =>
  triageReports(
    pointGate('test-triage', () => decision, changes),
    [join(folderWith({ 'r.xml': xml }), 'r.xml')],
    { notify: () => {} },
  );

test.each([
  ['acts', ACTS, {}, 1],
  ['is in shadow', ACTS, { shadow: 'its study does not support it' }, 0],
  ['may not act', { ...ACTS, tier: 'ask', shortcut: false, would_act: true }, {}, 0],
  ['failed', { answer: null, tier: 'escalate', shortcut: false, reason: 'timeout' }, {}, 0],
])('counts the reruns of a gate that %s', async (_, decision, changes, rerun) => {
  const { counts } = await triage(decision, undefined, changes);
  expect(counts).toEqual({ rerun, investigate: 1 - rerun });
});

test('every failure is decided, also if two share a name, and a passed retry is none', async () => {
  const cases = ['<failure/>', '<error/>'].map((inner) => `<testcase name="a">${inner}</testcase>`);
  const xml = `<testsuite name="vitest tests">${cases.join('')}<testcase name="b"><flakyFailure/></testcase></testsuite>`;
  expect(await triage(ACTS, xml)).toMatchObject({
    tests: 3,
    passed_on_retry: 1,
    counts: { rerun: 2 },
  });
});

test('refuses other XML, and a gate for another decision', async () => {
  await expect(triage(ACTS, '<project/>')).rejects.toThrow('holds no JUnit report');
  const folder = folderWith({ 'r.xml': junitReport([]) });
  expect(await prereg(folder, 'decide', FIXTURE_GATE, '--junit', 'r.xml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('test-triage'),
  });
});
