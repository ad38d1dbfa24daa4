import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError, runSpec, scoreAnswers, writeSpec } from '../../src/index.js';
import { folderWith, jsonl } from '../helpers/folder.js';

const options = ['010', 'no', 'null'];
const rows = Array.from({ length: 60 }, (_, row) => ({
  id: `r${row + 10}`,
  group: `g${row % 9}`,
  label: options[row % 3],
  answer: options[row % 7 === 0 ? 0 : row % 3],
  confidence: 0.5 + (row % 11) / 25,
}));
const input = {
  question: { type: 'choice', options },
  labels: rows.map(({ label }) => label),
  answers: { model: rows.map(({ answer, confidence }) => ({ answer, confidence })) },
};

test('scoring in memory gives the figures of a run of a written spec', async () => {
  const folder = folderWith({ 'rows.jsonl': jsonl(rows) });
  const measures = Object.fromEntries(
    ['accuracy', 'macro_f1', 'auroc'].map((metric) => [metric, { metric, of: 'model' }]),
  );
  const path = await writeSpec(join(folder, 'spec.yaml'), {
    id: 'same',
    dataset: { test: 'rows.jsonl', id: 'id', group: 'group' },
    questions: { answer: { ...input.question, instructions: 'Which?', label: 'label' } },
    candidates: { model: { kind: 'recorded', file: 'rows.jsonl' } },
    measures,
  });
  const { summary } = await runSpec(path, { explore: true, on: 'test', out: join(folder, 'run') });
  const scores = await scoreAnswers({ ...input, measures, groups: rows.map(({ group }) => group) });
  expect(scores.measures).toEqual(summary.measures);
  // Of the nine multiples of 7 under 60, the three multiples of 21 are still right.
  expect(scores.measures.accuracy.estimate).toBe(54 / 60);
});

test('an invalid answer is a listed failure, and counts as wrong', async () => {
  const { measures, failures } = await scoreAnswers({
    question: { type: 'score', levels: ['low', 'high'] },
    labels: ['low', 'high'],
    answers: { model: ['low', 'huge'] },
  });
  expect(measures.model.estimate).toBe(0.5);
  expect(failures).toEqual([
    { candidate: 'model', row: 1, message: expect.stringMatching(/huge/) },
  ]);
});

test.each([
  [{ labels: [] }, 'at least one row'],
  [{ answers: {} }, 'at least one candidate'],
  [{ answers: { model: ['no'] } }, 'answers.model must be an array of 60 rows'],
  [{ labels: input.labels.with(3, 'nul') }, 'labels[3] is "nul"'],
  [{ groups: rows.map(() => null) }, 'groups[0]'],
  [{ question: { type: 'choice' } }, 'must list its options'],
  [{ measures: { m: { metric: 'acuracy', of: 'model' } } }, 'Unknown metric "acuracy"'],
  [{ measures: { m: { metric: 'accuracy', of: 'model', where: { a: 'b' } } } }, 'no columns'],
])('invalid input %# is refused', async (change, message) => {
  const scoring = scoreAnswers({ ...input, ...change });
  await expect(scoring).rejects.toThrow(InputError);
  await expect(scoring).rejects.toThrow(message);
});

test('writeSpec overwrites only its own file', async () => {
  const folder = folderWith({ 'mine.yaml': 'prereg: 1 # mine' });
  const spec = { id: 'first', dataset: {}, candidates: {} };
  await expect(writeSpec(join(folder, 'mine.yaml'), spec)).rejects.toThrow('already exists');
  expect(readFileSync(join(folder, 'mine.yaml'), 'utf8')).toBe('prereg: 1 # mine');
  const path = await writeSpec(join(folder, 'new/spec.yaml'), spec);
  await writeSpec(path, { ...spec, id: 'second' });
  expect(readFileSync(path, 'utf8')).toContain('id: second');
});
