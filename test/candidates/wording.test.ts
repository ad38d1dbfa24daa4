import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportGate, loadGate, runSpec } from '../../src/index.js';
import { serve } from '../helpers/server.js';
import { failure } from '../helpers/study.js';
import { answers, remote, remoteStudy } from '../run/remote-study.js';

const askedOf = (server) => [
  ...new Set(server.requests.map(({ body }) => JSON.stringify(body.questions.topic))),
];

test('each variant is asked its own wording, in the run and in both stages of a gate', async () => {
  const [first, second] = [await serve(answers), await serve(answers)];
  const matrix = `matrix: { wording: {
      short: { instructions: Which team? },
      long: { instructions: Who takes it?, descriptions: { login: Passwords } } } }`;
  const { spec, out, folder } = await remoteStudy(
    { plain: remote(second.url), jev: remote(first.url, matrix) },
    { top: 'gate: { max_error: 0.01, fallback: plain }' },
  );
  await runSpec(spec, { out });
  const long = askedOf(first).filter((text) => /Who takes it\?.*Passwords/.test(text));
  const short = askedOf(first).filter(
    (text) => /Which team\?/.test(text) && !/Passwords/.test(text),
  );
  const plain = askedOf(second);
  expect([askedOf(first).length, long.length, short.length]).toEqual([2, 1, 1]);
  expect(plain).toEqual([expect.stringContaining('What is it about?')]);

  await exportGate(out, { out: join(folder, 'gate'), candidate: 'jev-long', cascade: true });
  first.requests.length = second.requests.length = 0;
  const gate = loadGate(join(folder, 'gate'));
  await gate.decide('invoice 3');
  await gate.close();
  expect([askedOf(first), askedOf(second)]).toEqual([long, plain]);
});

test('a probe changes the reworded question, and a description stays with its option', async () => {
  const { spec, out } = await remoteStudy(
    { own: '{ kind: module, path: own.mjs, wording: { descriptions: { login: Passwords } } }' },
    {
      top: 'probes: { order: { type: option_order } }',
      files: {
        'own.mjs': `globalThis.worded ??= new Set();
export default (_, [{ options, descriptions }]) => (worded.add(options + ' ' + descriptions), { topic: 'login' });`,
      },
    },
  );
  await runSpec(spec, { out });
  expect([...globalThis.worded]).toEqual(['billing,login ,Passwords', 'login,billing Passwords,']);
});

test.each([
  [remote('http://127.0.0.1:1', 'wording: { descriptions: { logn: x } }'), 'Did you mean "login"'],
  [remote('http://127.0.0.1:1', 'wording: { question: topc }'), 'Did you mean "topic"'],
  ['{ kind: lexical, wording: { instructions: x } }', 'wording'],
])('%s is refused', async (entry, message) => {
  expect((await failure(remoteStudy({ one: entry }))).message).toContain(message);
});
