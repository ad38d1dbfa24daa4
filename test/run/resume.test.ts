import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runSpec } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { prereg, ROOT, start } from '../helpers/cli.js';
import { textsIn } from '../helpers/folder.js';
import { hang, serve } from '../helpers/server.js';
import { answers, remote, remoteStudy } from './remote-study.js';

const RUN = ['run', 'spec.yaml', '--out', 'out', '--json'];

test('a run killed at 20 random points ends with the figures of an unbroken one', async () => {
  let onRequest = () => {};
  const server = await serve((...both) => (onRequest(), answers(...both)));
  const study = await remoteStudy(
    { jev: remote(server.url, 'concurrency: 3, price: { input: 1 }'), words: '{ kind: lexical }' },
    { rows: 300 },
  );
  const unbroken = await runSpec(study.spec, { out: join(study.folder, 'unbroken') });
  server.requests.length = 0;

  const random = seededRandom('kills');
  for (let kill = 0; kill < 20; kill++) {
    const { child, done } = start(RUN, { cwd: study.folder });
    let left = 1 + Math.floor(random() * 14);
    onRequest = () => void (--left === 0 && child.kill('SIGKILL'));
    expect((await done).code).toBeNull();
    if (kill % 5 === 0) appendFileSync(join(study.out, 'decisions.jsonl'), '{"format":1,"cand');
  }
  onRequest = () => {};
  const { code, stdout } = await prereg(study.folder, ...RUN);
  expect(code).toBe(0);
  expect(JSON.parse(stdout).measures).toEqual(unbroken.summary.measures);
  expect(study.decisions()).toHaveLength(600);
  expect(server.requests.length).toBeLessThanOrEqual(300 + 20 * 3);
  expect(readdirSync(study.out).filter((name) => name.startsWith('.'))).toEqual([]);
}, 180_000);

test('Ctrl-C records the calls in flight, and exits with 4', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const server = await serve(async (...both) => (await released, answers(...both)));
  const study = await remoteStudy({ jev: remote(server.url, 'concurrency: 3') });
  const { child, done } = start(RUN, { cwd: study.folder });
  await vi.waitFor(() => expect(server.requests).toHaveLength(3), 30_000);
  child.stderr.on('data', (text) => text.includes('Stopping') && release());
  child.kill('SIGINT');
  expect((await done).code).toBe(4);
  expect(study.decisions()).toHaveLength(3);
  await runSpec(study.spec, study);
  expect(server.requests).toHaveLength(30);
});

test('a full disk pauses the run', async () => {
  const server = await serve(answers);
  const study = await remoteStudy({ jev: remote(server.url) }, { rows: 200 });
  // No file may pass 40 blocks, which the lock fits in and the decisions do not.
  const limited = ['-c', 'ulimit -f 40; exec "$@"', 'sh', process.execPath];
  const child = spawn('sh', [...limited, `${ROOT}dist/cli/prereg.js`, ...RUN], {
    cwd: study.folder,
    stdio: 'ignore',
  });
  expect((await once(child, 'close'))[0]).toBe(4);
  expect(study.decisions().length).toBeGreaterThan(0);
  expect((await runSpec(study.spec, study)).summary.measures.accuracy.n).toBe(200);
  expect(server.requests.length).toBeLessThanOrEqual(200 + 4);
});

test('a second process cannot write to a run, and a finished run is left alone', async () => {
  const server = await serve(hang, answers);
  const study = await remoteStudy({ jev: remote(server.url, 'concurrency: 1') });
  const first = start(RUN, { cwd: study.folder });
  await vi.waitFor(() => expect(server.requests).toHaveLength(1), 30_000);
  const second = await prereg(study.folder, ...RUN);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('another process') });
  first.child.kill('SIGKILL');
  await first.done;

  await runSpec(study.spec, study);
  const files = () => textsIn(study.out);
  const before = files();
  expect((await runSpec(study.spec, study)).reused).toBe(true);
  expect(files()).toEqual(before);
  expect(server.requests).toHaveLength(31);
});
