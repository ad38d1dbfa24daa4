import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lockCommit } from '../../../src/run/timestamps/gather-evidence.js';
import { amendSpec, lockSpec } from '../../../src/workflows/lock/lock-spec.js';
import { runSpec } from '../../../src/workflows/run/run-spec.js';
import { smallStudy } from '../../helpers/study.js';

test('the earliest commit of the very lock is found, and its absence is explained', async () => {
  const { folder, spec, out, edit, read } = smallStudy();
  const git = (line, date = '2020-01-01T00:00:00Z') =>
    execFileSync('git', `-c user.name=tester -c user.email=t@example.org ${line}`.split(' '), {
      cwd: folder,
      env: { PATH: process.env.PATH, GIT_COMMITTER_DATE: date },
      stdio: 'pipe',
    })
      .toString()
      .trim();
  const commit = (date) => {
    git('add .');
    git('commit -m step', date);
    return git('rev-parse HEAD');
  };
  const { digest } = await lockSpec(spec);
  expect(await lockCommit(folder, digest)).toEqual({ absent: 'no repository' });
  git('init');
  expect(await lockCommit(folder, digest)).toEqual({ absent: 'not committed' });

  git('add .');
  git('mv spec.lock.json old.lock.json');
  const first = commit('2021-03-04T07:00:00+02:00');
  git('mv old.lock.json spec.lock.json');
  commit('2022-01-01T00:00:00Z');
  const found = { commit: first, committed_at: '2021-03-04T05:00:00.000Z', on_remote: false };
  expect(await lockCommit(folder, digest)).toEqual(found);
  git('update-ref refs/remotes/origin/main HEAD');
  const { summary } = await runSpec(spec, { out });
  expect(summary.dating.git).toEqual({ ...found, on_remote: true });
  expect(read('out/report.md')).toContain(first);
  expect(read('out/run.json')).not.toMatch(/tester|example\.org|origin/);

  edit('spec.yaml', 'lower > 0.1', 'lower > 0.2');
  const amended = await amendSpec(spec, { reason: 'Stricter.' });
  expect(await lockCommit(folder, amended.digest)).toEqual({ absent: 'not committed' });
  const second = commit('2023-01-01T00:00:00Z');
  expect(await lockCommit(folder, amended.digest)).toMatchObject({
    commit: second,
    on_remote: false,
  });

  vi.stubEnv('PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await lockCommit(folder, digest)).toEqual({ absent: 'no git' });
});
