// Bodies and limits follow @typesafe-ai/sdk 0.7.0, and serve.py and agent.py of laya 0.4.15.
import { expect, test } from 'vitest';
import { systemone } from '../../../src/candidates/systemone.js';
import { json, raw } from '../../helpers/server.js';
import { failure } from '../../helpers/study.js';
import { ANGER, asking, checked, named, question, TOPIC, URGENT } from './asking.js';

const JEV = { kind: 'systemone', model: 'jev-1.14.0' };
const LAYA = { kind: 'systemone', model: 'english' };
const LOCAL = { ...LAYA, base_url: 'http://127.0.0.1:1' };
const choice = (count, name = 'q') => question(name, 'choice', named(count));
const score = (count) => question('q', 'score', named(count));

test('asks all three types in one plain JSON request', async () => {
  const answers = {
    topic: {
      type: 'choice',
      choice: 'card',
      confidence: 0.8,
      probabilities: { card: 0.9, loan: 0.1 },
    },
    urgent: { type: 'noul', noul: 0.25 },
    anger: { type: 'score', score: 0.7, confidence: 0.4, probabilities: { 0: 0.3, 1: 0.7 } },
  };
  const { ask, requests } = await asking(systemone, JEV, json({ model: 'jev-1.14.0', answers }));
  const state = { text: 'lost '.repeat(500), account: { age: 3 } };
  expect((await ask([TOPIC, URGENT, ANGER], state)).answers).toEqual({
    topic: { answer: 'card', confidence: 0.8, probabilities: [0.9, 0.1] },
    urgent: { probabilities: [0.75, 0.25] },
    anger: { confidence: 0.4, probabilities: [0.3, 0.7] },
  });
  expect(requests[0].path).toBe('/v1/systemone');
  expect(requests[0].body).toEqual({
    model: 'jev-1.14.0',
    state,
    questions: {
      topic: { type: 'choice', instructions: 'topic?', criteria: { card: 'Cards', loan: null } },
      urgent: { type: 'noul', instructions: 'urgent?', criteria: { true: 'Money is at risk' } },
      anger: { type: 'score', instructions: 'anger?', criteria: ['calm', 'cross: Shouts'] },
    },
  });
});

test('options that JavaScript would sort or swallow keep their place', async () => {
  const step = raw(`{"answers":{"q":{"type":"choice","choice":"__proto__",
    "probabilities":{"2":0.2,"10":0.1,"__proto__":0.7,"b":0}}}}`);
  const { ask, requests } = await asking(systemone, JEV, step);
  const { answers } = await ask([question('q', 'choice', ['b', '10', '__proto__', '2'])]);
  expect(requests[0].text).toContain('"criteria":{"b":null,"10":null,"__proto__":null,"2":null}');
  expect(answers.q).toEqual({ answer: '__proto__', probabilities: [0, 0.1, 0.7, 0.2] });
});

test("records Laya's checkpoint, and what it cut", async () => {
  const laya = (usage) =>
    json({ model: 'laya-rl-agent', answers: {}, routing: { model: 'english' }, usage });
  const { ask, requests } = await asking(
    systemone,
    { ...LAYA, max_len: 1024, head_max_len: 400 },
    laya({ truncated: false, state_tokens_dropped: 0 }),
    laya({ truncated: true, state_tokens_dropped: 40 }),
    laya({ truncated: false, options: { topic: { total: 2, distinct: 1 } } }),
    json({ model: 'laya-rl-agent', answers: {}, usage: { input_tokens: 9 } }),
  );
  expect(await ask()).toMatchObject({ model: 'english', truncated: false, warnings: [] });
  expect(requests[0].body).toMatchObject({ max_len: 1024, head_max_len: 400 });
  expect(await ask()).toMatchObject({
    truncated: true,
    provider: { checkpoint: 'english', state_truncated: true, state_tokens_dropped: 40 },
  });
  expect(await ask()).toMatchObject({
    truncated: true,
    provider: { options_lost: 1 },
    warnings: [expect.stringContaining('1 of the 2 options of "topic"')],
  });
  expect((await ask()).warnings).toEqual([expect.stringContaining('LAYA_JEV_STRICT')]);
});

test('an item that is too long fails for good', async () => {
  const step = json({ detail: { error_type: 'max_tokens_exceeded' } }, 400);
  const { ask } = await asking(systemone, JEV, step);
  expect(await failure(ask())).toMatchObject({
    message: expect.stringContaining('max_tokens_exceeded'),
    facts: { fault: 'item' },
  });
});

const UUIDS = '3f2b8c1e-9a4d-4e7f-b6c0-5d1a2e8f7c94 '.repeat(1500);

test.each([
  [JEV, [choice(255), score(10)], undefined, /^$/],
  [JEV, [choice(256)], undefined, /^stop: .*256 options/],
  [JEV, [score(11)], undefined, /^stop: .*11 levels/],
  [JEV, [TOPIC], ['word '.repeat(33_000), 'x'], /^stop: 1 of 2 test items are over/],
  // At four characters a token, these would seem to fit twice over.
  [JEV, [TOPIC], [UUIDS], /^warn: 1 of 1 test items may be over/],
  [{ ...JEV, model: 'jev-latest' }, [TOPIC], undefined, /^warn: .*alias/],
  [LAYA, [TOPIC], undefined, /^stop: .*would go to TypeSafe/],
  [{ ...LOCAL, base_url: 'http://127.0.0.1:1/v1' }, [TOPIC], undefined, /^stop: base_url/],
  [LOCAL, [TOPIC, URGENT, ANGER], undefined, /^$/],
  [LOCAL, [choice(77)], undefined, /^warn: .*to 3 tokens$/],
  [{ ...LOCAL, max_len: 1024, head_max_len: 600 }, [choice(77)], undefined, /^$/],
  [{ ...LOCAL, head_max_len: 600 }, [TOPIC], undefined, /^stop: head_max_len/],
  [LOCAL, [choice(101)], undefined, /^stop: .*takes 100$/],
  [{ ...LOCAL, tournament: true }, [choice(151)], undefined, /^$/],
  [LOCAL, [score(33)], undefined, /^stop: .*takes 32$/],
  [LOCAL, named(65).map((name) => choice(2, name)), undefined, /^stop: .*takes 64$/],
  [LOCAL, named(6).map((name) => choice(90, name)), undefined, /^stop: .*540 options in all/],
  [LOCAL, [TOPIC], ['x'.repeat(50_001)], /^stop: .*50000 characters/],
  [LOCAL, [TOPIC], ['word '.repeat(600)], /^warn: Laya may cut 1 of 1 test states/],
  [{ ...LOCAL, model: 'englsh', server: 'laya' }, [TOPIC], undefined, /^warn: .*for each item/],
  [{ ...LOCAL, model: 'mine' }, [choice(300)], undefined, /^$/],
])('check, case %#', async (config, questions, states, said) => {
  expect(await checked(systemone, config, questions, states)).toMatch(said);
});
