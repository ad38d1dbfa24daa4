import { expect, test } from 'vitest';
import { answerReader } from '../../../src/candidates/chat/read-answers.js';
import { tally } from '../../../src/candidates/chat/reply-reader.js';
import { anger, question, topic, urgent } from './fixtures.js';

// Expected values are what a reader takes each reply to say.
const read = (text, asked = topic) => answerReader([asked])(text)[0];

test.each([
  ['```json\n{"topic": {"answer": "login", "confidence": 0.7}}\n```', 'login', 0.7],
  [
    'Sure {thing}! {"Topic": {"answer": " Card Lost", "confidence": "70%"}} Done.',
    'card_lost',
    0.7,
  ],
  ['<think>{"topic": "billing"}</think>{"topic": "login"}', 'login', undefined],
  ['{"topic": "billing"}?</think>login', 'login', undefined],
  ['{"topic": <option>} gives {"topic": "login", "confidence": 85%}', 'login', 0.85],
  ['{"answer": "login", "why": "a } \\" 5%", "confidence": 85}', 'login', 0.85],
  ['{"answer": "login", "confidence": 0.5%}', 'login', 0.005],
  ['{"answer": "login", "confidence": 0}', 'login', 0],
  ['{"answer": "login", "confidence": 8}', 'login', undefined],
  ['{"answer": "login", "confidence": -0.2}', 'login', undefined],
  ['{"answer": "login", "confidence": 150}', 'login', undefined],
  ...[
    '**Billing**.',
    'ANSWER: billing',
    '$billing$',
    '(billing)',
    'billing,',
    '["billing"]',
    '- billing',
    '$\\boxed{\\text{billing}}$',
    '<answer>billing</answer>',
    '```\nbilling\n```',
    'The answer is: "billing".',
    'This ticket is about billing.',
    'Billing. They were charged twice.',
    'It is not login.\n\n**Final answer:** billing',
    '{"topic": "billing."}',
    '{"topic": ["billing"]}',
    '{"intent": "billing"}',
    '{"answers": {"topic": {"value": "billing"}}}',
    '{topic: "billing"}',
    'login?<|channel|>final<|message|>billing<|return|>',
  ].map((text) => [text, 'billing', undefined]),
  ['{"topic": {"answer": "login", "confidence": 0.9,},}', 'login', 0.9],
  ["{'topic': {'answer': 'login', 'confidence': 0.9}}", 'login', 0.9],
  ['card lost (confidence: 80%)', 'card_lost', 0.8],
])('reads %j', (text, answer, stated) => expect(read(text)).toEqual({ answer, stated }));

test.each([
  ['<thought>', '</thought>'],
  ['<|channel>thought\n', '<channel|>'],
  [
    '<|channel|>analysis<|message|>',
    '<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>',
  ],
  ['analysis', 'assistantfinal'],
  ['<seed:think>', '</seed:think>'],
  ['◁think▷', '◁/think▷'],
  ['[THINK]', '[/THINK]'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<thinking_process depth="2">', '</thinking_process>'],
  ['<Analysis>', '</Analysis>'],
  ['', '</scratchpad>'],
  ['<entwurf>', '</entwurf>'],
])('a draft between %j and %j is not the answer', (open, close) => {
  const draft = `${open}First guess: {"topic": "billing"} No.${close}`;
  expect(read(`${draft}\n{"topic": "login"}`)).toEqual({ answer: 'login' });
});

test.each([
  '{"topic": "login"}<reasoning>It is not {"topic": "billing"}</reasoning>',
  '<think>billing</think>billing<reflection>No.</reflection>login',
  '{"why": "it quotes </think> and <think>", "topic": "login"}',
])('finds the answer beside the thoughts in %j', (text) => expect(read(text).answer).toBe('login'));

test.each([
  '<|channel>thought\n{"topic": "billing"}',
  '<answer>{"topic": "billing"}</answer>{"topic": "login"}',
  '',
  'It is not billing.',
  'billing or login',
  '{"topic": "card"}',
  '{"topic": ["billing", "login"]}',
  '{"topic": "billing"} or {"topic": "login"}',
  '<think>{"topic": "billing"}',
  'billing, login',
  'Answer: billing or login',
  'Answer: billing\nAnswer: login',
  'Is it billing?',
  "I can't tell whether this is billing.",
  'Anything but billing',
  'rebilling',
  '{"topic": "billing address"}',
  '{"topic": "other", "why": "like billing"}',
])('does not guess at %j', (text) => expect(read(text)).toMatchObject({ failure: 'invalid' }));

test('options that look alike stay apart', () => {
  const alike = question('topic', ['US', 'us', '1.1', '1.10', '1']);
  const answers = ['"us"', '"Us"', '1.10', '-1'].map((v) => read(`{"topic": ${v}}`, alike).answer);
  expect(answers).toEqual(['us', undefined, '1.10', undefined]);
});

test('each question stands alone, and shares no confidence', () => {
  const text = '{"urgent": false, "anger": 3, "topic": "other", "confidence": 0.9}';
  expect(answerReader([topic, urgent, anger])(text)).toEqual([
    expect.objectContaining({ failure: 'invalid' }),
    { answer: 'no' },
    { answer: '3' },
  ]);
});

test('a tie goes to the earliest vote, and a spoilt vote lowers the confidence', () => {
  const spoilt = { failure: 'refusal', message: 'no' };
  const votes = [{ answer: 'login' }, spoilt, { answer: 'billing' }, spoilt];
  expect(tally(topic, votes)).toEqual({
    answer: 'login',
    probabilities: [0.5, 0.5, 0],
    confidence: 0.25,
  });
  expect(tally(urgent, [{ answer: 'no' }, { answer: 'yes' }]).answer).toBe('yes');
  expect(tally(topic, [spoilt, spoilt])).toBe(spoilt);
});

test('yes, no and numbers count only where they stand alone', () => {
  const answers = (asked, ...texts) => texts.map((text) => read(text, asked).answer);
  expect(
    answers(urgent, 'Yes, there is no time.', 'I have no idea.', 'Yes, no', '{"calm": true}'),
  ).toEqual(['yes', undefined, undefined, undefined]);
  expect(answers(anger, 'Answer: 2.', 'There are 2 complaints', '2.5', '>2', '2/3')).toEqual([
    '2',
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test('plain lines answer several questions by name', () => {
  const said = answerReader([topic, urgent, anger])('Topic: login\nurgent: **no**\n3');
  expect(said.map(({ answer }) => answer)).toEqual(['login', 'no', undefined]);
});
