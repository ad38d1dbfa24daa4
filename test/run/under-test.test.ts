import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { amendSpec, diffRuns, exportGate, lockSpec, runSpec, verifyRun } from '../../src/index.js';
import { initCi } from '../../src/workflows/init/init-ci.js';
import { mergeRuns } from '../../src/workflows/run/merge-runs.js';
import { runShard } from '../../src/workflows/run/run-spec.js';
import { prereg } from '../helpers/cli.js';
import { failure, smallStudy, SPEC } from '../helpers/study.js';

async function study() {
  const made = smallStudy({
    'spec.yaml': SPEC.replace('kind: lexical', 'kind: module, path: router.mjs, under_test: true'),
    'router.mjs': `export default (text) => ({ topic: text.includes('password') ? 'login' : 'billing' });`,
  });
  await lockSpec(made.spec);
  const at = (name) => join(made.folder, name);
  return {
    ...made,
    at,
    run: (name) => runSpec(made.spec, { out: at(name) }),
    breakCode: () => made.edit('router.mjs', 'password', 'passport'),
  };
}

test('code under test changes under one lock, and each run records the code that it ran', async () => {
  const { run, at, breakCode, edit, spec } = await study();
  const before = await run('before');
  await exportGate(before.folder, { out: at('gate'), candidate: 'words' });
  breakCode();
  const after = await run('after');
  expect([before, after].map(({ summary }) => summary.hypotheses.H1.verdict)).toEqual([
    'GO',
    'AMBIGUOUS',
  ]);
  expect(after.summary).toMatchObject({ status: 'confirmatory', lock: before.summary.lock });
  expect(after.summary.run.code.words).not.toBe(before.summary.run.code.words);
  expect((await diffRuns(before.folder, after.folder)).regressed).toBe(true);
  await verifyRun(before.folder);
  await verifyRun(after.folder, { rerun: 5 });

  // The old run stands for the old code only.
  expect((await failure(run('before'))).message).toContain('other code under test');
  const exporting = exportGate(before.folder, { out: at('second'), candidate: 'words' });
  expect((await failure(exporting)).message).toContain('router.mjs has changed');
  edit('router.mjs', 'passport', 'password');
  edit('spec.yaml', /0\.1/g, '0.11');
  expect((await failure(run('unlocked'))).exitCode).toBe(3);
  await amendSpec(spec, { reason: 'stricter' });
  expect((await run('amended')).summary.hypotheses.H1.verdict).toBe('GO');
});

test('shards of different code are not merged', async () => {
  const { spec, at, breakCode } = await study();
  await runShard(spec, { index: 1, count: 2 }, { out: at('a') });
  breakCode();
  await runShard(spec, { index: 2, count: 2 }, { out: at('b') });
  expect((await failure(mergeRuns([at('a'), at('b')], { out: at('c') }))).message).toContain(
    'with the code',
  );
});

test('the CI workflow runs on each change, and fails once the code is broken', async () => {
  const { spec, folder, read, breakCode } = await study();
  await initCi(spec, folder);
  const { on, env, jobs } = parse(read('.github/workflows/prereg-small.yml'));
  expect(on).toEqual(['push', 'pull_request']);
  const exitCodes = async (RUN) => {
    const codes = [];
    for (const { run } of jobs.test.steps.filter(({ run }) => run?.startsWith('prereg '))) {
      const words = run.replace(/"\$(\w+)"/g, (_, name) => ({ ...env, RUN })[name]).split(' ');
      codes.push((await prereg(folder, ...words.slice(1))).code);
    }
    return codes;
  };
  expect(await exitCodes('first')).toEqual([0, 0]);
  breakCode();
  expect(await exitCodes('second')).toEqual([0, 5]);
});
