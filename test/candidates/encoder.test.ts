import { expect, test, vi } from 'vitest';
import { encoder } from '../../src/candidates/encoder.js';
import { encoderCandidate } from '../../src/candidates/training/encoder-candidate.js';
import { fitEncoder } from '../../src/candidates/training/fit-encoder.js';
import { InputError } from '../../src/core/support/errors.js';
import { testWith } from '../helpers/resources.js';
import { ask, freshCache, question, settingOf } from './training/setting.js';

/** Reads a text as an angle. It tests the wiring and says nothing of any model. */
function angleEmbedder(key = 'angles') {
  const vectorOf = (text) => Float32Array.of(Math.cos(Number(text)), Math.sin(Number(text)));
  return {
    key,
    size: 2,
    embed: vi.fn(async (text) => ({ vector: vectorOf(text), truncated: text.length > 5 })),
    embedAll: vi.fn(async (texts) => texts.map(vectorOf)),
    close: vi.fn(async () => {}),
  };
}

const questions = [question('side', ['right', 'left', 'never seen'])];
const train = [0, 0.2, -0.3, 3, 3.2, 2.8].map((angle) => ({
  state: String(angle),
  labels: { side: angle < 1 ? 'right' : 'left' },
}));
const AUTO = { c: 'auto' };

test('every decision embeds its text, and reports a cut', async () => {
  freshCache();
  const embedder = angleEmbedder();
  const candidate = await encoderCandidate(
    embedder,
    await fitEncoder(embedder, AUTO, settingOf(questions, train)),
  );
  const reply = await ask(candidate, '3', questions);
  expect(reply.answers.side.answer).toBe('left');
  expect(reply.truncated).toBeUndefined();
  expect(await ask(candidate, '3', questions)).toEqual(reply);
  expect(embedder.embed).toHaveBeenCalledTimes(2);
  expect(await ask(candidate, '0.10000', questions)).toMatchObject({
    answers: { side: { answer: 'right' } },
    truncated: true,
  });
  await candidate.close();
  expect(embedder.close).toHaveBeenCalledOnce();
});

test('embeddings outlive a change of head, but not of encoder', async () => {
  freshCache();
  const [embedder, other] = [angleEmbedder(), angleEmbedder('other')];
  const model = await fitEncoder(embedder, AUTO, settingOf(questions, train));
  expect((await fitEncoder(embedder, { c: 2 }, settingOf(questions, train))).heads[0].c).toBe(2);
  expect(embedder.embedAll).toHaveBeenCalledOnce();
  await fitEncoder(other, AUTO, settingOf(questions, train));
  expect(other.embedAll).toHaveBeenCalledOnce();
  expect(() => encoderCandidate(other, model)).toThrow(InputError);
});

test.each([
  ['one row', train.slice(0, 1)],
  ['one class', train.slice(0, 3)],
  ['equal rows', [train[1], train[1], train[1]]],
])('%s can be trained on', async (_, rows) => {
  freshCache();
  const embedder = angleEmbedder();
  const model = await fitEncoder(embedder, AUTO, settingOf(questions, rows));
  const { answers } = await ask(await encoderCandidate(embedder, model), '0.1', questions);
  expect(answers.side.probabilities[0]).toBeGreaterThan(0.5);
});

testWith(['weights'], 'a real encoder knows words that training never showed', async () => {
  const kinds = [question('kind', ['animal', 'vehicle'])];
  const rows = Object.entries({
    animal: ['dog', 'horse', 'rabbit'],
    vehicle: ['car', 'bus', 'van'],
  }).flatMap(([kind, words]) => words.map((state) => ({ state, labels: { kind } })));
  const config = encoder.schema.parse({ kind: 'encoder', model: 'Xenova/all-MiniLM-L6-v2' });
  const candidate = await encoder.create(config, settingOf(kinds, rows));
  expect((await ask(candidate, 'kitten', kinds)).answers.kind.answer).toBe('animal');
  expect((await ask(candidate, 'truck', kinds)).answers.kind.answer).toBe('vehicle');
  await candidate.close();
});
