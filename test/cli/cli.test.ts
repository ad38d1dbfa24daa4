import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prereg, start } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';
import { smallStudy, SPEC } from '../helpers/study.js';

test('the demo reaches verdicts on all three question types', async () => {
  const folder = folderWith();
  const { code, stdout, stderr } = await prereg(folder, 'demo', '--json');
  const summary = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(stderr).toContain('model-written');
  expect(
    Object.values(summary.questions)
      .map(({ type }) => type)
      .sort(),
  ).toEqual(['choice', 'noul', 'score']);
  expect(Object.values(summary.hypotheses).map(({ verdict }) => verdict)).toEqual([
    'GO',
    'AMBIGUOUS',
    'KILL',
  ]);
  expect(JSON.parse(readFileSync(join(folder, 'prereg-demo/summary.json'), 'utf8'))).toEqual(
    summary,
  );
});

test('init, check, lock and eval run need no arguments', async () => {
  const folder = folderWith();
  for (const command of ['init', 'check', 'lock'])
    expect((await prereg(folder, command)).code).toBe(0);
  const first = await prereg(folder, 'eval', 'run');
  expect(first.stdout).toMatch(/\[(GO|AMBIGUOUS)\] H1/);
  await start(['run'], { cwd: folder, bin: 'eval' }).done;
  expect(readdirSync(join(folder, 'results'))).toHaveLength(2);
  expect((await prereg(folder, 'report')).stdout).toContain('run 2 of 2');
});

test('exit codes tell the outcomes apart', async () => {
  const study = smallStudy();
  expect((await prereg(study.folder, 'run')).code).toBe(3);
  expect((await prereg(study.folder, 'run', '--bogus')).code).toBe(2);
  const explored = await prereg(study.folder, 'run', '--explore', '--json');
  expect(JSON.parse(explored.stdout).status).toBe('exploratory');
  study.edit('spec.yaml', /0\.1/g, '0.9');
  await prereg(study.folder, 'lock');
  expect((await prereg(study.folder, 'run', '--require', 'go')).code).toBe(5);
});

test('a bad spec shows no stack trace', async () => {
  const study = smallStudy({ 'spec.yaml': SPEC.replace('seed', 'sead') });
  const { code, stdout, stderr } = await prereg(study.folder, 'check', 'spec.yaml', '--json');
  expect([code, stderr]).toEqual([
    2,
    'error: spec.yaml:3: unknown key "sead"\n  Did you mean "seed"?\n',
  ]);
  expect(JSON.parse(stdout).error.problems[0].line).toBe(3);
});

test('with several locked specs, run lists them', async () => {
  const study = smallStudy({ 'other.yaml': SPEC });
  for (const spec of ['spec.yaml', 'other.yaml']) await prereg(study.folder, 'lock', spec);
  expect(await prereg(study.folder, 'run')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/other.yaml\n {2}spec.yaml/),
  });
});
