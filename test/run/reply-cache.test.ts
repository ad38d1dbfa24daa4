import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { runSpec } from '../../src/index.js';
import { decideAll } from '../../src/run/calls/decide-all.js';
import { openRunFolder } from '../../src/run/run-folder.js';
import { labelSpec } from '../../src/workflows/label/label-spec.js';
import { openToRun } from '../../src/workflows/run/open-to-run.js';
import { folderWith } from '../helpers/folder.js';
import { json, serve } from '../helpers/server.js';
import { unlabelledStudy } from '../workflows/label/unlabelled-study.js';
import { answers, answerTo, numberOf, remote, remoteStudy } from './remote-study.js';

let cache;
beforeEach(() => void vi.stubEnv('PREREG_CACHE_DIR', (cache = folderWith())));

const cachedFiles = () =>
  readdirSync(cache, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

const says = (answer) => ({ choices: [{ message: { content: answer } }] });

/** Makes the calls of an exploratory run in a new folder, and returns its decisions. */
async function explore(study, options = {}) {
  const folder = folderWith();
  const opened = await openToRun(study.spec, {});
  const { file } = opened.study;
  const record = await openRunFolder(folder, file, opened.lock, { status: 'exploratory' });
  const { signal } = new AbortController();
  await decideAll(opened.study, folder, record, {
    progress: () => {},
    signal,
    explore: true,
    ...options,
  });
  const place = ({ item, repeat }) => `${item} ${repeat}`;
  return study.decisions(folder).sort((a, b) => place(a).localeCompare(place(b)));
}

test('an unchanged call is paid for once, and has no latency and no cost to the cap', async () => {
  const server = await serve(answers);
  const study = await remoteStudy({ jev: remote(server.url, 'price: { input: 10 }') });
  const first = await explore(study);
  const notify = vi.fn();
  const second = await explore(study, { maxCost: 0.000001, notify });
  expect(server.requests).toHaveLength(30);
  expect(first.every(({ latency_ms }) => latency_ms > 0)).toBe(true);
  expect(second).toEqual(first.map((one) => ({ ...one, latency_ms: undefined, cached: true })));
  expect(notify).toHaveBeenLastCalledWith(expect.stringContaining('answered 30 remote calls'));

  truncateSync(cachedFiles()[0], 20);
  await explore(study);
  expect(server.requests).toHaveLength(31);
  await explore(study, { cache: false });
  expect(server.requests).toHaveLength(61);
});

test('a locked run neither writes nor reads the cache', async () => {
  const server = await serve(answers);
  const study = await remoteStudy({ jev: remote(server.url) });
  await runSpec(study.spec, study);
  expect(cachedFiles()).toEqual([]);
  await explore(study);
  await runSpec(study.spec, { out: folderWith(), cache: true });
  expect(server.requests).toHaveLength(90);
});

test('repeats and votes keep their own replies', async () => {
  const server = await serve(
    json(() => says(Math.sin(server.requests.length) > 0 ? 'billing' : 'login')),
  );
  const voter = `{ kind: chat, model: m, base_url: "${server.url}", confidence: votes, votes: 3 }`;
  const study = await remoteStudy({ voter }, { rows: 10, top: 'repeats: 2' });
  const shares = async () => (await explore(study)).map(({ probabilities }) => probabilities);
  expect(await shares()).toEqual(await shares());
  expect([server.requests.length, cachedFiles().length]).toEqual([60, 60]);
});

test('failures are asked again, and a control call is never taken from the cache', async () => {
  let isDown = false;
  const server = await serve((response, request) => {
    if (isDown || numberOf(request) === 100) return json({ error: 'no' }, 403)(response, request);
    const body = numberOf(request) === 101 ? { answers: { topic: 1 } } : answerTo(request);
    return json(body)(response, request);
  });
  const study = await remoteStudy({ jev: remote(server.url) });
  await explore(study);
  expect(cachedFiles()).toHaveLength(28);
  const failed = (await explore(study)).filter(({ cached }) => !cached);
  expect(failed.map(({ failure }) => failure)).toEqual(['error', 'invalid']);
  isDown = true;
  await expect(explore(study)).rejects.toThrow('None of the failed calls was scored');
});

test('the files are private, and a reply that quotes the key is not stored', async () => {
  vi.stubEnv('MOCK_KEY', 'sk-mock-0123456789');
  const echo = json((request) => ({ ...answerTo(request), echo: request.headers.authorization }));
  const server = await serve(echo, answers);
  await explore(await remoteStudy({ jev: remote(server.url, 'api_key_env: MOCK_KEY') }));
  expect(cachedFiles()).toHaveLength(29);
  for (const file of cachedFiles()) {
    expect(readFileSync(file, 'utf8')).not.toContain('sk-mock');
    expect(statSync(file).mode & 0o777).toBe(0o600);
  }
});

test('label --by pays once for a request, although the candidate has another name', async () => {
  const server = await serve(json(says('billing')));
  const study = unlabelledStudy();
  study.edit(
    'spec.yaml',
    /\{"kind":"module".*?\}/,
    `{ kind: chat, model: m, base_url: "${server.url}" }`,
  );
  const labelAnew = (by, options = {}) => {
    study.write('spec.labels.jsonl', '');
    study.edit('spec.yaml', /"teacher\d*"/, `"${by}"`);
    return labelSpec(study.spec, { by, ...options });
  };
  await labelAnew('teacher1');
  expect((await labelAnew('teacher2')).added).toBe(60);
  expect(server.requests).toHaveLength(60);
  await labelAnew('teacher3', { cache: false });
  expect(server.requests).toHaveLength(120);
});
