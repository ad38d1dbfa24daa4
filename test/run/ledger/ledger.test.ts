import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockSpec, publishRun, runSpec, verifyRun } from '../../../src/index.js';
import { failure, smallStudy, SPEC } from '../../helpers/study.js';

test('a report counts abandoned and exploratory runs, and those of a discarded lock', async () => {
  const { spec, folder, read, edit } = smallStudy();
  const run = (name, options = {}) => runSpec(spec, { out: join(folder, name), ...options });
  await run('peek', { explore: true });
  await lockSpec(spec);
  await failure(run('dropped', { signal: AbortSignal.abort() }));
  await failure(run('dropped', { signal: AbortSignal.abort() }));
  rmSync(join(folder, 'spec.lock.json'));
  edit('spec.yaml', 'gain.lower > 0.1', 'gain.lower > 0.11');
  await lockSpec(spec);
  const { history } = (await run('last')).summary;
  expect(history.runs.map(({ status, outcome }) => `${status} ${outcome}`)).toEqual([
    'exploratory finished',
    'confirmatory unfinished',
    'confirmatory finished',
  ]);
  expect(read('last/report.md')).toMatch(/run 3 of 3\W+[\w:*]*\W*1 run had another lock/);
  expect(JSON.stringify(await verifyRun(join(folder, 'last')))).toContain('1 run had another lock');
});

test('runs that end together all reach the ledger', async () => {
  const { spec, folder, read } = smallStudy();
  await lockSpec(spec);
  await Promise.all(['a', 'b', 'c'].map((name) => runSpec(spec, { out: join(folder, name) })));
  expect(read('spec.ledger.jsonl').match(/"finish"/g)).toHaveLength(3);
});

test.each([
  [/.*\n/, '', ':1: a ledger entry before this one was removed'],
  ['"GO"', '"KILL"', ':2: this ledger entry was edited'],
])('a ledger with %s replaced stops the next run', async (from, to, message) => {
  const { spec, folder, out, edit } = smallStudy();
  await lockSpec(spec);
  await runSpec(spec, { out });
  edit('spec.ledger.jsonl', from, to);
  const error = await failure(runSpec(spec, { out: join(folder, 'next') }));
  expect(error).toMatchObject({ exitCode: 3, message: expect.stringContaining(message) });
});

test('an input that changes during a run stops it, and is on record once it is restored', async () => {
  const study = smallStudy({
    'spec.yaml': SPEC.replace(
      '{ kind: lexical }',
      '{ kind: module, path: it.js, sources: [rules.txt] }',
    ),
    'rules.txt': 'one',
    'it.js': `import { writeFileSync } from 'node:fs';
export default () => (writeFileSync(new URL('rules.txt', import.meta.url), 'two'), { topic: 'login' });`,
  });
  await lockSpec(study.spec);
  const error = await failure(runSpec(study.spec, study));
  expect(error).toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('rules.txt changed'),
  });
  study.write('rules.txt', 'one');
  await runSpec(study.spec, study);
  expect(study.read('out/report.md')).toContain('An input changed while this run was under way');
});

test.each(['by itself', 'with conflict markers'])(
  'git merges the ledgers of two branches %s, and both histories are checked',
  async (how) => {
    const { spec, folder, read, write, edit } = smallStudy();
    const at = (name) => join(folder, name);
    const git = (line) =>
      execFileSync('git', `-c user.name=tester -c user.email=t@example.org ${line}`.split(' '), {
        cwd: folder,
        env: { PATH: process.env.PATH },
        stdio: 'pipe',
      });
    const commit = () => ['add .', 'commit -m step'].map(git);
    git('init -b left');
    if (how !== 'by itself') write('.gitattributes', '*.ledger.jsonl merge=text\n');
    await lockSpec(spec);
    commit();
    git('branch right');
    await publishRun((await runSpec(spec, { out: at('a') })).folder, { to: at('site') });
    commit();
    git('checkout right');
    await runSpec(spec, { out: at('b') });
    commit();
    if (how === 'by itself') git('merge left -m joined');
    else expect(() => git('merge left -m joined')).toThrow();

    for (const run of ['a', 'b', 'site/small']) await verifyRun(at(run), { data: folder });
    const { history } = (await runSpec(spec, { out: at('c') })).summary;
    expect(history.number).toBe(3);
    const starts = history.runs.map((run) => run.started_at);
    expect(starts).toEqual(starts.toSorted());
    expect(read('spec.ledger.jsonl')).not.toContain('<<<');

    // The first two lines are the whole of one branch.
    edit('spec.ledger.jsonl', /(.*\n){2}/, '');
    expect((await failure(runSpec(spec, { out: at('d') }))).message).toContain('was removed');
  },
);
