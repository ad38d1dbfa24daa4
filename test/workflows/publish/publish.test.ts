import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { amendSpec, lockSpec, publishRun, rebuildReport, runSpec } from '../../../src/index.js';
import { readSpec } from '../../../src/spec/read-spec.js';
import { publicSpec } from '../../../src/workflows/publish/build-bundle.js';
import { swapIn } from '../../../src/workflows/publish/publish-run.js';
import { verifyRun } from '../../../src/workflows/verify/verify-run.js';
import { prereg, ROOT, start } from '../../helpers/cli.js';
import { folderWith } from '../../helpers/folder.js';
import { testWith } from '../../helpers/resources.js';
import { failure, smallStudy } from '../../helpers/study.js';
import { finished, grouped, tree } from './published.js';

const elsewhere = (bundle) => {
  const copy = join(folderWith(), 'study');
  cpSync(bundle, copy, { recursive: true });
  return copy;
};

test('by default no canary is published, and the bundle verifies elsewhere', async () => {
  const study = await finished({}, (spec, folder) =>
    grouped(spec).replace('test: test.csv', `test: ${folder}/test.csv # canarycomment`),
  );
  study.edit('spec.yaml', 'Words help.', 'Words do help.');
  await amendSpec(study.spec, { reason: 'Wording.' });
  const out = join(study.folder, 'canaryfolder');
  await runSpec(study.spec, { out });
  expect(tree(out)['report.html']).toMatch(/canarytext/);
  expect(tree(out)['summary.json']).toMatch(/canarygroup/);

  const { folder } = await publishRun(out, { to: study.site });
  const site = tree(study.site);
  for (const [name, text] of Object.entries(site)) {
    expect(text, name).not.toMatch(/canary|marmots|"fingerprints"/);
    expect(text, name).not.toContain(study.folder);
  }
  await publishRun(out, { to: study.site });
  expect(tree(study.site)).toEqual(site);

  const copy = elsewhere(folder);
  const data = folderWith({
    'train.csv': study.read('train.csv'),
    'test.csv': study.read('test.csv'),
  });
  await verifyRun(copy, { data });
  await rebuildReport(copy, { data });
  expect(tree(copy)).toEqual(tree(folder));
  expect((await failure(rebuildReport(copy, { data, withData: true }))).message).toMatch(/keeps/);
});

test('with data, a bundle verifies on its own, even where the data lay outside', async () => {
  const study = await finished({}, (spec, folder) =>
    spec
      .replace('test.csv', `${folder}/test.csv`)
      .replace('train.csv', `../${folder.split('/').at(-1)}/train.csv`),
  );
  const copy = elsewhere((await publishRun(study.out, { to: study.site, withData: true })).folder);
  rmSync(study.folder, { recursive: true });
  await verifyRun(copy);
  expect(tree(copy)['report.html']).toMatch(/canarytext/);
  expect(existsSync(join(copy, 'data/answers.csv'))).toBe(true);
});

test('an early run is published with the later ones, and git takes only what has no data', async () => {
  const study = await finished();
  const to = join(study.folder, 'results');
  for (const name of ['small', 'third']) await runSpec(study.spec, { out: join(to, name) });
  const raw = tree(join(to, 'small'));
  const { folder } = await publishRun(study.out, { to });
  expect(tree(folder)['report.md']).toMatch(/run 1 of 3/i);
  expect(tree(join(to, 'small'))).toEqual(raw);
  for (const options of [{ to, name: 'small' }, { to: join(to, 'small') }])
    expect((await failure(publishRun(join(to, 'small'), options))).message).toMatch(/overlaps/);

  await publishRun(join(to, 'third'), { to, name: 'full', withData: true });
  expect(tree(to)['README.md']).toMatch(/full\/report.md[^]*3 of 3[^]*small-published\/report.md/);
  copyFileSync(join(ROOT, '.gitignore'), join(study.folder, '.gitignore'));
  const git = (...args) => execFileSync('git', args, { cwd: study.folder, encoding: 'utf8' });
  git('init', '-q');
  const taken = git('ls-files', '--others', '--exclude-standard', 'results').trim().split('\n');
  const published = Object.keys(tree(folder)).filter((name) => name !== 'figures');
  expect(taken.sort()).toEqual(
    ['README.md', 'index.html', ...published.map((name) => `small-published/${name}`)]
      .map((name) => `results/${name}`)
      .sort(),
  );
});

test('a failure leaves the site as it was, and files of others stay', async () => {
  const study = await finished();
  mkdirSync(study.site);
  study.write('site/README.md', 'mine');
  const { warnings } = await publishRun(study.out, { to: study.site });
  expect(warnings[0].message).toMatch(/left as it is/);
  study.write('site/small/notes.txt', 'mine');
  const before = tree(study.site);
  expect(before['README.md']).toBe('mine');
  const again = () => failure(publishRun(study.out, { to: study.site, withData: true }));
  expect((await again()).message).toMatch(/did not write.*notes.txt/);
  study.edit('out/decisions.jsonl', '"billing"', '"login"');
  expect((await again()).exitCode).toBe(3);
  expect(tree(study.site)).toEqual(before);
});

test('a move that fails takes back the earlier ones', () => {
  const folder = folderWith({ 'old/a': 'old', 'new/a': 'new', page: 'old' });
  const before = tree(folder);
  const at = (name) => join(folder, name);
  expect(() =>
    swapIn([
      [at('new'), at('old')],
      [at('absent'), at('page')],
    ]),
  ).toThrow(/ENOENT/);
  expect(tree(folder)).toEqual(before);
});

test('a summary alone says that it cannot be verified', async () => {
  const study = await finished();
  const { folder } = await publishRun(study.out, { to: study.site, summaryOnly: true });
  expect(Object.keys(tree(folder)).join()).not.toMatch(/decisions|lock|run.json/);
  expect(tree(folder)['report.md']).toMatch(/cannot be verified/);
  expect((await failure(verifyRun(folder))).message).toMatch(/cannot be verified/);
});

test('a failure that quotes its row is masked as it is recorded', async () => {
  // A module that failed on every item would be paused, so this one answers every other call.
  const echo = `let calls = 0;
export default (state) => {
  if (calls++ % 2) return { topic: 'login' };
  throw new Error('cannot read "' + state + '" at all');
};`;
  const study = await finished({ 'echo.mjs': echo }, (spec) =>
    spec.replace('candidates:', 'candidates:\n  echo: { kind: module, path: echo.mjs }'),
  );
  expect(study.read('out/decisions.jsonl')).toContain('cannot read \\"[item text]\\" at all');
  await publishRun(study.out, { to: study.site });
});

test('the last guard refuses text, keys and paths, but not the wording of a question', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('SOME_API_KEY', 'canary-from-env');
  vi.stubEnv('USER', 'canaryuser');
  const errors = ['canary-from-env', 'canary-from-file', 'in /var/data/x.bin', '../canaryuser/x'];
  const study = await finished({
    '.env': 'OTHER_TOKEN=canary-from-file',
    'answers.csv': `id,answer,error\nt0,MY PARCEL of blue marmots never reached the harbour,\n${errors.map((error, at) => `t${at + 1},,${error}\n`).join('')}`,
  });
  // The answer is no option here, so it is masked. Where options are inferred, it is kept as it is.
  const inferred = await finished(
    { 'answers.csv': study.read('answers.csv').split('\nt1')[0] },
    (spec) => spec.replace(', options: [billing, login]', ''),
  );
  const { message } = await failure(publishRun(study.out, { to: study.site }));
  for (const cause of ['SOME_API_KEY', 'OTHER_TOKEN', 'path /var/data/x.bin', 'user name'])
    expect(message).toContain(cause);
  expect(message).not.toContain('canary-from');
  expect(existsSync(study.site)).toBe(false);
  expect((await failure(publishRun(inferred.out, { to: study.site }))).message).toMatch(
    /decisions.jsonl:\d+: this would publish text of the row/,
  );

  const worded = await finished({}, (spec) =>
    spec.replace(
      'What is it about?',
      'Is /var/log/app like my parcel of blue marmots never reached the harbour?',
    ),
  );
  await publishRun(worded.out, { to: worded.site });
});

test('the published spec parses as the original does', async () => {
  const text = `# a\nprereg: 1 # b\nquestions:\n  q: &q\n    # c\n    options: [no, 010, 1.10, null, 1e3, True, 0x1F, ~, "a # b"]\n    instructions: |\n      # kept\n      two\n    label:\n  r: { <<: *q, options: { 1.10: x, 1.1: } }\n`;
  const folder = folderWith({ 'a.yaml': text });
  const original = await readSpec(join(folder, 'a.yaml'));
  writeFileSync(join(folder, 'b.yaml'), publicSpec(original));
  const published = await readSpec(join(folder, 'b.yaml'));
  expect(published.written).toEqual(original.written);
  expect(published.text).not.toMatch(/# [abc]\n/);
});

testWith(['data'], 'a bundle verifies given only the public dataset', async () => {
  const cwd = folderWith({
    'spec.yaml': `prereg: 1\nid: floor\nseed: 1\ndataset: { use: banking77, sample: 200 }\ncandidates: { floor: { kind: majority } }\nmeasures: { hits: { metric: accuracy, of: floor } }\nhypotheses:\n  H1: { claim: It is poor., go: hits.upper < 0.1, kill: hits.lower > 0.1 }\n`,
  });
  const publish = ['publish', 'out', '--to', 'site'];
  for (const args of [
    ['lock'],
    ['run', '--out', 'out'],
    publish,
    [...publish, '--name', 'full', '--with-data'],
  ])
    expect(await prereg(cwd, ...args)).toMatchObject({ code: 0 });
  const [bare, full] = ['floor', 'full'].map((name) => elsewhere(join(cwd, 'site', name)));
  rmSync(cwd, { recursive: true });
  expect(await prereg(bare, 'verify', '.')).toMatchObject({ code: 0 });
  expect(
    Object.keys(tree(full)).filter((name) => /^data\/downloads\/.*csv$/.test(name)),
  ).toHaveLength(2);
  const env = { PREREG_CACHE_DIR: folderWith() };
  expect(await start(['verify', '.'], { cwd: full, env }).done).toMatchObject({ code: 0 });
});

test("a row that shares a report's markup is no leak", async () => {
  const study = smallStudy();
  const head = '<meta name=viewport content=width=device-width initial-scale=1>';
  study.edit('test.csv', 'r101,invoice', `r101,${head} invoice`);
  await lockSpec(study.spec);
  await runSpec(study.spec, study);
  const { form } = await publishRun(study.out, { to: join(study.folder, 'site') });
  expect(form).toBe('without-data');
});

test("a path in own code's error is shortened, and a planted option is warned of", async () => {
  const study = smallStudy({
    'm.mjs': `export default (state) => {
      if (state.includes('101')) throw new Error('File "/opt/python/json/decoder.py", line 3');
      return { topic: 'billing' };
    };`,
  });
  study.edit(
    'spec.yaml',
    'kind: lexical }',
    'kind: module, path: m.mjs }\nprobes: { hijack: { type: injection, option: login } }',
  );
  await lockSpec(study.spec);
  await runSpec(study.spec, study);
  const { folder, warnings } = await publishRun(study.out, { to: join(study.folder, 'site') });
  expect(tree(folder)['decisions.jsonl.gz']).toContain('…/decoder.py');
  expect(warnings).toMatchObject([{ message: expect.stringContaining('labelled "login"') }]);
});

test('the index starts with a table, and studies of one gate link to each other', async () => {
  const gated = (spec) => `${spec}gate: { max_error: 0.3 }\n`;
  const [first, second] = [await finished({}, gated), await finished({}, gated)];
  const plain = await finished();
  for (const [name, { out }] of Object.entries({ first, plain, second }))
    await publishRun(out, { to: first.site, name });
  const site = tree(first.site);
  expect(site['README.md']).toMatch(/# Studies\n\n\| Study .*\n.*\n(\| \[.*confirmatory \|\n){3}/);
  const linked = (text) => [...text.matchAll(/also tested in \[(\w+)/g)].map(([, name]) => name);
  expect(linked(site['README.md'])).toEqual(['second', 'first']);
  expect(site['second/report.html']).toContain('href="../first/report.html"');
  expect(linked(site['plain/report.md'])).toEqual([]);
  const { checked } = await verifyRun(join(first.site, 'second'), { data: second.folder });
  expect(checked.join()).toContain('report.html');
});
