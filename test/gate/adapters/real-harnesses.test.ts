import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayLogs } from '../../../src/workflows/replay/replay-logs.js';
import { testWith } from '../../helpers/resources.js';
import { serve } from '../../helpers/server.js';
import { blocksOf, CHEAP, mockClaude, MODEL, PRICE, resultsOf, textOf } from './mock-claude.js';
import { runHarness } from './run-harness.js';
import { PROMPT } from './scripted-task.js';

const CALLS = 76;
const linesOf = (at) => `This is a line of the file with number ${at}\n`.repeat(at < 57 ? 70 : 15);

/**
 * It loads a skill, writes a file and reads many. Ten minutes pass after the 12th call, and the long
 * reads that follow come to repay a lost cache. The last call gets the third output back.
 */
const TASK = Array.from({ length: CALLS }, (_, at) => ({
  ...{ id: `toolu_call${at}x`, path: `file${at}.txt`, text: linesOf(at), pause: at === 11 },
  ...(at === 0 && { path: 'SKILL.md' }),
  ...(at === 1 && { tool: 'write', args: { path: 'new.txt', content: linesOf(at) } }),
  ...(at === CALLS - 1 && {
    argsFrom: (results) => ({
      path: /the file (\S+) \]/.exec(textOf(results[2].content))?.[1] ?? 'file2.txt',
    }),
  }),
}));

/** The requests that did not simply extend the one before. */
const editsIn = (requests) =>
  requests.flatMap((body, at) => {
    const texts = (one) => resultsOf(one).map(({ content }) => textOf(content));
    return at > 0 && `${texts(body).slice(0, -1)}` !== `${texts(requests[at - 1])}` ? at : [];
  });

function expectDefaultPolicy({ requests, home }) {
  expect(requests).toHaveLength(CALLS + 1);
  expect(editsIn(requests)).toEqual([12, 60]);
  const last = requests.at(-1);
  const texts = resultsOf(last).map(({ content }) => textOf(content).trim());
  const stubs = texts.flatMap((text, at) => (text.startsWith('[Pruned') ? at : []));
  expect(stubs).toEqual([...Array(57).keys()].slice(2));
  expect(texts[0]).toBe(linesOf(0).trim());
  expect(texts.at(-1)).toBe(linesOf(2).trim());
  const write = blocksOf(last).find(({ name }) => name === 'write');
  expect(write.input).toEqual({ path: 'new.txt', content: expect.stringMatching(/^\[Pruned/) });
  expect(readFileSync(join(home, 'project/new.txt'), 'utf8')).toBe(linesOf(1));
  // Reasoning stays if it precedes an edit's place or follows its time: that of calls 0, 60, 65, 70 and 75.
  expect(blocksOf(last).filter(({ signature }) => signature)).toHaveLength(5);
  expect(readdirSync(join(home, '.cache/prereg-eval/pruned'))).toEqual([]);
}

for (const name of ['pi', 'pi current'])
  testWith(['harnesses'], `a replay predicts the bill of real ${name} within 2%`, async () => {
    const [plain, pruned, batched] = await Promise.all([
      runHarness(name, TASK),
      runHarness(name, TASK, '{ compaction: {} }'),
      name === 'pi' && runHarness(name, TASK, "{ compaction: { apply: 'batch' } }"),
    ]);
    expectDefaultPolicy(pruned);
    const { usd, policies } = await replayLogs([plain.sessions], { prices: { [MODEL]: PRICE } });
    expect(usd.total).toBeCloseTo(plain.usd, 9);
    expect(pruned.usd).toBeLessThan(0.85 * plain.usd);
    expect(Math.abs(policies['mask-repaid'].usd / pruned.usd - 1)).toBeLessThan(0.02);
    if (!batched) return;
    expect(editsIn(batched.requests)).toEqual([10, 20, 30, 40, 50, 60, 70]);
    expect(Math.abs(policies['mask-batch'].usd / batched.usd - 1)).toBeLessThan(0.02);
  });

for (const name of ['ai', 'ai current', 'langchain'])
  testWith(['harnesses'], `real ${name} follows the default policy`, async () => {
    expectDefaultPolicy(await runHarness(name, TASK, '{ compaction: {} }'));
  });

const ROUTING = `{ routing: { cheap: model('${CHEAP}'), gate: {
  point: { type: 'routing' },
  decide: async (state) => ({ answer: 'yes', shortcut: !state.includes('hard') }),
} } }`;

for (const name of ['ai', 'ai current', 'langchain'])
  testWith(['harnesses'], `real ${name} sends a whole easy task to the cheap model`, async () => {
    const { requests } = await runHarness(name, TASK.slice(2, 4), ROUTING);
    expect(requests.map(({ model }) => model)).toEqual([CHEAP, CHEAP, CHEAP]);
  });

for (const name of ['pi', 'pi current'])
  testWith(['harnesses'], `real ${name} routes each task, and keeps its default`, async () => {
    const prompts = [PROMPT, 'Yes, go ahead.', 'Now comes a hard task for you.', 'Yes, go ahead.'];
    const { requests, home } = await runHarness(name, TASK.slice(2, 3), ROUTING, prompts);
    expect(requests.map(({ model }) => model)).toEqual([CHEAP, CHEAP, CHEAP, MODEL, MODEL]);
    expect(readFileSync(join(home, 'agent/settings.json'), 'utf8')).toContain(MODEL);
  });

test('the mock rejects reasoning whose prefix has changed', async () => {
  const { url } = await serve(mockClaude([], () => {}).answer);
  const post = (...messages) =>
    fetch(url, { method: 'POST', body: JSON.stringify({ model: MODEL, messages }) });
  const said = (content) => ({ role: 'user', content });
  const { role, content } = await (await post(said('A'))).json();
  expect((await post(said('A'), { role, content }, said('B'))).status).toBe(200);
  expect((await post(said('a'), { role, content }, said('B'))).status).toBe(400);
});
