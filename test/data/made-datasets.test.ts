import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { originalFiles } from '../../scripts/datasets/original-files.js';
import { swebenchRouting } from '../../scripts/datasets/swebench-routing.js';
import { velorenJobs } from '../../scripts/datasets/veloren-jobs.js';
import { sha256 } from '../../src/core/support/hash.js';
import { readSource } from '../../src/data/read-source.js';
import { readManifest } from '../../src/data/resolve-dataset.js';
import { prereg, ROOT } from '../helpers/cli.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import AdmZip from 'adm-zip';

// The inputs are model-written, in the shapes of the original files.
afterEach(() => vi.unstubAllGlobals());

test('a Veloren log loses its markup and repeated lines', async () => {
  const zip = new AdmZip();
  const log =
    'section_start:17:build\r\x1b[0K\x1b[31;1mretry\x1b[0;m\r\nretry\r\n\r\nfailed in /home/ann/app';
  const csv = `id,name,commit,created_at,log,brown,flaky\n7,build,abc,2024-01-02 03:04:05+00:00,"${log}",0,1\n`;
  zip.addFile('data/labeled/veloren.csv', Buffer.from(csv));
  expect(await velorenJobs([join(folderWith({ zip: zip.toBuffer() }), 'zip')])).toEqual([
    {
      id: '7',
      commit: 'abc',
      created_at: '2024-01-02T03:04:05.000Z',
      job: 'build',
      log_tail: expect.stringMatching(/^retry\nfailed in (?!.*ann).*app$/),
      label: 'flaky',
      label_source: 'authors',
    },
  ]);
});

test('a SWE-bench task that a submission does not list counts as unresolved', async () => {
  const task = (id) => ({
    instance_id: id,
    repo: 'r',
    problem_statement: 'Title\n<!-- hint -->\n\nBody',
  });
  const folder = folderWith({
    issues: JSON.stringify([task('b'), task('a')]),
    results: JSON.stringify({ a: { resolved_submissions: ['20241022_tools_claude-3-5-haiku'] } }),
  });
  expect(await swebenchRouting([join(folder, 'issues'), join(folder, 'results')])).toMatchObject([
    { id: 'a', issue: 'Title\nBody', cheap_resolved: true, strong_resolved: false },
    { id: 'b', cheap_resolved: false, strong_resolved: false },
  ]);
});

test('an original file must match its checksum, and a failed download says how to supply it', async () => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  vi.stubEnv('PREREG_DATA_DIR', folderWith());
  const source = { convert: 'veloren-ci', url: 'http://127.0.0.1/', dataset: 'veloren-ci' };
  vi.stubGlobal('fetch', async () => new Response('other'));
  await expect(originalFiles(source)).rejects.toThrow('labeled.zip is not the pinned file');
  vi.stubGlobal('fetch', () => Promise.reject(new Error('offline')));
  await expect(originalFiles(source)).rejects.toThrow(`DIR/${join('veloren-ci', 'labeled.zip')}`);
});

test('no transcript is in two splits', () => {
  const lists = readdirSync(`${ROOT}scripts/datasets/sources`).filter((name) =>
    name.startsWith('entireio-'),
  );
  const checksums = lists.flatMap((name) =>
    Object.values(
      JSON.parse(readFileSync(`${ROOT}scripts/datasets/sources/${name}`, 'utf8')).files,
    ),
  );
  expect(new Set(checksums).size).toBe(273 + 96);
});

const MADE = [
  'compaction-entire',
  'compaction-git-sync',
  'routing-swebench',
  'triage-veloren',
  'ten-teams',
];

test.each(MADE)(
  'the manifest of %s says how to make each file that its locks pin',
  async (name) => {
    const { made_by, dataset } = await readManifest(name);
    expect(made_by).toEqual({
      commit: expect.stringMatching(/^[0-9a-f]{40}$/),
      command: `node scripts/datasets/make.js ${name}`,
    });
    for (const lock of [`preregistrations/${name}.lock.json`, `results/${name}/spec.lock.json`])
      expect(JSON.parse(readFileSync(ROOT + lock, 'utf8')).resolved.dataset).toMatchObject(dataset);
  },
);

test('a study whose rows are missing prints the command once, and is not called changed', async () => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  vi.stubEnv('PREREG_DATA_DIR', '');
  const { commit, command } = (await readManifest('compaction-git-sync')).made_by;
  const { code, stderr } = await prereg(ROOT, 'verify', 'results/compaction-git-sync');
  expect(stderr.split(`git checkout ${commit} && npm ci && ${command}\n`)).toHaveLength(2);
  expect(code).toBe(2);
});

test('a made file is read from the cache or PREREG_DATA_DIR, if it is the pinned one', async () => {
  const content = jsonl([{ id: 'a' }]);
  const source = {
    convert: 'rows',
    dataset: 'set',
    url: 'http://127.0.0.1/',
    sha256: sha256(content),
  };
  const read = (cache, data) => {
    vi.stubEnv('PREREG_CACHE_DIR', folderWith(cache));
    vi.stubEnv('PREREG_DATA_DIR', folderWith(data));
    return readSource(source, { folder: folderWith(), progress: () => {} });
  };
  const cached = { [`datasets/${source.sha256.slice(0, 16)}/rows.jsonl`]: content };
  expect((await read(cached, {})).rows).toMatchObject([{ cells: { id: 'a' } }]);
  expect((await read({}, { 'set/rows.jsonl': content })).rows).toHaveLength(1);
  await expect(read({}, { 'set/rows.jsonl': '{}' })).rejects.toThrow('is not the pinned file');
  await expect(read({}, {})).rejects.toThrow('`made_by`');
});
