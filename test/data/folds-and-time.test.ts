import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSpec, lockSpec, runSpec } from '../../src/index.js';
import { jsonl } from '../helpers/folder.js';
import { failure, smallStudy } from '../helpers/study.js';

const studyOf = (rows, dataset, candidate = '{ kind: majority }', files = {}) =>
  smallStudy({
    'rows.jsonl': jsonl(rows),
    'spec.yaml': `prereg: 1
id: splits
dataset: { file: rows.jsonl, id: id, state: text, ${dataset} }
questions: { q: { type: noul, instructions: Was it seen?, label: label } }
candidates: { it: ${candidate} }
measures: { accuracy: { metric: accuracy, of: it } }
`,
    ...files,
  });

const splitsOf = async (study) => {
  await lockSpec(study.spec);
  return JSON.parse(study.read('spec.lock.json')).splits;
};

const grouped = Array.from({ length: 36 }, (_, at) => {
  const group = `g${at % 12}`;
  return { id: `r${at}`, group, text: group, label: false };
});

test('under cross-validation every row is tested, by a model that never saw its group', async () => {
  const study = studyOf(
    grouped,
    'group: group, folds: 4',
    '{ kind: module, path: spy.js, train: true }',
    {
      'spy.js': `export const setup = ({ train }) => train.map((row) => row.state);
export default (state, _, { prepared }) => ({ q: prepared.length !== 27 || prepared.includes(state) });`,
    },
  );
  const { test: locked } = await splitsOf(study);
  expect(locked.folds.toSorted().join('')).toBe('000000000111111111222222222333333333');
  const { summary } = await runSpec(study.spec, study);
  expect(summary.measures.accuracy).toMatchObject({ estimate: 1, n: 36 });
  expect(study.read(join('out', 'report.md'))).toContain('4-fold cross-validation');
});

test('a floor that its folds sink is pointed out', async () => {
  const rows = grouped.map((row, at) => ({ ...row, group: at % 2, label: at % 2 === 0 }));
  const study = studyOf(rows, 'group: group, folds: 2');
  const { summary } = await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
  expect(summary.warnings.join()).toMatch(
    /scores 0.0% on "q", where always saying "yes" scores 50.0%/,
  );
});

test.each([
  ['group: group, folds: 13', '12 groups cannot fill 13 folds'],
  ['folds: 3, split: { train: 0.5, test: 0.5 }', 'tests every row of one file'],
  ['time: text, split: { train: 0.5, test: 0.5 }', '"g0" in column "text" is not a time'],
])('%s is refused', async (dataset, message) => {
  expect((await failure(checkSpec(studyOf(grouped, dataset).spec))).message).toContain(message);
});

test('a split by time tests on the latest rows, and keeps groups and moments whole', async () => {
  const rows = [
    ['late', 'g1', '2024-06-01'],
    ['early-of-late', 'g1', '2023-01-01'],
    ['zoned', 'g2', '2024-03-01T01:00:00+02:00'],
    ['tie-a', 'g3', '2024-02-29 23:30'],
    ['tie-b', 'g4', '2024-02-29T23:30:00Z'],
    ['first', 'g5', '2022-12-31'],
  ].map(([id, group, at]) => ({ id, group, at, text: id, label: true }));
  const split = 'split: { train: 0.4, calibration: 0.2, test: 0.4 }';
  const splits = await splitsOf(studyOf(rows, `group: group, time: at, ${split}`));
  expect(splits.train.ids).toEqual(['first', 'zoned']);
  expect(splits.calibration.ids).toEqual(['tie-a', 'tie-b']);
  expect(splits.test.ids).toEqual(['early-of-late', 'late']);
});
