import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { runSpec } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { labelSpec } from '../../src/workflows/label/label-spec.js';
import { start } from '../helpers/cli.js';
import { cut, hang, html, json, reset, serve, stall } from '../helpers/server.js';
import { failure } from '../helpers/study.js';
import { unlabelledStudy } from '../workflows/label/unlabelled-study.js';
import { answers, answerTo, remote, remoteStudy } from './remote-study.js';

const PRICE = 'price: { input: 10, output: 100, cache_write: 12.5 }';
const chat = (url, settings = '') =>
  `{ kind: chat, model: m-1, base_url: "${url}", ${PRICE}, ${settings} }`;
const completion = (usage?, content = '{"topic": {"answer": "billing", "confidence": 0.9}}') => ({
  choices: [{ message: { content }, finish_reason: 'stop' }],
  usage,
});
const CHEAP = { prompt_tokens: 100, completion_tokens: 10 };
const soon = { 'retry-after-ms': 1 };

/** A provider that bills every request that reaches its model, whatever it then sends back. */
async function billingProvider(random: () => number) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [faultRate, silentRate, fullRate] = [0, 1, 2].map(() => pick([0, 0.3, 0.9]));
  const upTo = (most) => (random() < fullRate ? most : Math.ceil(most * random()));
  const bill = { usd: 0 };
  const server = await serve(async (response, request) => {
    if (random() < faultRate / 4) return json({ error: 'slow down' }, 429, soon)(response, request);
    const { messages, max_completion_tokens = 40 } = request.body;
    // The worst tokenizer makes a token of each byte.
    const input = 200 + upTo(Buffer.byteLength(request.text));
    const [written, output] = [pick([0, input]), upTo(max_completion_tokens)];
    bill.usd += ((input - written) * 10 + written * 12.5 + output * 100) / 1e6;
    const counts = {
      input_tokens: input,
      input_tokens_details: { cache_write_tokens: written },
      output_tokens: output,
    };
    const usage = random() < silentRate ? pick([undefined, { input_tokens: input }]) : counts;
    await setTimeout(random() * 10);
    const faults = [
      ...[hang, stall, cut, reset, html(), json(completion(usage, ''))],
      json({ error: 'failed' }, pick([200, 500, 502, 503]), soon),
      json({ error: 'content_filter' }, 400),
    ];
    const reply = messages ? completion(usage) : { ...answerTo(request), usage };
    return (random() < faultRate ? pick(faults) : json(reply))(response, request);
  });
  return { url: server.url, bill, pick };
}

/** Runs a random study, and resumes it under the same cap and under a higher one. */
async function billedShares(seed: number) {
  const random = seededRandom(seed, 'cost cap');
  const { url, bill, pick } = await billingProvider(random);
  const calling = () =>
    `timeout: 300ms, concurrency: ${pick([1, 4, 64])}, retries: ${pick([0, 1])}, warmup: ${pick([0, 3])}, ` +
    pick(['', 'fields: { text: { keep: chunks, max_chars: 20 } }']);
  const asking = () =>
    `max_tokens: ${pick([20, 300])}, ${pick(['', 'confidence: votes, votes: 3,'])}`;
  const study = await remoteStudy(
    { one: chat(url, asking() + calling()), two: remote(url, `${PRICE}, ${calling()}`) },
    { rows: 100 },
  );
  const first = 0.02 + random() * 0.2;
  const shares: number[] = [];
  for (const maxCost of [first, first, 1.5 * first]) {
    const options = { out: study.out, maxCost, keepGoing: random() < 0.3 };
    expect((await failure(runSpec(study.spec, options))).exitCode).toBe(4);
    shares.push(bill.usd / maxCost);
  }
  return shares;
}

test("random replies, faults and concurrency never take the provider's bill over the cap", async () => {
  const seeds = Array.from({ length: Number(process.env.PREREG_CAP_SEEDS ?? 30) }, (_, at) => at);
  const shares: number[] = [];
  while (seeds.length > 0)
    shares.push(...(await Promise.all(seeds.splice(0, 30).map(billedShares))).flat());
  expect(Math.max(...shares)).toBeLessThanOrEqual(1);
  // The cap is not met by making no calls. Most attempts cost far less than they reserve.
  expect(Math.max(...shares)).toBeGreaterThan(0.5);
});

test('a cap of twice the bill finishes, with every call in flight at once', async () => {
  const waiting = [];
  const server = await serve(json(completion(CHEAP)), (response, request) => {
    waiting.push(() => json(completion(CHEAP))(response, request));
    if (waiting.length >= 8) for (const reply of waiting.splice(0)) reply();
  });
  // Each call costs $0.002, and can cost $0.02. After a warm-up, replies come only in eights.
  const study = await remoteStudy(
    { one: chat(server.url, 'concurrency: 8, max_tokens: 50, warmup: 1') },
    { rows: 80, top: 'max_cost: 0.324' },
  );
  const { summary } = await runSpec(study.spec, study);
  expect(summary.candidates.one.calls).toMatchObject({ retried: 0, spent_usd: 0.16 });
  expect(existsSync(join(study.out, 'charges.log'))).toBe(false);
});

test('a rate limit costs nothing, and the votes before it cost what they did', async () => {
  let requests = 0;
  const server = await serve((response, request) =>
    (++requests % 4 === 0 ? json({ error: 'slow down' }, 429, soon) : json(completion(CHEAP)))(
      response,
      request,
    ),
  );
  // An item takes at most three paid votes of $0.002, and each attempt reserves $0.25.
  const study = await remoteStudy(
    { one: chat(server.url, 'concurrency: 1, confidence: votes, votes: 2') },
    { top: 'max_cost: 0.45' },
  );
  const notify = vi.fn();
  await runSpec(study.spec, { out: study.out, notify });
  expect(notify).toHaveBeenCalledTimes(1);
});

test('a server that ignores max_tokens is found out by one call, not by 64', async () => {
  const server = await serve(json(completion({ prompt_tokens: 0.001, completion_tokens: 1000 })));
  const study = await remoteStudy(
    { one: chat(server.url, 'concurrency: 64, max_tokens: 100') },
    { rows: 100, top: 'max_cost: 0.55' },
  );
  expect((await failure(runSpec(study.spec, study))).message).toContain('cost cap');
  expect(server.requests).toHaveLength(5);
});

test('calls that were in flight at a kill still count', async () => {
  const server = await serve(hang);
  // A call can cost a little over $0.10.
  const study = await remoteStudy({ one: chat(server.url) }, { top: 'max_cost: 0.2' });
  const { child, done } = start(['run', study.spec, '--out', study.out], { cwd: study.folder });
  await vi.waitUntil(() => server.requests.length === 1, { timeout: 200_000 });
  child.kill('SIGKILL');
  await done;
  expect((await failure(runSpec(study.spec, study))).message).toMatch(/with up to \$0.1\d spent/);
  expect(server.requests).toHaveLength(1);
});

test('a cap is refused before any call where a remote candidate has no price', async () => {
  const server = await serve(answers);
  const study = await remoteStudy({ one: remote(server.url) });
  const error = await failure(runSpec(study.spec, { out: study.out, maxCost: 5 }));
  expect(error.exitCode).toBe(2);
  expect(error.message).toMatch(/"one" has no price[^]*price: \{ input: 0 \}/);
  expect(server.requests).toHaveLength(0);
});

test("the warm-up and the concurrent calls of a user's code are within the cap", async () => {
  const server = await serve(json({}));
  const files = {
    'paid.mjs': `export default async () => {
      await fetch('${server.url}');
      return { answers: { topic: { answer: 'billing' } }, cost_usd: 0.01 };
    };`,
  };
  const own = '{ kind: module, path: paid.mjs, concurrency: 16, warmup: 3 }';
  const study = await remoteStudy({ own }, { top: 'max_cost: 0.1', files });
  await failure(runSpec(study.spec, study));
  await failure(runSpec(study.spec, study));
  expect([server.requests.length, study.decisions().length]).toEqual([10, 7]);
});

test('label --by gives the estimate, holds the cap without token counts, and says so', async () => {
  const server = await serve(json(completion()));
  const study = unlabelledStudy();
  study.edit('spec.yaml', /\{"kind":"module".*?\}/, chat(server.url));
  const notes = [];
  const options = { by: 'teacher', maxCost: 0.5, notify: (note) => notes.push(note) };
  expect((await failure(labelSpec(study.spec, options))).exitCode).toBe(4);
  // 1,024 output tokens cost $0.1024, and the input about $0.015.
  expect(server.requests).toHaveLength(4);
  expect(notes.join('\n')).toMatch(
    /To do: 60 remote calls, about \$.*The cap is \$0.50.*\n4 attempts ended without token counts/,
  );
});
