import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayLogs } from '../../../src/index.js';
import { pointGate } from '../../gate/helpers.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { dataFile, testWith } from '../../helpers/resources.js';

/**
 * A session of Claude Code with 12 requests. The first has 10,000 tokens, and each later one adds a
 * call of 20 tokens and an output of 4,000 characters in 1,000 tokens. A stub has 160 characters, so
 * pruning one output removes 960 tokens. The batch before request 10 holds 7 outputs: 6,720 tokens.
 * The model costs 5 for input, 6.25 or 10 for a write, 0.5 for a read and 25 for output.
 */
function session({ id = 's', pause = 0, hourly = false, model = 'claude-opus-4-6', last = 'ls' }) {
  const record = (type, seconds, message) => ({
    ...{ type, sessionId: id, timestamp: new Date(Date.UTC(2026, 5, 1, 0, 0, seconds)) },
    message: { role: type, ...message },
  });
  const requests = Array.from({ length: 12 }, (_, at) => {
    const seconds = at + (at >= 10 ? pause : 0);
    const isCold = at === 0 || (at === 10 && pause > (hourly ? 3600 : 300));
    const [prompt, call] = [10_000 + 1020 * at, `toolu_${id}_${at}x`];
    const written = isCold ? prompt : 1020;
    const usage = {
      ...{ input_tokens: 0, output_tokens: 20, cache_read_input_tokens: prompt - written },
      cache_creation_input_tokens: written,
      cache_creation: { ephemeral_1h_input_tokens: hourly ? written : 0 },
    };
    const input = { command: at === 11 ? last : 'ls' };
    const content = `privateName${at}`.padEnd(4000);
    return [
      record('assistant', seconds, {
        ...{ id: `msg_${id}_${at}x`, model, usage },
        content: [{ type: 'tool_use', id: call, name: 'Bash', input }],
      }),
      record('user', seconds, { content: [{ type: 'tool_result', tool_use_id: call, content }] }),
    ];
  });
  return jsonl([record('user', 0, { content: 'Go' }), ...requests.flat()]);
}

const replay = (settings, options = {}) =>
  replayLogs([folderWith({ 'a.jsonl': session(settings) })], options);
/** In millionths of a dollar. */
const savedBy = ({ usd, policies }, name, figure = 'saving') =>
  Number((usd.total * policies[name][figure].estimate * 1e6).toFixed(3));

test('with no pruning the bill is the logged one, and a resumed file is not paid twice', async () => {
  const whole = session({});
  const start = whole.split('\n').slice(0, 9).join('\n');
  const result = await replayLogs([folderWith({ 'a.jsonl': start, 'b.jsonl': whole })]);
  expect(result).toMatchObject({
    ...{ sessions: 1, requests: 12, recommended: null, peak_context: 21_220 },
    tokens: { input: 0, cache_write: 21_220, cache_read: 166_100, output: 240 },
  });
  expect(result.usd.total * 1e6).toBeCloseTo(21_220 * 6.25 + 166_100 * 0.5 + 240 * 25, 6);
  expect(result.policies['mask-cold']).toMatchObject({
    saving: { estimate: 0, lower: null, n: 1, reason: 'One session gives no interval.' },
    sessions_dearer: { estimate: 0 },
  });
});

test('a cold cache makes an edit free, and an hourly cache is warm for longer', async () => {
  expect(savedBy(await replay({ pause: 600 }), 'mask-cold')).toBe(6720 * (6.25 + 0.5));
  expect(savedBy(await replay({ pause: 600, hourly: true }), 'mask-cold')).toBe(0);
  expect(savedBy(await replay({ pause: 4000, hourly: true }), 'mask-cold')).toBe(6720 * (10 + 0.5));
});

test('an edit of a warm cache is paid for, by what each cache case keeps', async () => {
  const result = await replay({});
  // Request 10 had read 19,180 tokens and written 1,020. Now it has 13,480, and reads only `kept`.
  const saved = (kept) =>
    19_180 * 0.5 + 1020 * 6.25 - (kept * 0.5 + (13_480 - kept) * 6.25) + 6720 * 0.5;
  // The system prompt is the first prompt without "Go". The first call has 16 characters.
  expect(savedBy(result, 'mask-batch')).toBe(saved(9999));
  expect(savedBy(result, 'mask-batch', 'saving_any_prefix')).toBe(saved(10_004));
  expect(result.policies['mask-batch'].sessions_dearer.estimate).toBe(1);
});

test.each([
  ['has no usage', (message) => delete message.usage, 0],
  // Its whole prompt of 20,200 tokens is written, at this model's price of 3.75.
  [
    'goes to another model',
    (message) => {
      message.model = 'claude-sonnet-4-5';
      message.usage.cache_read_input_tokens = 0;
      message.usage.cache_creation_input_tokens = 20_200;
    },
    6720 * 3.75,
  ],
])('an edit at a request that %s still loses the cache of the next', async (_, change, saved) => {
  const records = session({}).trim().split('\n').map(JSON.parse);
  change(records[21].message);
  Object.assign(records[23].message.usage, {
    cache_read_input_tokens: 19_180,
    cache_creation_input_tokens: 2040,
  });
  const result = await replayLogs([folderWith({ 'a.jsonl': jsonl(records) })]);
  // Request 11 had read the prompt of request 9. Now it has 14,500 tokens, and reads only 9,999.
  const last = 19_180 * 0.5 + 2040 * 6.25 - (9999 * 0.5 + (14_500 - 9999) * 6.25);
  expect(savedBy(result, 'mask-batch')).toBe(saved + last);
});

test('a call that uses what only a pruned output held costs a request and that output', async () => {
  const result = await replay({ pause: 600, last: 'cat privateName2 privateName9' });
  const refetch = (21_220 - 6720) * 0.5 + (1000 + 100) * 6.25 + 100 * 25;
  expect(savedBy(result, 'mask-cold')).toBe(6720 * (6.25 + 0.5) - refetch);
  expect(result.policies['mask-cold'].refetches.estimate).toBe(1);
});

test('a gate and a module are replayed like the rules', async () => {
  const gate = pointGate('compaction', ({ output }) => ({
    answer: 'yes',
    shortcut: /Name[34]/.test(output),
  }));
  const folder = folderWith({
    'trim.mjs': `export default (events) => Object.fromEntries(
      events.flatMap(({ type, id, text }) => (type === 'output' ? [[id, text.slice(0, 2000)]] : [])));`,
  });
  const policies = [join(folder, 'trim.mjs')];
  const result = await replay({ pause: 600, last: 'cat privateName2' }, { gate, policies });
  expect(savedBy(result, 'gate')).toBe(2 * 960 * (6.25 + 0.5));
  // Trimming on arrival loses no cache, and keeps the name. Request n has n outputs, each 500 less.
  const [written, read] = [9 + 10 + 1, 36 + 10];
  expect(savedBy(result, 'trim')).toBe(500 * (written * 6.25 + read * 0.5));
});

test.each([
  [() => new Set(), 'must return a list of ids'],
  [() => ['other'], 'returned "other", which is no output\'s id'],
  [() => JSON.parse('{'), 'the policy "mine" failed: '],
])('a faulty policy is named: %#', async (mine, message) => {
  await expect(replay({}, { policies: { mine } })).rejects.toThrow(message);
});

test('a model with no price is left out and counted, until the user gives one', async () => {
  const unpriced = await replay({ model: 'ours' });
  expect(unpriced).toMatchObject({ without_price: { ours: 12 }, tokens: { output: 240 } });
  expect(unpriced.policies['mask-cold'].saving).toMatchObject({ estimate: null, n: 0 });
  const prices = join(
    folderWith({ 'p.yaml': 'ours: { input: 1, output: 10, cached_input: 0.2, cache_write: 2 }' }),
    'p.yaml',
  );
  const priced = await replay({ model: 'ours' }, { prices });
  expect(priced.usd.total * 1e6).toBeCloseTo(21_220 * 2 + 166_100 * 0.2 + 2400, 6);
  const partial = { ours: { input: 1, output: 10 } };
  await expect(replay({ model: 'ours' }, { prices: partial })).rejects.toThrow(
    'needs `cache_write`',
  );
  await expect(replay({}, { prices: { ours: { inptu: 1, output: 1 } } })).rejects.toThrow('inptu');
});

test('the command recommends only what is shown, and its page holds no text of the logs', async () => {
  const logs = (pause) =>
    Object.fromEntries([...'abcdefghijkl'].map((id) => [`${id}.jsonl`, session({ id, pause })]));
  const folder = folderWith({
    ...logs(600),
    'model.jsonl': session({ id: 'm', model: '<img src=x>' }),
    'bare.jsonl': session({ id: 'n' }).replaceAll('"usage"', '"other"'),
  });
  const { code, stdout, stderr } = await prereg(folder, 'replay', '.');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^12 of 14 sessions cost /);
  expect(stdout).toMatch(/Use mask-cold\. [^]* cannot see whether/);
  expect(stderr).toMatch(/1 log has no usage: .*bare\.jsonl/);
  const page = readFileSync(join(folder, 'replay.html'), 'utf8');
  expect(page).toContain('&lt;img src=x&gt;');
  expect(page).not.toMatch(/<img|privateName|bare\.jsonl/);
  expect(page.match(/Cost so far, at each request/g)).toHaveLength(3);
  expect((await replayLogs([folderWith(logs(0))])).recommended).toBeNull();
});

testWith(['data'], 'a real log gives the tokens that its records state', async () => {
  const file = dataFile('traces/pi/pi-mono-large-session.jsonl');
  const usages = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).message?.usage ?? []);
  const sum = (of) => usages.reduce((total, usage) => total + of(usage), 0);
  const { tokens, usd, policies } = await replayLogs([file], { policies: { nothing: () => [] } });
  expect(tokens.cache_read).toBe(sum(({ cacheRead }) => cacheRead));
  expect(tokens.cache_write).toBe(sum(({ cacheWrite }) => cacheWrite));
  // pi prices each request by a list of its own.
  for (const total of [usd.total, policies.nothing.usd])
    expect(total).toBeCloseTo(
      sum(({ cost }) => cost.total),
      6,
    );
});
