import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { gatePrepareStep } from '../../../src/gate/adapters/ai-sdk.js';
import { folderWith } from '../../helpers/folder.js';
import { pointGate, readLines } from '../helpers.js';
import { loadExtension, piMessages, scriptedTask } from './scripted-task.js';

const LONG = 'long '.repeat(120);
const STUB = expect.stringMatching(/^\[Pruned to save context: \d+ characters\. /);
const AT_ONCE = { apply: 'batch', every: 1, keep: 0 };

beforeEach(() => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  vi.useFakeTimers({ toFake: ['Date'] });
});
afterEach(() => vi.useRealTimers());
const wait = (minutes) => vi.advanceTimersByTime(minutes * 60_000);

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const SIGNED = {
  type: 'reasoning',
  text: 'Hm.',
  providerOptions: { anthropic: { signature: 's' } },
};

/** A call and its output, as the AI SDK writes them. */
function turn(toolName = 'read', input = {}, output = { type: 'text', value: LONG }, first = []) {
  return [
    assistant([...first, { type: 'tool-call', toolCallId: 'c', toolName, input }]),
    { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c', output }] },
  ];
}
const turns = (count, ...settings) => Array.from({ length: count }, () => turn(...settings)).flat();
const stubsIn = ({ messages = [] }) => JSON.stringify(messages).split('[Pruned').length - 1;

test.each([
  [{}, 'claude-opus-4-6', 5],
  [{}, 'gpt-5.5', 60],
  [{ cacheMs: 1_200_000 }, 'claude-opus-4-6', 20],
])('pruning waits until the cache has expired: %j, %s', async (compaction, modelId, minutes) => {
  const step = gatePrepareStep({ compaction });
  const send = async (count) =>
    stubsIn(await step({ messages: [user('Go'), ...turns(count)], model: { modelId } }));
  expect(await send(10)).toBe(0);
  wait(minutes);
  expect(await send(11)).toBe(0);
  wait(minutes + 1);
  expect(await send(12)).toBe(7);
  for (let count = 13; count < 25; count++) expect(await send(count)).toBe(7);
});

test('an hourly cache is seen in the usage, and a change of model makes the cache cold', async () => {
  const step = gatePrepareStep({ compaction: {} });
  const steps = [{ usage: { raw: { cache_creation: { ephemeral_1h_input_tokens: 9 } } } }];
  await step({ messages: [user('Go'), ...turns(10)], model: 'claude-a', steps });
  wait(30);
  expect(await step({ messages: [user('Go'), ...turns(11)], model: 'claude-a' })).toEqual({});
  expect(stubsIn(await step({ messages: [user('Go'), ...turns(12)], model: 'claude-b' }))).toBe(7);
});

test('a cache that pi keeps warm is not cold, and pi may not write a stub', async () => {
  const messages = piMessages(scriptedTask(0));
  for (const action of ['warm', 'stop']) {
    const send = loadExtension({ compaction: {} });
    vi.setSystemTime(messages.at(-2).timestamp);
    await send('context', { messages: messages.slice(0, -2) });
    wait(4);
    await send('cache_warming_decision', { action });
    wait(4);
    const sent = await send('context', { messages });
    expect(sent === undefined).toBe(action === 'warm');
    const content = sent?.messages[2].content[0].text ?? LONG;
    expect((await send('tool_call', { input: { content } }))?.block).toBe(sent && true);
  }
});

test.each([
  ['skill', { name: 'deploy' }, true],
  ['bash', { command: 'cat docs/AGENTS.md' }, true],
  ['read', { path: 'C:\\repo\\.claude\\skills\\x\\steps.txt' }, true],
  ['jira', {}, true],
  ['mcp__wiki__get', {}, true],
  ['read', { path: '/repo/specs/api/a.txt' }, true],
  ['bash', { command: 'cat "db/main.sql"' }, true],
  ['read', { path: 'src/skills.ts' }, false],
  ['read', { path: 'myspecs/a.sqlite' }, false],
])('instructions and what `protect` names are kept: %s %j', async (tool, input, isKept) => {
  const protect = ['jira', 'mcp__wiki__*', 'specs/', '**/*.sql'];
  const step = gatePrepareStep({ compaction: { ...AT_ONCE, protect } });
  expect(stubsIn(await step({ messages: [user('Go'), ...turn(tool, input)] }))).toBe(+!isKept);
});

test('the text of a finished write is pruned, and a private file holds it until the end', async () => {
  const step = gatePrepareStep({ compaction: AT_ONCE });
  const write = (type) => turn('write', { path: 'a', content: LONG }, { type, value: 'Done.' });
  const { messages } = await step({
    messages: [user('Go'), ...write('text'), ...write('error-text')],
  });
  expect(messages[1].content[0].input).toEqual({ path: 'a', content: STUB });
  expect(messages.slice(3)).toEqual(write('error-text'));
  const [, file] = /the file (\S+)/.exec(messages[1].content[0].input.content);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([LONG, 0o600]);
  await step.close();
  expect(existsSync(file)).toBe(false);
});

test('reasoning is removed after an edit, also one that an earlier process may have made', async () => {
  const messages = [user('Go'), ...turns(12, 'read', {}, undefined, [SIGNED]), assistant([SIGNED])];
  const send = (compaction, model) => gatePrepareStep({ compaction })({ messages, model });
  const signedIn = (sent) => JSON.stringify(sent.messages).split('signature').length - 1;
  const resumed = await send({}, 'claude-fable-5-1');
  expect([stubsIn(resumed), signedIn(resumed)]).toEqual([7, 1]);
  expect(resumed.messages.at(-1).content).toEqual([{ type: 'text', text: '[Reasoning removed.]' }]);
  expect(await send({}, 'claude-opus-4-6')).toEqual({});
  expect(signedIn(await send(AT_ONCE, 'claude-opus-4-6'))).toBe(13);
});

test('a gate in shadow, or with no act tier, changes nothing', async () => {
  const messages = [user('Go'), ...turn('write', { content: LONG })];
  const says = (shortcut) => () => ({ answer: 'yes', shortcut });
  const notify = vi.fn();
  for (const [type, options] of Object.entries({ compaction: AT_ONCE, routing: { cheap: 'c' } })) {
    const send = (gate) => gatePrepareStep({ [type]: { ...options, gate, notify } })({ messages });
    expect(await send(pointGate(type, says(true)))).not.toEqual({});
    expect(await send(pointGate(type, says(false)))).toEqual({});
    expect(await send(pointGate(type, says(true), { shadow: 'too few rows' }))).toEqual({});
    expect(notify).toHaveBeenLastCalledWith(expect.stringContaining('too few rows'));
  }
});

test('a fault is reported once, and leaves the request as it was', async () => {
  const messages = piMessages(scriptedTask(0));
  const broken = pointGate('compaction', () => {
    throw new Error('it broke');
  });
  for (const [options, cause] of [
    [{ gate: broken }, 'it broke'],
    [{ gate: folderWith() }, 'the gate is off'],
    [{ gate: pointGate('routing', () => ({})) }, 'is for "routing"'],
    [{ apply: 'always' }, 'apply'],
    [{ protect: 'skill' }, 'protect'],
    [{ shadow: true }, 'need a `gate`'],
  ]) {
    const notify = vi.fn();
    const send = loadExtension({ compaction: { apply: 'batch', ...options, notify } });
    expect(await send('context', { messages })).toBeUndefined();
    expect(notify.mock.calls).toEqual([[expect.stringContaining(cause)]]);
  }
});

test('pruning keeps images, errors and short outputs, and tells conversations with the same ids apart', async () => {
  const decide = vi.fn(({ task }) => ({ answer: 'yes', tier: 'act', shortcut: task === 'prune' }));
  const step = gatePrepareStep({
    compaction: { gate: pointGate('compaction', decide), ...AT_ONCE },
  });
  const image = { type: 'image-data', data: 'AA==' };
  const outputs = [
    { type: 'content', value: [{ type: 'text', text: LONG }, image] },
    { type: 'error-json', value: { text: LONG } },
    { type: 'text', value: 'short' },
  ];
  const conversation = (request) => [
    user(request),
    assistant(outputs.map((_, at) => ({ type: 'tool-call', toolCallId: at, toolName: 'read' }))),
    {
      role: 'tool',
      content: outputs.map((output, at) => ({ type: 'tool-result', toolCallId: at, output })),
    },
  ];
  const given = conversation('prune');
  const { messages } = await step({ messages: given });
  expect(messages[2].content.map(({ output }) => output)).toEqual([
    { type: 'content', value: [{ type: 'text', text: STUB }, image] },
    { type: 'error-text', value: STUB },
    outputs[2],
  ]);
  expect(given).toEqual(conversation('prune'));
  // A framework may pass the pruned messages back. They are not decided again.
  expect(await step({ messages })).toEqual({ messages });
  expect(decide).toHaveBeenCalledTimes(3);
  expect(await step({ messages: conversation('keep') })).toEqual({});
});

const [EASY, HARD] = [
  'Fix the typo in the checkout page.',
  'A hard deadlock in the checkout page.',
];
const PICTURE = [
  { type: 'text', text: EASY },
  { type: 'image', image: 'AA==' },
];

test.each([
  ['assent keeps the own model', [HARD, 'Yes, go ahead.'], 'own'],
  ['assent keeps the cheap model', [EASY, 'OK, do it!'], 'cheap'],
  ['a few words never lower the model', [HARD, 'Ja, mach das.'], 'own'],
  ['a few words may raise it', [EASY, 'Now the hard part.'], 'own'],
  ['an answer to a question keeps it', [HARD, EASY], 'own', 'Which page?'],
  ['a short conversation switches', [HARD, EASY], 'cheap'],
  ['a long and warm one does not', [HARD, EASY], 'own', LONG.repeat(20)],
  ['a long and cold one does', [HARD, EASY], 'cheap', LONG.repeat(20), 6],
  ['a long one stays cheap', [EASY, EASY], 'cheap', LONG.repeat(20)],
  ['a hard task always leaves the cheap model', [EASY, HARD], 'own', LONG.repeat(20)],
  ['an image is not routed', [EASY, PICTURE], 'own'],
])('routing: %s', async (_, [first, second], expected, reply = 'Done.', minutes = 0) => {
  const gate = pointGate('routing', (state) => ({ answer: 'yes', shortcut: !/hard/.test(state) }));
  const log = join(folderWith(), 'log.jsonl');
  const step = gatePrepareStep({ routing: { gate, cheap: 'claude-cheap', log } });
  await step({ messages: [user(first)] });
  wait(minutes);
  const { model = 'own' } = await step({ messages: [user(first), assistant(reply), user(second)] });
  expect(model).toContain(expected);
  // The log shows a shortcut as taken only if it was.
  const [, decision] = readLines(log);
  if (decision) expect(decision.shortcut && !decision.shadow).toBe(expected === 'cheap');
});
