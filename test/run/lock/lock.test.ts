import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { lockSpec, runSpec } from '../../../src/index.js';
import { digestOf } from '../../../src/run/lock/lock.js';
import { tinyModel } from '../../candidates/onnx/tiny.js';
import { folderWith } from '../../helpers/folder.js';
import { failure, smallStudy, SPEC } from '../../helpers/study.js';

test.each([
  [
    'a cutoff',
    'spec.yaml',
    '> 0.1',
    '> 0.0',
    /spec.yaml:17: hypotheses.H1.go changed from "gain.lower > 0.1" to "gain.lower > 0.0"/,
  ],
  [
    'the order of options',
    'spec.yaml',
    '[billing, login]',
    '[login, billing]',
    /questions.topic.options changed/,
  ],
  [
    'a test text',
    'test.csv',
    'charge 101',
    'charge 0',
    /test.csv:3: the row "r101" of the test split changed/,
  ],
  [
    'a training label',
    'train.csv',
    '4,billing',
    '4,login',
    /train.csv:6: the row "r4" of the train split changed/,
  ],
  ['a label outside the options', 'test.csv', '101,billing', '101,other', /the row "r101"/],
  ['a removed row', 'test.csv', /r102.*\n/, '', /went missing: r102/],
  ['an added row', 'test.csv', /$/, 'new,text,login\n', /the row "new" was added/],
  ['a doubled row', 'test.csv', /r102.*\n/, '$&$&', /the row "r102" was added/],
  ['the lock', 'spec.lock.json', /> 0\.1/g, '> 0.0', /this lock was edited/],
])('changing %s stops the run', async (_, file, from, to, message) => {
  const study = smallStudy();
  await lockSpec(study.spec);
  study.edit(file, from, to);
  expect(await failure(runSpec(study.spec, { out: study.out }))).toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(message),
  });
});

test('a disclosure is locked, and opens the report', async () => {
  const study = smallStudy();
  study.edit('spec.yaml', 'seed: 3', 'seed: 3\ndisclosures: [We ran it before.]');
  await lockSpec(study.spec);
  await runSpec(study.spec, study);
  expect(study.read('out/report.md')).toMatch(/Disclosed.*We ran it before[^]*## Verdicts/);
  study.edit('spec.yaml', 'We ran it before.', 'Nothing.');
  expect((await failure(runSpec(study.spec, study))).exitCode).toBe(3);
});

test('a changed weight file stops the run', async () => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  const files = tinyModel('tiny/');
  const study = smallStudy({
    ...files,
    'spec.yaml': SPEC.replace('lexical', 'encoder, model: ./tiny'),
    // The toy knows only a few words, and a lock refuses a model that cannot read its rows.
    'train.csv': 'id,text,topic\na,a loan,billing\nb,lost card,login\n',
  });
  await lockSpec(study.spec);
  await runSpec(study.spec, { out: study.out });
  const weights = join(
    study.folder,
    Object.keys(files).find((name) => name.endsWith('.onnx')),
  );
  const bytes = readFileSync(weights);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(weights, bytes);
  const error = await failure(runSpec(study.spec, { out: `${study.out}2` }));
  expect(error).toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/"words": .*model.onnx changed/),
  });
});

test('comments, line ends, key order, row order and a move change nothing', async () => {
  const study = smallStudy();
  study.edit('test.csv', 'invoice refund charge 101', '"two\nlines"');
  const { digest } = await lockSpec(study.spec);
  study.edit('spec.yaml', 'id: small\nseed: 3', '# why\nseed: 3\nid: small');
  const [header, ...rows] = study.read('train.csv').trim().split('\n');
  study.write('train.csv', [header, ...rows.reverse()].join('\n'));
  for (const name of ['spec.yaml', 'test.csv', 'spec.lock.json']) study.edit(name, /\n/g, '\r\n');
  const moved = join(folderWith(), 'déjà vu');
  cpSync(study.folder, moved, { recursive: true });
  expect((await runSpec(join(moved, 'spec.yaml'), { out: study.out })).summary.lock).toBe(digest);
});

test('lock keeps a lock that is there', async () => {
  const study = smallStudy();
  await lockSpec(study.spec);
  const before = study.read('spec.lock.json');
  expect((await lockSpec(study.spec)).created).toBe(false);
  study.edit('spec.yaml', 'seed: 3', 'seed: 4');
  expect(await failure(lockSpec(study.spec))).toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/seed changed from 3 to 4/),
  });
  expect(study.read('spec.lock.json')).toBe(before);
});

test('a lock holds no absolute path, and still runs', async () => {
  const study = smallStudy();
  study.edit('spec.yaml', 'test.csv', join(study.folder, 'test.csv'));
  await lockSpec(study.spec);
  expect(study.read('spec.lock.json')).not.toContain(study.folder);
  expect((await runSpec(study.spec, { out: study.out })).summary.measures.gain.n).toBe(30);
});

test("a run obeys the lock's defaults and splits, not this version's", async () => {
  const study = smallStudy({
    'spec.yaml': SPEC.replace('  id: id\n', '  calibration: 0.2\n  sample: 10\n'),
  });
  await lockSpec(study.spec);
  const lock = JSON.parse(study.read('spec.lock.json'));
  lock.resolved.intervals.level = 0.8;
  lock.resolved.seed = 99;
  study.write('spec.lock.json', JSON.stringify({ ...lock, digest: digestOf(lock) }));
  const { summary } = await runSpec(study.spec, { out: study.out });
  expect(summary.measures.gain.level).toBe(0.8);
  const decided = study
    .read('out/decisions.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).item);
  expect(new Set(decided)).toEqual(
    new Set([...lock.splits.calibration.ids, ...lock.splits.test.ids]),
  );
});
