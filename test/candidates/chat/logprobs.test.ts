import { expect, test } from 'vitest';
import { withoutThinking } from '../../../src/candidates/chat/thinking.js';
import { logprobReader as readerOf } from '../../../src/candidates/chat/logprobs.js';
import { question, token, topic, urgent } from './fixtures.js';

// Expected values are worked out from each test's probabilities by the rules in docs/chat.md.
const near = (value) => expect.closeTo(value, 10);
const logprobReader =
  (asked, alone, underSchema?) =>
  (tokens, answer, text = textOf(tokens)) =>
    readerOf(asked, { alone, underSchema })(tokens, answer, text);
const textOf = (tokens) =>
  withoutThinking(
    String(Buffer.concat(tokens.map(({ token, bytes }) => Buffer.from(bytes ?? token)))),
  );
const read = (asked, answer, ...tokens) =>
  logprobReader(asked, true)(
    [token(`{"${asked.name}": "`, 0.3), ...tokens, token('"}', 0.5)],
    answer,
  );

test('listed tokens that cover the options give a distribution', () => {
  const first = token('log', 0.4, { Login: 0.1, bill: 0.2, card: 0.1, other: 0.15 });
  expect(read(topic, 'login', first, token('in', 0.5))).toEqual({
    probabilities: [near(0.25), near(0.625), near(0.125)],
  });
});

test('with an option unlisted, there is only a probability, and the unlisted rest counts', () => {
  const first = token('login', 0.6, { bill: 0.1, other: 0.2 });
  expect(read(topic, 'login', first)).toEqual({ probability: near(0.6 / 0.8) });
});

test('options with one start are followed until they part', () => {
  const cards = question('topic', ['card', 'card_lost', 'loan']);
  const tokens = [token('card', 0.8, { loan: 0.2 }), token('_lost', 0.75, { '"}': 0.25 })];
  expect(read(cards, 'card_lost', ...tokens)).toEqual({
    probabilities: [near(0.2), near(0.6), near(0.2)],
  });
  // Nothing says how the 0.4 of the branch not taken divides.
  expect(read(cards, 'loan', token('loan', 0.6, { card: 0.4 }))).toEqual({
    probability: near(0.6),
  });
});

test('-9999 is no probability', () => {
  expect(read(urgent, 'yes', { ...token('yes'), logprob: -9999 })).toBeUndefined();
  const first = token('yes', 0.9);
  first.top_logprobs.push({ token: 'no', logprob: -9999 });
  expect(read(urgent, 'yes', first)).toEqual({ probability: near(0.9) });
});

test('a token may hold the opening quote, or half of a character', () => {
  const tokens = [token('{"urgent":'), token('"no', 0.6, { '"yes': 0.2, yes: 0.1 }), token('"}')];
  expect(logprobReader(urgent, true)(tokens, 'no')).toEqual({
    probabilities: [near(0.75), near(0.25)],
  });
  const byte = (value, chance) => ({ token: '\uFFFD', bytes: [value], logprob: Math.log(chance) });
  const last = { ...byte(0xa9, 0.7), top_logprobs: [byte(0xa8, 0.3)] };
  expect(read(question('topic', ['é', 'è']), 'é', byte(0xc3, 0.9), last)).toEqual({
    probabilities: [near(0.7), near(0.3)],
  });
});

test("neither reasoning nor another question's answer is read", () => {
  const tokens = [
    token('<think>{"urgent": "yes"}</think>{"spam": "'),
    token('yes', 0.99),
    token('", "urgent": "'),
    token('yes', 0.6, { no: 0.4 }),
    token('"}'),
  ];
  expect(logprobReader(urgent, false)(tokens, 'yes').probabilities[1]).toBeCloseTo(0.6, 10);
});

test('another spelling gets the product of its tokens', () => {
  const tokens = [token('Card', 0.5), token(' lost', 0.8), token('.', 0.1)];
  expect(logprobReader(topic, true)(tokens, 'card_lost')).toEqual({ probability: near(0.4) });
});

test('under a schema, a token in another case fits no option', () => {
  const tokens = [
    token('{"topic": "'),
    token('b', 0.6, { login: 0.2, B: 0.2 }),
    token('illing', 0.8, { ug: 0.2 }),
    token('"}'),
  ];
  const asked = question('topic', ['billing', 'bug', 'login']);
  expect(logprobReader(asked, true, true)(tokens, 'billing')).toEqual({
    probabilities: [near(0.6), near(0.15), near(0.25)],
  });
});

test('only the tokens of the final text count, even if nothing marks the end of the reasoning', () => {
  const draft = [token('Maybe {"urgent": "'), token('yes', 0.99, { no: 0.01 }), token('"}. So:')];
  const final = [
    token('{"urgent": "'),
    token('yes', 0.6, { no: 0.4 }),
    token('"}'),
    token('<|im_end|>'),
  ];
  const reading = (tokens) => logprobReader(urgent, true)(tokens, 'yes', '{"urgent": "yes"}');
  expect(reading([...draft, ...final])).toEqual({ probabilities: [near(0.4), near(0.6)] });
  expect(reading(draft)).toBeUndefined();
});

test.each([
  ['no listed tokens', { token: 'yes', logprob: 0, top_logprobs: [] }],
  ['logprobs taken after sampling', token('yes', 1, { no: 0 })],
  ['logits', token('yes', 12, { no: 3 })],
])('%s give no probability', (_, first) => expect(read(urgent, 'yes', first)).toBeUndefined());

test('a certain answer with real rivals keeps its probability', () => {
  expect(read(urgent, 'yes', token('yes', 1, { no: 1e-12 })).probabilities[1]).toBeCloseTo(1, 10);
});

test('a rival that is part of an unknown character counts against the answer', () => {
  const asked = question('topic', ['正常', '垃圾']);
  expect(read(asked, '正常', token('正常', 0.6, { '\uFFFD': 0.4 }))).toEqual({
    probability: near(0.6),
  });
});

// é is the bytes C3 A9, and ł is C5 82, which GPT-2's table writes as Å and Ĥ.
test.each([
  ['Ġ"', 'Ã©', 'ÅĤ'],
  ['▁"', '<0xC3><0xA9>', '<0xC5>'],
])('raw pieces such as %s are decoded', (quote, own, rival) => {
  const tokens = [token('{"topic":'), token(quote), token(own, 0.6, { [rival]: 0.4 }), token('"}')];
  expect(logprobReader(question('topic', ['é', 'ł']), true)(tokens, 'é', '{"topic": "é"}')).toEqual(
    {
      probabilities: [near(0.6), near(0.4)],
    },
  );
});
