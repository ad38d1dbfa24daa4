// Expected values are worked out by hand.
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { withFields } from '../../../src/candidates/fields/with-fields.js';
import { candidateSchema, createCandidate } from '../../../src/candidates/kinds.js';
import { loadEmbedder } from '../../../src/candidates/onnx/embedder.js';
import { folderWith } from '../../helpers/folder.js';
import { fixture, tinyModel } from '../onnx/tiny.js';
import { ask, question, settingOf } from '../training/setting.js';

const questions = [question('risky', ['no', 'yes'], 'noul')];
const STATE = `${'.'.repeat(25)}!....`;
const chunks = (combine) => ({ fields: { text: { keep: 'chunks', max_chars: 20, combine } } });

function spy(alarm = { probabilities: [0.1, 0.9] }) {
  const seen = {};
  const decide = async ({ state }) => ({
    answers: { risky: state.includes('!') ? alarm : { probabilities: [0.85, 0.15] } },
    cost_usd: 2,
    usage: { input_tokens: 5 },
  });
  const create = async (_, { train }) => Object.assign(seen, { train, decide });
  return { seen, kind: withFields({ schema: z.strictObject({}), estimateCost: () => 2, create }) };
}

test.each([
  ['mean', [0.6, 0.4]],
  [{ max: 'yes' }, [0.1, 0.9]],
])('chunks combine by %j, and all are paid for', async (combine, probabilities) => {
  const { kind, seen } = spy();
  const setting = settingOf(questions, [{ state: STATE, labels: { risky: 'yes' } }]);
  const reply = await ask(await kind.create(chunks(combine), setting), STATE, questions);
  expect(reply).toMatchObject({
    answers: { risky: { probabilities } },
    cost_usd: 6,
    usage: { input_tokens: 15 },
  });
  expect(reply.truncated).toBeUndefined();
  expect(kind.estimateCost(chunks(combine), setting, STATE)).toBe(6);
  expect(seen.train.map(({ group }) => group)).toEqual(Array(3).fill('chunks of row 0'));
});

test('one failed chunk fails the item', async () => {
  const { kind } = spy({ failure: 'refusal', message: 'no' });
  const candidate = await kind.create(chunks(), settingOf(questions, []));
  expect((await ask(candidate, STATE, questions)).answers.risky.failure).toBe('refusal');
});

test('the token window keeps the part that the policy keeps, and the prefix', async () => {
  const setting = { ...settingOf(questions, []), folder: folderWith(tinyModel('m/')) };
  const long = `card ${'a '.repeat(30)}lost`;
  for (const [keep, left] of [
    ['head', 'card a a a a'],
    ['tail', 'a a a a lost'],
    ['both', 'card a a a lost'],
  ]) {
    const fields = { text: { keep, max_chars: 500 } };
    const config = { kind: 'encoder', model: './m', max_tokens: 8, prefix: 'loan ', fields };
    const embedder = await loadEmbedder(
      candidateSchema.parse({ ...config, max_pieces: 1 }),
      setting,
    );
    const [cut, whole] = [await embedder.embed(long), await embedder.embed(left)];
    await embedder.close();
    expect([cut, whole.truncated]).toEqual([{ ...whole, truncated: true }, false]);
  }
});

async function zeroShot(settings, files) {
  const config = { kind: 'zero-shot', model: './m', pair: ['q', 'd'], ...settings };
  const setting = { ...settingOf(questions, []), folder: folderWith(files) };
  const candidate = await createCandidate(candidateSchema.parse(config), setting);
  onTestFinished(() => candidate.close());
  return (q, d) => ask(candidate, { q, d }, questions);
}

test('zero-shot similarity scores a pair', async () => {
  const score = await zeroShot({ scale: 2 }, tinyModel('m/'));
  const yes = async (q, d) => (await score(q, d)).answers.risky.probabilities[1];
  expect(await yes('card lost', 'card lost')).toBeCloseTo(1 / (1 + Math.exp(-1)), 5);
  expect(await yes('card lost', 'a loan')).toBeLessThan(0.7);
});

test('a reranker shares its window of 16 tokens between the two fields', async () => {
  const score = await zeroShot(
    { method: 'reranker' },
    {
      'm/model.onnx': fixture('scorers/one.onnx'),
      'm/tokenizer.json': fixture('scorers/tokenizer.json'),
      'm/tokenizer_config.json': '{"pad_token": "[PAD]", "sep_token": "[SEP]"}',
      'm/config.json': '{"max_position_embeddings": 16, "id2label": {"0": "LABEL_0"}}',
    },
  );
  const fitting = await score('card '.repeat(6), 'loan '.repeat(7));
  expect(fitting.truncated).toBeUndefined();
  expect(await score('card '.repeat(40), 'loan '.repeat(40))).toEqual({
    ...fitting,
    truncated: true,
  });
});
