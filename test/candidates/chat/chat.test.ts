import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { chat } from '../../../src/candidates/chat/chat.js';
import { candidateSchema } from '../../../src/candidates/kinds.js';
import { folderWith } from '../../helpers/folder.js';
import { cut, hang, html, json, serve, stall } from '../../helpers/server.js';
import { failure } from '../../helpers/study.js';
import { anger, question, token, topic, urgent } from './fixtures.js';

// Requests and replies have the shapes that the openai package's types declare.
const KEY = 'sk-test-4f9a1c7be02d55aa';
afterEach(() => vi.unstubAllEnvs());

const configOf = (fields = {}) => candidateSchema.parse({ kind: 'chat', model: 'nano', ...fields });
const settingOf = (fields = {}) => ({
  ...{ name: 'nano', folder: folderWith(), seed: 7, questions: [topic], train: [], testIds: [] },
  ...fields,
});

const says = (content, choice = {}, rest = {}) =>
  json({
    model: 'nano-2026',
    choices: [{ message: { content }, finish_reason: 'stop', logprobs: null, ...choice }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
    ...rest,
  });

async function start(steps, fields = {}, setting = settingOf()) {
  vi.stubEnv('CHAT_KEY', KEY);
  const { url, requests } = await serve(...steps);
  const config = configOf({ base_url: `${url}/v1`, api_key_env: 'CHAT_KEY', ...fields });
  const { decide, details } = await chat.create(config, setting);
  const ask = (request = {}) =>
    decide({
      id: 'a',
      state: 'lost',
      questions: setting.questions,
      signal: AbortSignal.timeout(9000),
      ...request,
    });
  return { ask, requests, details };
}

test('one call answers a choice, a noul and a score, and names the model that answered', async () => {
  const reply = says(
    '{"topic":{"answer":"login","confidence":0.6},"urgent":{"answer":"no","confidence":0.9},"anger":{"answer":"2"}}',
  );
  const setting = settingOf({ questions: [topic, urgent, anger] });
  const fields = { price: { input: 2, output: 10 }, extra_body: { top_k: 3 } };
  const { ask, requests } = await start([reply], fields, setting);
  expect(await ask({ state: 'a {{format}} $& b' })).toEqual({
    answers: {
      topic: { answer: 'login', confidence: 0.6, probability: 0.6 },
      urgent: { answer: 'no', confidence: 0.9, probabilities: [0.9, 0.1] },
      anger: { answer: '2' },
    },
    model: 'nano-2026',
    usage: { input_tokens: 100, output_tokens: 10 },
    cost_usd: expect.closeTo(0.0003, 12),
    warnings: ['the reply gives no probability for "anger"'],
  });
  const [{ path, headers, body }] = requests;
  expect([path, headers.authorization]).toEqual(['/v1/chat/completions', `Bearer ${KEY}`]);
  expect(body).toMatchObject({
    model: 'nano',
    temperature: 0,
    max_completion_tokens: 1024,
    top_k: 3,
  });
  expect(body.messages[0].content).toMatch(/Item:\na \{\{format\}\} \$& b$/);
  expect(body.response_format.json_schema).toMatchObject({
    strict: true,
    schema: { required: ['topic', 'urgent', 'anger'], additionalProperties: false },
  });
});

test('the words around a prompt stay the same, since old locks rely on them', async () => {
  const questions = [{ ...anger, descriptions: ['calm', null, null] }];
  const { details } = await start(
    [],
    { prompt: '{{questions}}|{{format}}|{{state}}' },
    settingOf({ questions }),
  );
  expect(details.prompt).toBe(
    'Question "anger": Which anger?\nOptions, from low to high:\n- "1": calm\n- "2"\n- "3"|' +
      'Reply with JSON only, in this form: {"anger": {"answer": <option>, "confidence": <number>}}\n' +
      'The confidence is the probability, from 0 to 1, that the answer is right.|{{state}}',
  );
});

test("a request's own order of options is the one that is sent", async () => {
  const { ask, requests } = await start([says('login')], { confidence: 'votes', votes: 2 });
  const reply = await ask({ questions: [question('topic', ['login', 'billing'])] });
  expect(reply.answers.topic.probabilities).toEqual([1, 0]);
  expect(requests[0].body.messages[0].content).toContain('- "login"\n- "billing"');
});

test('a reasoning model is sent no temperature', async () => {
  const { ask, requests } = await start([says('login')], {
    reasoning_effort: 'low',
    output: 'text',
  });
  await ask();
  expect(Object.keys(requests[0].body).sort()).toEqual([
    'max_completion_tokens',
    'messages',
    'model',
    'reasoning_effort',
  ]);
});

test('votes sum usage and cost, which are unknown if one count is', async () => {
  const steps = [says('login'), says('billing'), says('login'), says('login', {}, { usage: null })];
  const { ask } = await start(steps, { confidence: 'votes', votes: 3, price: { input: 1 } });
  expect(await ask()).toMatchObject({
    answers: { topic: { answer: 'login', probabilities: [1 / 3, 2 / 3, 0], confidence: 2 / 3 } },
    usage: { input_tokens: 300, output_tokens: 30 },
    cost_usd: 0.0003,
  });
  expect((await ask()).cost_usd).toBeUndefined();
});

test('logprobs are read, and a server without them stops the candidate', async () => {
  const content = [token('{"topic":"'), token('login', 0.5), token('"}')];
  const steps = [says('{"topic":"login"}', { logprobs: { content } }), says('{"topic":"login"}')];
  const { ask, requests } = await start(steps, { confidence: 'logprobs' });
  expect((await ask()).answers.topic).toEqual({ answer: 'login', probability: 0.5 });
  expect(requests[0].body).toMatchObject({ logprobs: true, top_logprobs: 20 });
  expect((await failure(ask())).facts).toEqual({ outcome: 'no logprobs', fault: 'setting' });
});

test.each([
  ['refusal', /refused/, says(null, { message: { content: null, refusal: 'I cannot.' } })],
  ['refusal', /filter/, says('', { finish_reason: 'content_filter' })],
  ['invalid', /max_tokens/, says('login', { finish_reason: 'length' })],
  ['invalid', /not exactly one option.*\[key\]/, says(`{"topic": "${KEY}"}`)],
])('a paid reply can be a failure: %s, %s', async (kind, message, step) => {
  const { ask } = await start([step], {
    confidence: 'logprobs',
    price: { input: 1 },
    max_tokens: 20,
  });
  expect(await ask()).toMatchObject({
    answers: { topic: { failure: kind, message: expect.stringMatching(message) } },
    cost_usd: 0.0001,
  });
});

const error = (status, message, code?, headers?) =>
  json({ error: { message, code } }, status, headers);

test.each([
  [
    '429',
    error(429, 'Slow down', null, { 'retry-after': '2' }),
    { fault: 'passing', retryAfterMs: 2000 },
  ],
  ['a spent quota', error(429, 'No credit', 'insufficient_quota'), { fault: 'account' }],
  ['401', error(401, `Incorrect API key provided: ${KEY}`), { fault: 'account' }],
  ['503', error(503, 'Busy'), { fault: 'passing' }],
  ['a cut body', cut, { fault: 'passing', outcome: 'cut body' }],
  ['an HTML 200', html(), { fault: 'passing', outcome: 'html body' }],
  ['no choices', json({ choices: [] }), { fault: 'passing', outcome: 'bad body' }],
  ['a refused setting', error(400, "Unsupported value: 'temperature'"), { fault: 'setting' }],
  [
    'a long item',
    error(400, 'Over the context length; lower max_completion_tokens'),
    { fault: 'item' },
  ],
])('%s takes one attempt, and shows no key', async (_, step, facts) => {
  const { ask, requests } = await start([step]);
  const fault = await failure(ask());
  expect(fault.facts).toMatchObject(facts);
  expect(fault.message).not.toContain(KEY.slice(-8));
  expect(requests).toHaveLength(1);
});

test.each([hang, stall])('the signal ends a call that hangs', async (step) => {
  const { ask } = await start([step]);
  const fault = await failure(ask({ signal: AbortSignal.timeout(100) }));
  expect(fault.facts).toMatchObject({ fault: 'passing', failure: 'timeout' });
});

test('examples are seeded, show rare labels, and stay out of the report', async () => {
  const train = Array.from({ length: 60 }, (_, at) => ({
    state: `row ${at}`,
    labels: { topic: topic.options[Math.min(at, 2)] },
  }));
  const sent = async (seed) => {
    const { ask, requests, details } = await start(
      [says('login')],
      { examples: 4 },
      settingOf({ train, seed }),
    );
    await ask();
    expect(details.prompt).not.toMatch(/row \d/);
    return requests[0].body.messages[0].content.match(/row \d+/g);
  };
  const rows = await sent(1);
  expect(rows).toHaveLength(4);
  expect(rows).toEqual(expect.arrayContaining(['row 0', 'row 1']));
  expect(await sent(1)).toEqual(rows);
  expect(await sent(2)).not.toEqual(rows);
  expect([0, 4].map((examples) => chat.supervised(configOf({ examples })))).toEqual([false, true]);
});

test('the nearest examples are masked, and a restored candidate shows the same ones', async () => {
  const train = [
    ['my parcel is late', 'card_lost'],
    ['reset my password=hunter2hunter2', 'login'],
    ['发票金额不对', 'billing'],
    ['the invoice is wrong', 'billing'],
    ['two invoices came', 'billing'],
  ].map(([state, topic]) => ({ state, labels: { topic } }));
  const { url, requests } = await serve(json({ choices: [{ message: { content: 'login' } }] }));
  const config = configOf({ base_url: url, examples: 2, examples_from: 'nearest' });
  const { bytes } = await chat.save(config, settingOf({ train }));
  expect(Buffer.from(bytes).toString()).not.toContain('hunter2');
  const candidates = [
    await chat.create(config, settingOf({ train })),
    await chat.restore(config, settingOf(), bytes),
  ];
  for (const candidate of candidates) {
    const shown = async (state) => {
      await candidate.decide({ state, questions: [topic], signal: new AbortController().signal });
      return requests.at(-1).body.messages[0].content.match(/(?<=Example:\n).*/g);
    };
    expect(await shown('wrong invoice')).toEqual(['two invoices came', 'the invoice is wrong']);
    expect((await shown('password reset'))[1]).toBe('reset my password=[masked]');
    expect((await shown('我的发票在哪里'))[1]).toBe('发票金额不对');
    expect(await shown('')).toHaveLength(2);
  }
});

test('the lock gets the default prompt, or the hash of the file whatever its line ends', async () => {
  expect(configOf().prompt).toContain('{{state}}');
  const setting = settingOf();
  const hashOf = (text) => {
    writeFileSync(join(setting.folder, 'p.txt'), text);
    return chat.inputs(configOf({ prompt_file: 'p.txt' }), setting);
  };
  expect(await hashOf('a\r\n{{state}}')).toEqual(await hashOf('a\n{{state}}'));
  expect(await hashOf('b\n{{state}}')).not.toEqual(await hashOf('a\n{{state}}'));
});

const wide = (count) => [
  question(
    'topic',
    Array.from({ length: count }, (_, at) => `o${at}`),
  ),
];

test.each([
  [{ prompt: '{{format}} {{state}} {{questoins}}' }, /unknown placeholder/],
  [{ prompt: '{{format}}' }, /never shows the item/],
  [{ prompt: '{{state}}', output: 'json_object' }, /ask for JSON/],
  [{ prompt: '{{state}}', prompt_file: 'p.txt' }, /both/],
  [{ examples: 3 }, /train has 0 rows/],
  [{ votes: 3 }, /no effect/],
  [{ examples_from: 'nearest' }, /no effect/],
  [{ price: { input: 1, output: 1 }, extra_body: { max_tokens: -1 } }, /no limit/],
  [{ confidence: 'votes', temperature: 0 }, /repeat one answer/],
  [{ confidence: 'logprobs', reasoning_effort: 'low' }, /while they reason/],
  [{}, /1000 options/, wide(1001)],
  [{ confidence: 'logprobs' }, /no distribution over the 77/, wide(77), true],
])('check finds the fault in %j', async (fields, message, questions = [topic], warning = false) => {
  const problems = await chat.check(configOf(fields), settingOf({ questions }), []);
  expect(problems.map((p) => [p.message, p.warning ?? false])).toEqual([
    [expect.stringMatching(message), warning],
  ]);
});

test('only the hosted API, or a spec that names one, needs a key', () => {
  vi.stubEnv('OPENAI_API_KEY', '');
  expect(chat.lacks(configOf(), settingOf())[0].message).toContain('OPENAI_API_KEY');
  expect(chat.lacks(configOf({ base_url: 'http://127.0.0.1/v1' }), settingOf())).toEqual([]);
});

test('an estimate needs a price, and counts every vote and all reasoning', () => {
  const setting = settingOf();
  const cost = (fields) => chat.estimateCost(configOf(fields), setting, 'lost');
  const voting = (votes) => cost({ confidence: 'votes', votes, price: { input: 1, output: 4 } });
  expect(cost({})).toBeUndefined();
  expect(voting(6) / voting(2)).toBeCloseTo(3, 10);
  expect(cost({ reasoning_effort: 'low', max_tokens: 500, price: { input: 0, output: 2 } })).toBe(
    0.001,
  );
});

test.each([
  [{ content: '', reasoning_content: 'Not {"topic": "billing"}, but\n{"topic": "login"}' }],
  [{ content: null, reasoning: 'It could be billing.\nAnswer: login' }],
  [{ tool_calls: [{ function: { arguments: '{"topic": "login"}' } }] }],
])('the answer is read from %j', async (message) => {
  const { ask } = await start([says('', { message })]);
  expect((await ask()).answers.topic).toEqual({ answer: 'login' });
});

test.each([
  ['passing', says('', { finish_reason: 'error', error: { code: 502, message: 'Dropped.' } })],
  ['passing', says('{"topic": "lo', { finish_reason: 'abort' })],
  ['unclear', says('')],
  ['setting', says('', { finish_reason: 'length' })],
  ['setting', error(400, 'Could not finish because max_tokens or model output limit was reached.')],
])("a reply without an answer that is not the model's fault is %s (%#)", async (fault, step) => {
  expect((await failure((await start([step])).ask())).facts.fault).toBe(fault);
});

// Expected USD per 1,000 calls, worked out by hand.
test.each([
  [{ completion_tokens: 10, total_tokens: 1010 }, {}, 9.2],
  [{ completion_tokens: 10, completion_tokens_details: { reasoning_tokens: 900 } }, {}, 9.2],
  [
    {
      completion_tokens: 910,
      total_tokens: 1010,
      completion_tokens_details: { reasoning_tokens: 900 },
    },
    {},
    9.2,
  ],
  [
    { completion_tokens: 10, prompt_tokens_details: { cached_tokens: 80 } },
    { cached_input: 0.1 },
    0.128,
  ],
  [{ completion_tokens: 10, prompt_cache_hit_tokens: 80 }, {}, 0.2, /upper bound/],
  [
    { completion_tokens: 10, prompt_tokens_details: { cache_write_tokens: 80 } },
    { cache_write: 2 },
    0.28,
  ],
])('usage %j with prices %j costs $%d', async (usage, price, usd, warning = /^$/) => {
  const step = says(
    '{"answer": "login", "confidence": 1}',
    {},
    { usage: { prompt_tokens: 100, ...usage } },
  );
  const reply = await (await start([step], { price: { input: 1, output: 10, ...price } })).ask();
  expect(1000 * reply.cost_usd).toBeCloseTo(usd, 10);
  expect(reply.warnings.join()).toMatch(warning);
});

test('a prompt that the server cut is marked as truncated', async () => {
  const counted = (prompt_tokens) => says('login', {}, { usage: { prompt_tokens } });
  const { ask } = await start([counted(2048), counted(5100), counted(0)]);
  const truncated = async () => (await ask({ state: 'another '.repeat(5000) })).truncated;
  expect([await truncated(), await truncated(), await truncated()]).toEqual([
    true,
    undefined,
    undefined,
  ]);
});

test('custom headers are sent, and a secret one must come from the environment', async () => {
  const headers = { 'X-Title': 'study', 'X-Api-Key': { env: 'GATEWAY_KEY' } };
  const lacking = chat.lacks(configOf({ base_url: 'http://127.0.0.1/v1', headers }), settingOf());
  expect(lacking.map(({ message }) => message)).toEqual(['GATEWAY_KEY is not set']);
  vi.stubEnv('GATEWAY_KEY', 'gw-51d0c8e27ab94f');
  const { ask, requests } = await start([error(401, 'Bad: gw-51d0c8e27ab94f')], { headers });
  expect((await failure(ask())).message).toBe('HTTP 401 Bad: [key]');
  expect(requests[0].headers).toMatchObject({
    'x-title': 'study',
    'x-api-key': 'gw-51d0c8e27ab94f',
  });
  expect(() => configOf({ headers: { 'X-Api-Key': 'abc' } })).toThrow('env: VARIABLE');
});
