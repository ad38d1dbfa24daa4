// Bodies and limits follow the types of openai 7.79.0.
import { expect, test } from 'vitest';
import { openaiDecisions } from '../../../src/candidates/openai-decisions.js';
import { json } from '../../helpers/server.js';
import { ANGER, asking, checked, named, question, TOPIC, URGENT } from './asking.js';

const LUNA = { kind: 'openai-decisions', model: 'gpt-6-luna' };

test('asks all three types in one request', async () => {
  const pairs = (...given) => given.map(([value, probability]) => ({ value, probability }));
  const answers = [
    { type: 'choice', name: 'q', choice: '2', probabilities: pairs(['2', 0.9], ['10', 0.1]) },
    { type: 'predicate', name: 'urgent', probability: 0.25 },
    { type: 'score', name: 'anger', confidence: 0.4, probabilities: pairs([1, 0.7], [0, 0.3]) },
  ];
  const { ask, requests } = await asking(openaiDecisions, LUNA, json({ answers }));
  const numbers = question('q', 'choice', ['10', '2'], ['Ten', null]);
  expect((await ask([numbers, URGENT, ANGER], { text: 'lost' })).answers).toEqual({
    q: { answer: '2', probabilities: [0.1, 0.9] },
    urgent: { probabilities: [0.75, 0.25] },
    anger: { confidence: 0.4, probabilities: [0.3, 0.7] },
  });
  expect(requests[0].path).toBe('/decisions');
  const choices = [{ value: '10', description: 'Ten' }, { value: '2' }];
  const levels = [{ label: 'calm' }, { label: 'cross', description: 'Shouts' }];
  expect(requests[0].body).toEqual({
    model: 'gpt-6-luna',
    input: '{"text":"lost"}',
    questions: [
      { type: 'choice', name: 'q', instructions: 'q?', choices },
      { type: 'predicate', name: 'urgent', instructions: 'urgent?\nYes: Money is at risk' },
      { type: 'score', name: 'anger', instructions: 'anger?', levels },
    ],
  });
});

test('unnamed answers go by their place only where none is missing', async () => {
  const yes = { type: 'predicate', name: null, probability: 1 };
  const { ask } = await asking(
    openaiDecisions,
    LUNA,
    json({ answers: [{ type: 'refusal', name: null }, yes] }),
    json({ answers: [yes] }),
  );
  expect((await ask([TOPIC, URGENT])).answers).toMatchObject({
    topic: { failure: 'refusal' },
    urgent: { probabilities: [0, 1] },
  });
  expect((await ask([URGENT, { ...URGENT, name: 'other' }])).answers).toEqual({});
});

test.each([
  [LUNA, [question('q', 'choice', named(255))], /^$/],
  [LUNA, [question('q', 'choice', named(256))], /^stop: .*takes 255$/],
  [LUNA, named(401).map((name) => ({ ...URGENT, name })), /^stop: .*takes 400$/],
  [LUNA, [question('q', 'score', named(11))], /^warn: .*10 levels/],
  [{ ...LUNA, model: 'gpt-6' }, [TOPIC], /^warn: .*gpt-6-luna/],
])('check, case %#', async (config, questions, said) => {
  expect(await checked(openaiDecisions, config, questions)).toMatch(said);
});
