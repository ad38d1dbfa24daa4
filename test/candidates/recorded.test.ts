import { expect, test } from 'vitest';
import { runSpec } from '../../src/index.js';
import { jsonl } from '../helpers/folder.js';
import { failure, smallStudy } from '../helpers/study.js';

function run(question, labels, answers, settings = '') {
  const study = smallStudy({
    'spec.yaml': `prereg: 1
id: recorded
dataset: { test: test.jsonl, id: id }
questions: { q: { instructions: Which?, label: label, ${question} } }
candidates: { old: { kind: recorded, file: answers.jsonl, ${settings} } }`,
    'test.jsonl': jsonl(labels.map((label, id) => ({ id, label }))),
    'answers.jsonl': jsonl(answers.map((answer, id) => ({ id: String(id), ...answer }))),
  });
  return runSpec(study.spec, { out: study.out, explore: true, on: 'test' }).then(
    ({ summary }) => summary.candidates.old.questions.q,
  );
}

test('an error, a stray answer and an absent row are failures', async () => {
  const figures = await run(
    'type: choice, options: [a, b]',
    ['a', 'b', 'a', 'a', 'b'],
    [
      { answer: 'a', latency_s: 0.5 },
      { probabilities: { a: 0.3, b: 0.7 }, latency_ms: 700 },
      { error: 'HTTP 500' },
      { answer: 'c' },
    ],
  );
  expect(figures.accuracy.estimate).toBe(2 / 5);
  expect(figures.failures).toEqual({ error: 1, invalid: 1, missing: 1 });
  expect(figures.latency_p50.estimate).toBe(600);
});

test('outside options that were inferred, an answer is merely wrong', async () => {
  const figures = await run(
    'type: choice',
    ['a', 'b'],
    [{ answer: 'c' }, { probabilities: { b: 0.2, c: 0.8 } }],
  );
  expect([figures.accuracy.estimate, figures.completion.estimate]).toEqual([0, 1]);
});

test('a noul is yes from one half, and takes the words of its labels', async () => {
  const answers = [
    { probabilities: 0.5 },
    { probabilities: 0.49 },
    { answer: 'flaky' },
    { answer: 'real' },
    { answer: false },
  ];
  const figures = await run(
    'type: noul, positive: flaky',
    ['flaky', 'real', 'flaky', 'real', 'real'],
    answers,
  );
  expect(figures.accuracy.estimate).toBe(1);
});

test("Jev's confidence becomes a probability", async () => {
  // (pmax - 1/4) / (1 - 1/4) = 0.6 gives pmax = 0.7, so one right answer is 0.3 off.
  const figures = await run(
    'type: choice, options: [a, b, c, d]',
    ['a'],
    [{ answer: 'a', confidence: 0.6 }],
    'confidence_scale: jev',
  );
  expect(figures.ece.estimate).toBeCloseTo(0.3, 12);
});

test.each([
  [[{ answer: 'a', confidence: 87 }], /answers.jsonl:1: .*"confidence" holds 87/],
  [[{ probabilities: { a: 0.5, b: 0.2 } }], /adds up to 0.7/],
  [[{ answer: 'a' }, { id: 0, answer: 'b' }], /answers.jsonl:2: .*second answer/],
  [[{ id: 'x', answer: 'a' }], /no row has the id of a test item/],
])('%j is refused', async (answers, message) => {
  expect((await failure(run('type: choice', ['a', 'b'], answers))).message).toMatch(message);
});
