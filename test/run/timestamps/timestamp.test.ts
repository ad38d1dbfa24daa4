import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readRun } from '../../../src/run/open-run.js';
import { timestampsPath } from '../../../src/run/timestamps/evidence.js';
import { authorityUrl, timestampLock } from '../../../src/run/timestamps/timestamp-lock.js';
import { timestampProblems } from '../../../src/run/timestamps/timestamp-problems.js';
import { lockSpec } from '../../../src/workflows/lock/lock-spec.js';
import { mergeRuns } from '../../../src/workflows/run/merge-runs.js';
import { runShard } from '../../../src/workflows/run/run-spec.js';
import { verifyRun } from '../../../src/workflows/verify/verify-run.js';
import { prereg } from '../../helpers/cli.js';
import { testWith } from '../../helpers/resources.js';
import { failure, smallStudy } from '../../helpers/study.js';
import { authority, listening } from './authority.js';

const OTHER = 'cd'.repeat(32);

testWith(['openssl'], 'a token travels from the lock to the report, and verifies', async () => {
  const { folder, out, read, edit } = smallStudy();
  const tsa = authority();
  const url = await listening(tsa.reply);
  expect((await prereg(folder, 'lock', '--timestamp', url)).stdout).toMatch(/by CN=signer/);
  edit('spec.yaml', 'lower > 0.1', 'lower > 0.2');
  await prereg(folder, 'amend', '--reason', 'Stricter.', '--timestamp', url);
  expect((await prereg(folder, 'run', '--out', out)).stderr).toMatch(/in no git repository/);
  expect(read('out/report.md')).toMatch(/earlier lock \w+ existed by[^]*this lock existed by/);

  const run = await readRun(out);
  const own = run.record.dating.timestamps[1];
  expect(tsa.accepts(Buffer.from(own.token, 'base64'), run.lock.digest)).toBe(true);
  const errors = async (record, tsaCa = tsa.root) =>
    (await timestampProblems({ ...run, record: { ...run.record, ...record } }, { tsaCa }))
      .flatMap(({ message, warning }) => (warning ? [] : message))
      .join('\n');
  const holding = (...timestamps) => ({ dating: { ...run.record.dating, timestamps } });
  const foreign = tsa.token(OTHER).toString('base64');
  expect(await timestampProblems(run, { tsaCa: tsa.root })).toEqual([]);
  expect(await timestampProblems(run)).toMatchObject([{ warning: true }, { warning: true }]);
  expect(await errors({}, authority().root)).toMatch(/no timestamp from under a root/);
  expect(await errors(holding())).toMatch(/no timestamp from under a root/);
  expect(await errors({ started_at: '2001-01-01T00:00:00.000Z' })).toMatch(/before its start/);
  expect(await errors(holding({ ...own, token: foreign }))).toMatch(/is for another lock/);
  expect(await errors(holding({ lock: OTHER, token: foreign }))).toMatch(/no lock of this run/);
  const verified = await prereg(folder, 'verify', out, '--tsa-ca', tsa.root);
  expect(verified.stdout).toMatch(/existed by .* under the root CN=root/);
  const refused = await failure(verifyRun(out, { tsaCa: authority().root }));
  expect([refused.exitCode, refused.message]).toEqual([3, expect.stringMatching(/not trusted/)]);
  edit('out/summary.json', 'CN=signer', 'CN=famous');
  expect(await errors({})).toMatch(/dating is not what the evidence/);
});

testWith(['openssl'], 'a failing authority leaves the lock, and no token', async () => {
  const { spec } = smallStudy();
  const { digest } = await lockSpec(spec);
  const tsa = authority();
  for (const [answer, cause] of [
    [() => 503, /HTTP 503/],
    [() => '<html>', /not an RFC 3161 response/],
    [() => tsa.reply(tsa.openssl(`ts -query -sha1 -digest ${'ab'.repeat(20)}`)), /refused/],
    [() => tsa.reply(tsa.query(OTHER)), /another lock/],
    [() => tsa.reply(tsa.query(digest)), /another request/],
  ]) {
    const error = await failure(timestampLock(spec, digest, new URL(await listening(answer))));
    expect(error.message).toMatch(cause);
    expect(error.message).toMatch(/is saved.*--timestamp URL/);
  }
  expect(existsSync(timestampsPath(spec))).toBe(false);
});

testWith(['openssl'], 'a token from after the first shard does not date a merged run', async () => {
  const { spec, out } = smallStudy();
  const { digest } = await lockSpec(spec);
  await runShard(spec, { index: 2, count: 2 }, { out: `${out}2` });
  await timestampLock(spec, digest, new URL(await listening(authority().reply)));
  await runShard(spec, { index: 1, count: 2 }, { out: `${out}1` });
  const { summary } = await mergeRuns([`${out}1`, `${out}2`], { out });
  expect(summary.dating.timestamps).toEqual([]);
});

test.each(['tsa', 'file:///token', 'http://me:secret@127.0.0.1/'])('%s is no authority', (url) => {
  expect(() => authorityUrl(url)).toThrow(/http or https URL/);
});
