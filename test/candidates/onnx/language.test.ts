import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsMultilingual } from '../../../src/candidates/onnx/language.js';
import { checkSpec, lockSpec, runSpec } from '../../../src/index.js';
import { folderWith } from '../../helpers/folder.js';
import { tinyCheckpoint } from './tiny.js';

const ENGLISH = ['I lost my card', 'Where is the café on Rue de la Paix?', 'set alarm'];

test.each([
  [ENGLISH, false],
  [['ls -la', 'du -sh .', 'git status', 'TypeError: x is undefined'], false],
  [['Perdi mi tarjeta en el tren'], true],
  [['Ich habe meine Karte verloren'], true],
  [['我的卡丢了'], true],
  [[...ENGLISH, { body: 'Я потерял карту' }], true],
  [[], false],
])('%j needs a multilingual model: %s', (states, expected) => {
  expect(needsMultilingual(states)).toBe(expected);
});

/** The toy model in the spec's folder knows only the words a, card, lost and loan. */
function specOn(texts, candidate) {
  const rows = (from) => texts.map((text, at) => `${text} ${from + at},${'ab'[at % 2]}\n`).join('');
  const folder = folderWith({
    ...tinyCheckpoint('bert'),
    'train.csv': `text,label\n${rows(0)}`,
    'test.csv': `text,label\n${rows(100)}`,
    'spec.yaml': JSON.stringify({
      prereg: 1,
      id: 'language',
      dataset: { train: 'train.csv', test: 'test.csv', state: 'text' },
      questions: { topic: { type: 'choice', instructions: 'What?', label: 'label' } },
      candidates: { ours: candidate },
    }),
  });
  return join(folder, 'spec.yaml');
}

test.each([
  ['encoder', 'model: multilingual'],
  ['zero-shot', 'model: sentence-transformers/paraphrase-multilingual'],
])('lock refuses a model of kind %s that cannot read the texts', async (kind, advice) => {
  const candidate = { kind, model: '.' };
  const refusal = lockSpec(specOn(['lost card', 'a loan', 'card ขอคืนเงิน', 'บัตรหาย'], candidate));
  await expect(refusal).rejects.toThrow(/cannot read 50% .* unknown token/);
  await expect(refusal).rejects.toThrow(advice);

  // An unknown emoji or number hides no word.
  const spec = specOn(['lost card 😀', 'a loan 👍'], candidate);
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: `${spec}.run` });
  expect(summary.candidates.ours.questions.topic.accuracy.n).toBe(2);
});

test('check warns of an English preset on other languages', async () => {
  const warnings = async (texts, model) =>
    (await checkSpec(specOn(texts, { kind: 'encoder', model }))).warnings.filter(({ message }) =>
      message.includes('reads only English'),
    );
  const spanish = ['Perdi mi tarjeta', 'Quiero un credito'];
  for (const model of ['fast', 'balanced', 'best'])
    expect(await warnings(spanish, model)).toMatchObject([
      { hint: expect.stringContaining('model: multilingual') },
    ]);
  expect(await warnings(spanish, 'multilingual')).toEqual([]);
  expect(await warnings(ENGLISH, 'fast')).toEqual([]);
});
