import { readdirSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { encoder } from '../../../src/candidates/encoder.js';
import { cosines, memorise, nearness } from '../../../src/candidates/training/blend/evidence.js';
import { fitWeights } from '../../../src/candidates/training/blend/fit-blend.js';
import { fitScope, scopeOdds } from '../../../src/candidates/training/blend/scope.js';
import { embedCached } from '../../../src/candidates/training/embedding-cache.js';
import { encoderCandidate } from '../../../src/candidates/training/encoder-candidate.js';
import { fitEncoder } from '../../../src/candidates/training/fit-encoder.js';
import { folderWith } from '../../helpers/folder.js';
import { tinyCheckpoint } from '../onnx/tiny.js';
import { ask, freshCache, question, settingOf } from './setting.js';

const vectorOf = (text) => Float32Array.of(Math.cos(Number(text)), Math.sin(Number(text)));
const angles = () => ({
  key: 'angles',
  size: 2,
  embed: async (text) => ({ vector: vectorOf(text), truncated: false }),
  embedAll: vi.fn(async (texts) => texts.map(vectorOf)),
});
const around = (angle, side, count = 15) =>
  Array.from({ length: count }, (_, at) => ({ state: `${angle + at / 50}`, labels: { side } }));

async function answers(options, train, settings, states) {
  freshCache();
  const questions = [question('side', options)];
  const config = encoder.schema.parse({
    kind: 'encoder',
    model: '.',
    c: 30,
    neighbours: 3,
    ...settings,
  });
  const model = await fitEncoder(angles(), config, settingOf(questions, train));
  const candidate = await encoderCandidate(angles(), model);
  const replies = await Promise.all(states.map((state) => ask(candidate, `${state}`, questions)));
  return replies.map((reply) => reply.answers.side.answer);
}

// Expected, by hand: the slope 4 · σ(w) − 3 + w is 0 at w = 0.50524.
test('weights reach the penalised optimum, from near and far', () => {
  const cases = [1, 1, 1, 0].map((chosen) => ({ terms: [[0, 1]], chosen, weight: 1 }));
  expect(fitWeights(cases, [0])[0]).toBeCloseTo(0.50524, 4);
  // With a prior of 30, σ(w) is 1 and the slope is 1 + w − 30.
  expect(fitWeights(cases, [30])[0]).toBeCloseTo(29, 4);
});

test('a memory gives cosines, to within its rounding', () => {
  const rows = [0, 1, 2, 3, 4];
  const found = cosines(memorise(rows.map(vectorOf)))(Float32Array.of(2, 0));
  rows.forEach((angle) => expect(found[angle]).toBeCloseTo(Math.cos(angle), 2));
  expect(nearness(found, 2)).toBeCloseTo((1 + Math.cos(1)) / 2, 2);
});

// Expected, by hand: of 99 rows the ⌈100 × 0.95⌉ = 95th sets the threshold, so 4 are over it.
test('the threshold turns away the declared share', () => {
  const inside = Array.from({ length: 99 }, (_, best) => ({ best, near: 0 }));
  const scope = fitScope(inside, [], 0.05);
  const away = inside.filter((signs) => scopeOdds(scope, signs) > 0);
  expect(away.map(({ best }) => best)).toEqual([0, 1, 2, 3]);
});

test('neighbours learn what no line separates', async () => {
  const train = [0, 1.5, 3, 4.5].flatMap((angle, at) => around(angle, 'ab'[at % 2]));
  const given = await answers(['a', 'b', 'unseen'], train, {}, [0.1, 1.6, 3.1, 4.6]);
  expect(given).toEqual(['a', 'b', 'a', 'b']);
});

test.each([0, 1, 5])('a far text is out of scope, with %i examples of that', async (count) => {
  const train = [...around(0, 'a'), ...around(2, 'b'), ...around(1, 'none', count)];
  const given = await answers(['none', 'a', 'b'], train, { out_of_scope: 'none' }, [0.1, 2.1, 1.1]);
  expect(given).toEqual(['a', 'b', 'none']);
});

test('with one row a label, out of scope is learnt like the others', async () => {
  const train = [...around(0, 'a', 1), ...around(2, 'b', 1), ...around(4, 'none', 1)];
  const given = await answers(['none', 'a', 'b'], train, { out_of_scope: 'none' }, [0, 2, 4]);
  expect(given).toEqual(['a', 'b', 'none']);
});

test('a saved blend answers as the trained one does, and says what it reveals', async () => {
  freshCache();
  const questions = [question('side', ['card', 'loan', 'none'])];
  const train = ['card', 'card a', 'a card card', 'loan', 'a loan', 'loan a loan'].map((state) => ({
    state,
    labels: { side: state.includes('card') ? 'card' : 'loan' },
  }));
  const setting = { ...settingOf(questions, train), folder: folderWith(tinyCheckpoint('bert')) };
  const config = encoder.schema.parse({
    ...{ kind: 'encoder', model: '.', weights: 'safetensors', dtype: 'q8', layers: [0, 2] },
    ...{ neighbours: 3, out_of_scope: 'none' },
  });
  const trained = await encoder.create(config, setting);
  const { bytes, reveals } = await encoder.save(config, setting);
  const restored = await encoder.restore(config, { ...setting, train: [] }, bytes);
  expect(await ask(restored, 'lost', questions)).toEqual(await ask(trained, 'lost', questions));
  expect(reveals).toContain('each training row');
  await Promise.all([trained.close(), restored.close()]);
});

test('a text is embedded once, unless its pack is damaged', async () => {
  const shelf = `${freshCache()}/embeddings`;
  const embedder = angles();
  await embedCached(embedder, ['1', '2', '1'], () => {});
  expect((await embedCached(embedder, ['3', '2'], () => {})).get('2')).toEqual(vectorOf('2'));
  for (const name of readdirSync(shelf, { recursive: true })) {
    if (/[/\\]\w+$/.test(name)) writeFileSync(`${shelf}/${name}`, 'damaged!');
  }
  expect((await embedCached(embedder, ['3'], () => {})).get('3')).toEqual(vectorOf('3'));
  expect(embedder.embedAll.mock.calls.map(([texts]) => texts)).toEqual([['1', '2'], ['3'], ['3']]);
});
