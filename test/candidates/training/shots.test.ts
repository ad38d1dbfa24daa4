import { expect, test, vi } from 'vitest';
import { fitEncoder } from '../../../src/candidates/training/fit-encoder.js';
import { drawShots } from '../../../src/candidates/training/shots.js';
import { checkSpec, lockSpec, runSpec } from '../../../src/index.js';
import { contextOf } from '../../../src/run/loaded-study.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { folderWith } from '../../helpers/folder.js';
import { failure, smallStudy } from '../../helpers/study.js';

const studyWith = (words, files = {}) => {
  const study = smallStudy(files);
  study.edit('spec.yaml', '{ kind: lexical }', words);
  return study;
};

test('draws are nested, seeded, capped by label and spread over groups', () => {
  const train = Array.from({ length: 62 }, (_, at) => ({
    at,
    labels: { q: at < 60 ? 'common' : 'rare' },
    group: at < 56 ? 'large' : `own${at}`,
  }));
  const [five, ten] = [5, 10].map((shots) => drawShots(train, shots, 'q', 1));
  expect([five.length, ten.length]).toEqual([7, 12]);
  expect(ten).toEqual(expect.arrayContaining([...five]));
  expect(new Set(five.map(({ group }) => group)).size).toBe(7);
  expect(drawShots(train, 10, 'q', 1)).toEqual(ten);
  expect(drawShots(train, 10, 'q', 2)).not.toEqual(ten);
});

test('shots expand beside a matrix', async () => {
  const { spec, edit } = studyWith('{ kind: lexical, shots: [2, all], matrix: { c: [1, 3] } }');
  edit('spec.yaml', 'of: words', 'of: words-c_1-2shot');
  expect(Object.keys((await checkSpec(spec)).candidates).join(' ')).toBe(
    'floor words-c_1-2shot words-c_1 words-c_3-2shot words-c_3',
  );
});

test.each([
  ['{ kind: lexical, shots: [] }', 'lists no size'],
  ['{ kind: lexical, shots: [0, all] }', '0 in shots'],
  ['{ kind: lexical, shots: [5, 5] }', '5 twice'],
  ['{ kind: lexical, shots: [5, all] }\n  words-5shot: { kind: majority }', 'would be named'],
  ['{ kind: lexical, shots: [5, all], shots_question: topics }', 'no question "topics"'],
  ['{ kind: module, path: m.js, shots: [5, all] }', 'train: true'],
  ['{ kind: majority, shots: [5] }', 'shots'],
])('%s is refused', async (words, message) => {
  const error = await failure(checkSpec(studyWith(words).spec));
  expect([error.problems.length, error.message]).toEqual([1, expect.stringContaining(message)]);
});

test('a curve embeds its rows once', async () => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  const { spec } = studyWith('{ kind: lexical, shots: [1, 3, all] }');
  const { study } = await openStudy(spec, () => {});
  const embedAll = vi.fn(async (texts) =>
    texts.map((text) => Float32Array.of(Number(text.includes('invoice')), 1)),
  );
  for (const name of ['words-1shot', 'words-3shot', 'words'])
    await fitEncoder(
      { key: 'k', size: 2, embedAll },
      { c: 1 },
      contextOf(study, name, () => {}),
    );
  vi.unstubAllEnvs();
  expect(embedAll).toHaveBeenCalledTimes(1);
});

// Expected, by hand: the module gets 10, 23 and 30 of 30 right, and the majority 20. With three
// rows gained and none lost, 0.9^30 = 4.2% of resamples show no gain, so the lower bound is 0.
test('a run says where the curve passes a rival', async () => {
  const { spec, out, read } = studyWith(
    '{ kind: module, path: m.js, train: true, shots: [all, 1, 12] }',
    {
      'm.js': `export const setup = ({ train }) => train.length;
        export default (state, _, { prepared: rows }) => {
          const known = state.includes('password') && (rows === 30 || state.slice(-3) < 108);
          return { topic: rows === 2 || known ? 'login' : 'billing' };
        };`,
    },
  );
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out });
  const { points, rivals } = summary.learning_curves.words.questions.topic;
  expect(points.map(({ shots, labels, accuracy }) => [shots, labels, accuracy.estimate])).toEqual([
    [1, 2, 10 / 30],
    [12, 22, 23 / 30],
    ['all', 30, 1],
  ]);
  expect(Object.keys(rivals)).toEqual(['floor']);
  expect([rivals.floor.by_estimate.shots, rivals.floor.by_lower_bound.shots]).toEqual([12, 'all']);
  expect(read('out/report.md')).toContain('12 shots (22 labels)');
});

test('a head learns from one row for each label', async () => {
  const { spec, out } = studyWith('{ kind: lexical, shots: [1, 2, all] }');
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out });
  const { points } = summary.learning_curves.words.questions.topic;
  expect(points.map(({ accuracy }) => accuracy.estimate)).toEqual([1, 1, 1]);
});
