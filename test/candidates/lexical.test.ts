import { beforeEach, expect, test } from 'vitest';
import { candidateSchema, kindOf } from '../../src/candidates/kinds.js';
import { fitLexical, lexical } from '../../src/candidates/lexical.js';
import { lexicalCandidate } from '../../src/candidates/training/lexical-model.js';
import { deserialise, serialise } from '../../src/candidates/training/saved.js';
import { withHashes } from '../../src/candidates/training/term-table.js';
import { ask, freshCache, question, settingOf } from './training/setting.js';

const topic = question('topic', ['billing', 'login', 'never seen']);
const urgent = question('urgent', ['no', 'yes'], 'noul');
const questions = [topic, urgent];
const train = Object.entries({
  billing: ['refund my invoice', 'the invoice is wrong', 'a refund for this charge'],
  login: ['reset my password', 'the password is wrong', 'a reset for this account'],
}).flatMap(([topic, texts]) =>
  texts.flatMap((text) => [
    { state: `${text} right now`, labels: { topic, urgent: 'yes' } },
    { state: `${text} some day`, labels: { topic, urgent: 'no' } },
  ]),
);
const config = lexical.schema.parse({ kind: 'lexical' });

beforeEach(() => void freshCache());

test('each question gets a head, and an unseen option a small probability', async () => {
  const candidate = await lexical.create(config, settingOf(questions, train));
  const { answers } = await ask(candidate, { text: 'Pasword trouble, now' }, questions);
  expect([answers.topic.answer, answers.urgent.answer]).toEqual(['login', 'yes']);
  expect(answers.topic.probabilities[2]).toBeLessThan(0.05);
  expect(candidate.details).toMatchObject({ 'topic.held_out_rows': 12, 'urgent.converged': true });
});

test('options in another order keep their probabilities', async () => {
  const candidate = await lexical.create(config, settingOf(questions, train));
  const reversed = question('topic', topic.options.toReversed());
  const [a, b] = await Promise.all([topic, reversed].map((q) => ask(candidate, 'refund', [q])));
  expect(b.answers.topic.probabilities).toEqual(a.answers.topic.probabilities.toReversed());
});

test.each([
  ['one row', train.slice(0, 1)],
  ['one class', train.slice(0, 6)],
  ['empty texts', train.slice(0, 6).map((row) => ({ ...row, state: '' }))],
])('%s can be trained on', async (_, rows) => {
  const candidate = await lexical.create(config, settingOf([topic], rows));
  for (const state of ['', '未知 🙂', 'refund']) {
    const { answer, probabilities } = (await ask(candidate, state, [topic])).answers.topic;
    expect(answer).toBe('billing');
    expect(probabilities.reduce((sum, p) => sum + p)).toBeCloseTo(1, 5);
  }
});

test('a seed gives one model, and so does writing the chosen c into the spec', async () => {
  const first = await fitLexical(config, settingOf([topic], train));
  freshCache();
  expect(await fitLexical(config, settingOf([topic], train))).toEqual(first);
  const fixed = await fitLexical({ ...config, c: first.heads[0].c }, settingOf([topic], train));
  expect(fixed.heads[0].weights).toEqual(first.heads[0].weights);
});

test('a serialised model answers as the trained one does', async () => {
  const model = await fitLexical(config, settingOf(questions, train));
  const copy = lexicalCandidate(deserialise(serialise(model)));
  expect(await ask(copy, 'refund now', questions)).toEqual(
    await ask(lexicalCandidate(model), 'refund now', questions),
  );
});

test('the cache is used only where nothing that training reads has changed', async () => {
  const trains = async (changes, settings = {}) => {
    const setting = { ...settingOf(questions, train), ...changes };
    await fitLexical({ ...config, ...settings }, setting);
    return setting.progress.mock.calls.length > 0;
  };
  const withFirst = (change) => ({ train: train.with(0, { ...train[0], ...change }) });
  expect(await trains({})).toBe(true);
  expect(await trains({ name: 'renamed', folder: 'moved' })).toBe(false);
  expect(await trains({ seed: 8 })).toBe(true);
  expect(await trains({ questions: [topic] })).toBe(true);
  expect(await trains(withFirst({ state: 'other' }))).toBe(true);
  expect(await trains(withFirst({ group: 'g' }))).toBe(true);
  expect(await trains(withFirst({ labels: { topic: 'login', urgent: 'no' } }))).toBe(true);
  expect(await trains({}, { char_ngrams: [3, 3] })).toBe(true);
});

test.each([{ c: 0 }, { c: 'best' }, { word_ngrams: [2, 1] }, { ngrams: 2 }])(
  '%o is refused',
  (bad) => {
    expect(lexical.schema.safeParse({ kind: 'lexical', ...bad }).success).toBe(false);
  },
);

test.each([
  ['code', ['git branch -d old', 'git status', 'ls', 'cat a.txt | sh']],
  ['code', [{ tool: 'Bash', input: { command: 'ls' } }]],
  ['words', ['my card is lost - help', 'is it open 24/7', 'Why does git branch -d fail?']],
  ['words', [{ title: 'Crash on start', body: 'Run it with:\n  make -j4' }]],
])('the lock gets tokens: %s for %j', async (tokens, states) => {
  const setting = settingOf(
    [],
    states.map((state) => ({ state, labels: {} })),
  );
  const pinned = (config) =>
    lexical.pin(lexical.schema.parse({ kind: 'lexical', ...config }), setting);
  expect((await pinned({})).tokens).toBe(tokens);
  // An old lock holds `words`, and keeps it when it is amended.
  expect((await pinned({ tokens: 'words' })).tokens).toBe('words');
});

test('by default, git branch -d and -D get different answers', async () => {
  freshCache();
  const asked = [question('risky', ['no', 'yes'], 'noul')];
  const train = ['a', 'b', 'c'].flatMap((name) => [
    { state: `git branch -d ${name}`, labels: { risky: 'no' } },
    { state: `git branch -D ${name}`, labels: { risky: 'yes' } },
  ]);
  const setting = settingOf(asked, train);
  const config = await lexical.pin(lexical.schema.parse({ kind: 'lexical', c: 30 }), setting);
  const candidate = await lexical.create(config, setting);
  const answer = async (state) => (await ask(candidate, state, asked)).answers.risky.answer;
  expect([await answer('git branch -d x'), await answer('git branch -D x')]).toEqual(['no', 'yes']);
});

test.each([
  [{ kind: 'lexical' }, (text) => text],
  [{ kind: 'lexical', pair: ['command', 'note'] }, (text) => ({ command: text, note: text })],
  [{ kind: 'shell' }, (text) => text],
])('a saved %j holds no word of its rows, and no trace of a secret', async (written, stateOf) => {
  const savedWith = async (key) => {
    const texts = ['deploy zanzibar', 'remove zanzibar', 'deploy quixotic', 'remove quixotic'];
    const rows = texts.map((text, at) => ({
      state: stateOf(`${text} --password=${key}`),
      labels: { urgent: urgent.options[at % 2] },
    }));
    const config = candidateSchema.parse(written);
    return Buffer.from((await kindOf(config).save(config, settingOf([urgent], rows))).bytes);
  };
  const bytes = await savedWith('hunter2hunter2');
  expect(bytes.toString('latin1')).not.toMatch(/zanz|quix|depl|hunt/);
  const hashOf = (term) => Buffer.from(Int32Array.of(withHashes(term, (first) => first)).buffer);
  expect(bytes.includes(hashOf('zanz'))).toBe(true);
  for (const term of ['hunter2hunter2', 'hunter', 'hunt', 'er2hu'])
    expect(bytes.includes(hashOf(term))).toBe(false);
});
