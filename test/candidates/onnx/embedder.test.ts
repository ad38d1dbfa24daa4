import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { embedderFields } from '../../../src/candidates/onnx/embedder-fields.js';
import { loadEmbedder } from '../../../src/candidates/onnx/embedder.js';
import { modelFields } from '../../../src/candidates/onnx/source.js';
import { batchesByLength } from '../../../src/candidates/onnx/tokens.js';
import { InputError } from '../../../src/core/support/errors.js';
import { folderWith } from '../../helpers/folder.js';
import { testWith } from '../../helpers/resources.js';
import { fixture, tinyModel } from './tiny.js';

const schema = z.strictObject({
  ...modelFields,
  ...embedderFields,
  max_pieces: z.int().optional(),
});

async function load(settings = {}, files = {}) {
  const folder = folderWith({ ...tinyModel(), ...files });
  const embedder = await loadEmbedder(schema.parse({ model: '.', ...settings }), { folder });
  onTestFinished(() => embedder.close());
  return embedder;
}

// The toy's vector is its token counts at length 1, so expected values are counted from the text.
const unit = (counts) => counts.map((count) => expect.closeTo(count / Math.hypot(...counts), 6));

const PIECES = { max_tokens: 8, max_pieces: 3 };

test.each([
  [{}, 'card card lost', [0, 0, 1, 1, 0, 2, 1, 0], false],
  [{}, '', [0, 0, 1, 1, 0, 0, 0, 0], false],
  [{ pooling: 'cls' }, 'card', [0, 0, 1, 0, 0, 0, 0, 0], false],
  [{ pooling: 'last' }, 'card', [0, 0, 0, 1, 0, 0, 0, 0], false],
  [{ pooling: 'max' }, 'card card lost', [0, 0, 1, 1, 0, 1, 1, 0], false],
  [{ prefix: 'loan ' }, 'zebra', [0, 1, 1, 1, 0, 0, 0, 1], false],
  [{ max_tokens: 8 }, 'card '.repeat(6), [0, 0, 1, 1, 0, 6, 0, 0], false],
  [{ max_tokens: 8 }, 'card '.repeat(6) + 'lost', [0, 0, 1, 1, 0, 6, 0, 0], true],
  [{ max_tokens: 99 }, 'card '.repeat(20), [0, 0, 1, 1, 0, 14, 0, 0], true],
  // Each piece has its own special tokens and prefix. An old lock has no max_pieces, as above.
  [PIECES, 'card '.repeat(6) + 'lost', [0, 0, 2, 2, 0, 6, 1, 0], false],
  [PIECES, 'card '.repeat(17) + 'lost', [0, 0, 3, 3, 0, 17, 1, 0], false],
  [PIECES, 'card '.repeat(999) + 'lost', [0, 0, 3, 3, 0, 18, 0, 0], true],
  [{ ...PIECES, prefix: 'a ' }, 'card '.repeat(6), [0, 0, 2, 2, 2, 6, 0, 0], false],
  [{ ...PIECES, pooling: 'max' }, 'card '.repeat(6) + 'lost', [0, 0, 1, 1, 0, 1, 1, 0], false],
])('with %j, embeds "%s"', async (settings, text, counts, truncated) => {
  const embedder = await load(settings);
  const result = await embedder.embed(text);
  expect(await embedder.embedAll([text])).toEqual([result.vector]);
  expect([...result.vector]).toEqual(unit(counts));
  expect(result.truncated).toBe(truncated);
});

test('batches keep the order of texts, and padding changes nothing', async () => {
  const embedder = await load({ prefix: 'a ' });
  const texts = Array.from({ length: 300 }, (_, at) => 'card '.repeat(at % 17) + 'lost');
  const reports = [];
  const vectors = await embedder.embedAll(texts, (done) => reports.push(done));
  for (const [at, text] of texts.entries()) {
    expect(vectors[at]).toEqual((await embedder.embed(text)).vector);
  }
  expect(reports.length).toBeGreaterThan(1);
  expect(reports.at(-1)).toBe(300);
  expect(await embedder.embedAll([])).toEqual([]);
});

test('a batch stays within its budget unless one row exceeds it', () => {
  expect(batchesByLength([2, 30, 5, 4, 2, 3], 10)).toEqual([[1], [2, 3], [5, 0, 4]]);
});

test('the key follows weights and settings, but not the folder or threads', async () => {
  const { key } = await load();
  expect((await load({ threads: 1 })).key).toBe(key);
  for (const settings of [{ pooling: 'cls' }, { prefix: 'a ' }, { max_tokens: 8 }]) {
    expect((await load(settings)).key).not.toBe(key);
  }
  expect((await load({}, { 'onnx/table.bin': Buffer.alloc(256) })).key).not.toBe(key);
});

test.each([
  ['onnx/model.onnx', 'not a graph', /model\.onnx cannot be loaded/],
  ['onnx/table.bin', 'short', /model\.onnx cannot be loaded/],
  ['onnx/table.bin', Buffer.alloc(256, 0xff), /not finite/],
  ['tokenizer.json', '{', /tokenizer\.json cannot be loaded/],
  ['tokenizer.json', '{}', /tokenizer\.json cannot be loaded/],
  ['onnx/model.onnx', fixture('logits.onnx'), /gives logits/],
])('a bad %s is bad input (%#)', async (name, content, message) => {
  const error = await load({}, { [name]: content }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

testWith(['weights'], "MiniLM agrees with Python's tokenizers and onnxruntime", async () => {
  // From fixtures/make_tiny.py.
  const cases = JSON.parse(fixture('minilm.json').toString());
  const embedder = await load({
    model: 'Xenova/all-MiniLM-L6-v2',
    revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  });
  expect(embedder.size).toBe(384);
  const batched = await embedder.embedAll(cases.map(({ text }) => text));
  for (const [at, { text, start }] of cases.entries()) {
    const expected = start.map((value) => expect.closeTo(value, 5));
    expect([...(await embedder.embed(text)).vector.slice(0, 8)]).toEqual(expected);
    expect([...batched[at].slice(0, 8)]).toEqual(expected);
  }
});
