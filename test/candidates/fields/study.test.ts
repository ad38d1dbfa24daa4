// A gate's expected answers are the run's own.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadGate } from '../../../src/index.js';
import { openGated } from '../../../src/workflows/compare/open-gated.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { failure, smallStudy } from '../../helpers/study.js';
import { gatedRun } from '../../workflows/export/gated-run.js';
import { tinyModel } from '../onnx/tiny.js';

function opened(fields, candidate = 'kind: lexical, c: 1') {
  const study = smallStudy();
  study.edit('spec.yaml', 'candidates:', `fields: ${fields}\ncandidates:`);
  study.edit('spec.yaml', 'kind: lexical', candidate);
  return openStudy(study.spec, () => {});
}

test('check says how many items a policy cuts', async () => {
  const { warnings } = await opened('{ text: { keep: tail, max_chars: 24 } }');
  // Each text has 22 characters and its number, which has three digits only in test.
  expect(warnings.map(({ message }) => message)).toContain(
    '"text" is over 24 characters in 30 of 60 items; they keep the tail',
  );
});

test.each([
  ['{ txet: { keep: none } }', undefined, 'no state has the field "txet"'],
  ['{ text: { keep: none } }', undefined, 'every field is left out'],
  ['{ text: { keep: tail } }', undefined, 'needs max_chars'],
  ['{ text: { keep: chunks, max_chars: 50, combine: { max: x } } }', undefined, 'the option "x"'],
  ['{}', 'kind: lexical, pair: [text, path]', '"path" is not among the fields'],
  ['{}', 'kind: lexical, class_weight: { logn: 2 }', 'the option "logn"'],
])('fields: %s with %s is refused', async (fields, candidate, message) => {
  const { problems } = await failure(opened(fields, candidate));
  expect(problems.map(({ message, hint }) => `${message} ${hint}`).join()).toContain(message);
});

function rows(split, count) {
  const lines = Array.from({ length: count }, (_, at) => {
    const topic = at % 2 ? 'card' : 'loan';
    const log = `${'a lost '.repeat(at % 7)}${at % 11 ? topic : 'a'} ${topic}`;
    const state = { task: 'card lost '.repeat(1 + (at % 4)), log, age: at % 5, leak: topic };
    return JSON.stringify({ id: `${split}${at}`, topic, text: state });
  });
  return { [`study/${split}.jsonl`]: lines.join('\n') };
}

test.each([
  { kind: 'lexical', tokens: 'code', class_weight: { card: 2 } },
  { kind: 'encoder', model: '../tiny', max_tokens: 8 },
])('a gate of $kind renders state and features as its run did', async (settings) => {
  const own = { task: { keep: 'chunks', max_chars: 25 } };
  const shared = { log: { keep: 'tail', max_chars: 30 }, leak: { keep: 'none' } };
  const { root, run, out, exported } = await gatedRun(
    { ...settings, c: 1, pair: ['task', 'log'], fields: own },
    {
      fields: { ...shared, task: { keep: 'none' } },
      dataset: { train: 'train.jsonl', calibration: 'calibration.jsonl', test: 'test.jsonl' },
      files: {
        ...rows('train', 40),
        ...rows('calibration', 80),
        ...rows('test', 20),
        ...tinyModel('tiny/'),
      },
    },
  );
  const lock = readFileSync(join(root, 'study/spec.lock.json'), 'utf8');
  expect(JSON.parse(lock).resolved.candidates.it.fields).toEqual({ ...shared, ...own });
  const { study } = await openGated(run, {});
  const { probability } = study.gated.columns('it', 'topic', 'test');
  await exported({ candidate: 'it' });
  rmSync(root, { recursive: true });

  const gate = await loadGate(out);
  const given = [];
  for (const { state } of study.dataset.test) {
    const reversed = Object.fromEntries(Object.entries(state).reverse());
    given.push((await gate.decide({ ...reversed, leak: 'anything' })).probability);
  }
  await gate.close();
  expect(given).toEqual([...probability]);
  expect(new Set(given).size).toBeGreaterThan(10);
});
