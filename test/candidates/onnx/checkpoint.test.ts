import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readSafetensors } from '../../../src/candidates/onnx/checkpoint/safetensors.js';
import { checkpointProblems } from '../../../src/candidates/onnx/embedder-fields.js';
import { loadEmbedder } from '../../../src/candidates/onnx/embedder.js';
import { folderWith } from '../../helpers/folder.js';
import { fixture, tinyCheckpoint } from './tiny.js';

async function open(kind, settings = {}, files = {}) {
  const usual = { model: '.', weights: 'safetensors', dtype: 'fp32', pooling: 'mean', prefix: '' };
  const folder = folderWith({ ...tinyCheckpoint(kind), ...files });
  const embedder = await loadEmbedder({ ...usual, max_tokens: 256, ...settings }, { folder });
  onTestFinished(() => embedder.close());
  return embedder;
}

// Expected: each layer's mean from Transformers, by fixtures/make_checkpoints.py.
test.each([
  ['bert', 'fp32', undefined, 1e-5],
  ['bert', 'fp32', [0, 1], 1e-5],
  ['mpnet', 'fp32', [0, 2], 1e-5],
  ['mpnet', 'q8', [0, 2], 0.02],
  ['bert', 'int8', [0, 2], 0.02],
  ['mpnet', 'int8', [0, 2], 0.02],
  ['bert', 'w8a8', [0, 2], 0.02],
  ['mpnet', 'w8a8', [0, 2], 0.02],
  ['bert', 'fp32', [2, 0, 1, 2], 1e-5],
])('%s as %s, layers %j, gives the vectors of Transformers', async (kind, dtype, layers, error) => {
  const expected = JSON.parse(fixture(`checkpoints/${kind}/expected.json`));
  const texts = Object.keys(expected);
  const embedder = await open(kind, { dtype, layers });
  const batched = await embedder.embedAll(texts);
  for (const [at, text] of texts.entries()) {
    const parts = (layers ?? [2]).map((layer) => expected[text][layer]);
    const wanted = parts.flat().map((value) => value / Math.sqrt(parts.length));
    const { vector } = await embedder.embed(text);
    expect(vector).toHaveLength(wanted.length);
    wanted.forEach((value, i) => {
      expect(Math.abs(vector[i] - value)).toBeLessThan(error);
      expect(batched[at][i]).toBeCloseTo(vector[i], 6);
    });
  }
});

test('layer 0 alone gives the vector of Transformers, and is the start of the whole vector', async () => {
  const expected = JSON.parse(fixture('checkpoints/bert/expected.json'));
  const embedder = await open('bert', { layers: [0, 2] });
  for (const [text, [wanted]] of Object.entries(expected)) {
    const { vector } = await embedder.embed(text, undefined, () => true);
    expect(vector).toHaveLength(embedder.inputSize);
    const whole = (await embedder.embed(text, undefined, () => false)).vector;
    expect(whole).toEqual((await embedder.embed(text)).vector);
    for (const found of [vector, whole.map((value) => value * Math.SQRT2)])
      wanted.forEach((value, at) => expect(found[at]).toBeCloseTo(value, 4));
  }
  expect((await open('bert', { layers: [1, 2] })).inputSize).toBeUndefined();
});

test('in w8a8, a vector does not depend on its batch by one bit', async () => {
  const embedder = await open('bert', {
    dtype: 'w8a8',
    layers: [0, 2],
    max_tokens: 8,
    max_pieces: 4,
  });
  const texts = ['card lost', 'a loan', 'loan loan', 'lost a card '.repeat(4), 'a loan '.repeat(6)];
  const batched = await embedder.embedAll(texts);
  for (const [at, text] of texts.entries())
    expect(batched[at]).toEqual((await embedder.embed(text)).vector);
});

test('other layers, or integers, give another key', async () => {
  const all = await Promise.all(
    [
      {},
      { layers: [1] },
      { max_pieces: 2 },
      ...['q8', 'int8', 'w8a8'].map((dtype) => ({ dtype })),
    ].map((s) => open('bert', s)),
  );
  expect(new Set(all.map(({ key }) => key)).size).toBe(6);
});

test('what cannot be run is named', async () => {
  await expect(open('bert', { layers: [3] })).rejects.toThrow('the model has 2');
  const config = { 'config.json': '{"model_type":"t5"}' };
  await expect(open('bert', {}, config)).rejects.toThrow('only for plain BERT and MPNet');
  const cut = {
    'model.safetensors': tinyCheckpoint('bert')['model.safetensors'].subarray(0, 6000),
  };
  await expect(open('bert', {}, cut)).rejects.toThrow('cut short');
  expect(checkpointProblems({ layers: [1], dtype: 'fp32' })).toHaveLength(1);
  expect(checkpointProblems({ weights: 'safetensors', dtype: 'q4' })).toHaveLength(1);
});

// The bit patterns are the examples of the two formats' definitions.
test('F16 and BF16 weights are read, also under the names gamma and beta', () => {
  const header = Buffer.from(
    JSON.stringify({
      'bert.LayerNorm.gamma': { dtype: 'F16', shape: [4], data_offsets: [0, 8] },
      'LayerNorm.beta': { dtype: 'BF16', shape: [2], data_offsets: [8, 12] },
    }),
  );
  const numbers = Uint16Array.of(0x3c00, 0xc000, 0x7bff, 0x0001, 0x4049, 0xbf80);
  const parts = [BigUint64Array.of(BigInt(header.length)).buffer, header, numbers.buffer];
  const folder = folderWith({ weights: Buffer.concat(parts.map((part) => Buffer.from(part))) });
  const read = readSafetensors(join(folder, 'weights'), 'bert.');
  expect([...read('LayerNorm.weight').values]).toEqual([1, -2, 65504, 2 ** -24]);
  expect([...read('LayerNorm.bias').values]).toEqual([3.140625, -1]);
});
