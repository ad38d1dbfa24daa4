import { expect, test, vi } from 'vitest';
import { encoder } from '../../../src/candidates/encoder.js';
import { exitThreshold } from '../../../src/candidates/training/early-exit.js';
import { encoderCandidate } from '../../../src/candidates/training/encoder-candidate.js';
import { fitEncoder } from '../../../src/candidates/training/fit-encoder.js';
import { folderWith } from '../../helpers/folder.js';
import { fixture, tinyCheckpoint } from '../onnx/tiny.js';
import { ask, freshCache, question, settingOf } from './setting.js';

/** 1,000 answers by falling confidence, of which those at the given ranks are wrong. */
const ranked = (wrong) =>
  Array.from({ length: 1000 }, (_, rank) => ({
    confidence: 1 - rank / 1000,
    error: Number(wrong(rank)),
  }));

// Expected, by hand: 0.005 × 1,001 − 1 allows four errors, and the fifth is at rank 602.
test('the threshold is the lowest at which the errors are within the limit', () => {
  const answers = ranked((rank) => rank === 10 || rank === 20 || rank >= 600);
  expect(exitThreshold(answers, 0.005)).toEqual({ threshold: 1 - 0.601, share: 0.602 });
  // One error is allowed, so only 20 rows would exit.
  expect(exitThreshold(answers, 0.002)).toBeUndefined();
  expect(exitThreshold(ranked(() => false).slice(0, 198), 0.005)).toBeUndefined();
});

// Expected, by hand: of five errors, a tenth is none, although five in 1,000 are within the limit.
test('a rare option that the head always misses is left to the whole model', () => {
  const answers = ranked((rank) => rank >= 400 && rank % 120 === 0);
  expect(exitThreshold(answers, 0.01).share).toBe(0.48);
});

test('equal confidences exit together or not at all', () => {
  const answers = ranked((rank) => rank >= 900).map((one) => ({ ...one, confidence: 0.9 }));
  expect(exitThreshold(answers, 0.01)).toBeUndefined();
});

/** A text is "first second". Layer 0 sees only the first number, which is 0 for a hard text. */
function twoLayers() {
  const vectorOf = (text) => Float32Array.from(text.split(' '), Number);
  const whole = vi.fn(async (text) => vectorOf(text));
  return {
    key: 'two layers',
    size: 2,
    inputSize: 1,
    whole,
    async embed(text, _window, isEnough) {
      const vector = vectorOf(text).slice(0, 1).map(Math.sign);
      return { vector: isEnough?.(vector) ? vector : await whole(text) };
    },
    embedAll: async (texts) => texts.map(vectorOf),
  };
}

const questions = [question('side', ['left', 'right'])];
const rows = Array.from({ length: 800 }, (_, row) => {
  const sign = row % 2 ? 1 : -1;
  const first = row % 8 < 6 ? sign * (1 + row / 1e4) : 0;
  return { state: `${first} ${sign}`, labels: { side: sign > 0 ? 'right' : 'left' } };
});

async function trainedOn(train, settings = {}) {
  freshCache();
  const embedder = twoLayers();
  const config = encoder.schema.parse({
    kind: 'encoder',
    model: '.',
    c: 30,
    early_exit: 0.01,
    ...settings,
  });
  const model = await fitEncoder(embedder, config, settingOf(questions, train));
  const candidate = await encoderCandidate(embedder, model);
  const answer = async (text) => (await ask(candidate, text, questions)).answers.side.answer;
  return { answer, whole: embedder.whole, details: candidate.details };
}

test('only a text that layer 0 is unsure of runs the later layers', async () => {
  const { answer, whole, details } = await trainedOn(rows);
  expect(details['side.early_exits']).toBe(0.75);
  expect([await answer('1.1 1'), await answer('-1.1 -1')]).toEqual(['right', 'left']);
  expect(whole).not.toHaveBeenCalled();
  expect([await answer('0 1'), await answer('0 -1')]).toEqual(['right', 'left']);
  expect(whole).toHaveBeenCalledTimes(2);
});

test.each([
  ['few rows', rows.slice(0, 96), {}],
  ['early_exit: 0', rows, { early_exit: 0 }],
  ['out_of_scope', rows, { out_of_scope: 'other', neighbours: 3 }],
])('with %s, every text runs all layers', async (_, train, settings) => {
  const { answer, whole } = await trainedOn(train, settings);
  expect(await answer('1.1 1')).toBe('right');
  expect(whole).toHaveBeenCalledOnce();
});

test('a saved model exits early on a checkpoint, with the answers that it gave before', async () => {
  freshCache();
  const [first, second] = Object.keys(JSON.parse(fixture('checkpoints/bert/expected.json')));
  const train = rows.map((_, row) => ({
    state: row % 2 ? first : second,
    labels: { side: row % 2 ? 'left' : 'right' },
  }));
  const context = { ...settingOf(questions, train), folder: folderWith(tinyCheckpoint('bert')) };
  const config = encoder.schema.parse({
    ...{ kind: 'encoder', model: '.', weights: 'safetensors', dtype: 'int8' },
    ...{ layers: [0, 2], c: 30, early_exit: 0.01 },
  });
  const fresh = await encoder.create(config, context);
  const { bytes } = await encoder.save(config, context);
  const restored = await encoder.restore(config, context, bytes);
  expect(restored.details['side.early_exits']).toBe(1);
  for (const [text, side] of [
    [first, 'left'],
    [second, 'right'],
  ]) {
    const reply = await ask(restored, text, questions);
    expect(reply.answers.side.answer).toBe(side);
    expect(reply).toEqual(await ask(fresh, text, questions));
  }
  await Promise.all([fresh.close(), restored.close()]);
});
