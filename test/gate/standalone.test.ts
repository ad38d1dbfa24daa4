import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { loadGate } from '../../src/index.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import { GATE, gatedRun } from '../workflows/export/gated-run.js';
import { FIXTURE_GATE, node, parseLines, PREREG, readLines } from './helpers.js';

const [SAFE, RISKY] = ['card '.repeat(6).trim(), 'loan '.repeat(6).trim()];
const untimed = (decision) => ({ ...decision, latency_ms: 0 });
const event = (command) =>
  JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } });

/** Checks that gate.mjs, in a folder with no package above it, decides as the library does. */
async function expectSameDecisions({ out, testRows }) {
  const rows = testRows().map(({ id, text }) => ({ id, state: text }));
  const { code, stdout, stderr } = node([join(out, 'gate.mjs')], jsonl(rows));
  expect([code, stderr]).toEqual([0, '']);
  const gate = loadGate(out);
  const expected = [];
  for (const { id, state } of rows) expected.push({ id, ...(await gate.decide(state)) });
  await gate.close();
  expect(expected.every(({ answer }) => answer !== null)).toBe(true);
  expect(parseLines(stdout).map(untimed)).toEqual(expected.map(untimed));
}

test.each([{ kind: 'lexical' }, { kind: 'shell', safe: 'card' }])(
  'a standalone $kind gate decides and answers hooks with nothing installed',
  async (candidate) => {
    const run = await gatedRun(candidate, {
      point: { type: 'approval', shortcut: 'card' },
      gate: { max_harm: 0.2 },
    });
    const { standalone } = await run.exported({ candidate: 'it', standalone: true });
    const script = join(run.out, 'gate.mjs');
    expect(standalone).toEqual({ script, packages: [] });
    expect(readFileSync(join(run.out, 'LICENSES.txt'), 'utf8')).not.toMatch(/^zod /m);
    await expectSameDecisions(run);

    const hook = (input, ...flags) => node([script, 'hook', 'claude-code', ...flags], input);
    expect(hook(event(SAFE))).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(hook(event(RISKY)).stdout).toContain('"permissionDecision":"ask"');
    if (candidate.kind === 'shell') return;

    // The printed command works as a harness runs it.
    const log = join(folderWith(), "it's a log.jsonl");
    const { hooks } = JSON.parse(hook('', '--settings', '--shadow', '--log', log).stdout);
    const [{ command, args }] = hooks.PreToolUse[0].hooks;
    const shell = spawn(command, args);
    shell.stdin.end(event(RISKY));
    expect([await shell.stdout.toArray(), await once(shell, 'close')]).toEqual([[], [0, null]]);
    expect(readLines(log)).toMatchObject([{ state: RISKY, shadow: true, action: 'ask' }]);

    // No fault may exit with 2, which would block the command.
    const asks = { code: 0, stdout: expect.stringContaining('"ask"') };
    expect(hook('{"torn')).toMatchObject(asks);
    expect(hook(event(RISKY), '--misspelt')).toMatchObject({ code: 1, stdout: '' });
    expect(hook(event(RISKY), '--log', run.out).stdout).toContain('"ask"');
    appendFileSync(script, '\n');
    const changed = { stdout: '', stderr: expect.stringContaining('gate.mjs has changed') };
    expect(hook(event(RISKY))).toMatchObject({ ...changed, ...asks });
    expect(node([script], jsonl([{ state: SAFE }]))).toMatchObject({ code: 3, ...changed });
  },
);

test('a standalone cascade with an encoder needs only ONNX Runtime', async () => {
  const model = join(folderWith(), 'model');
  cpSync(join(ROOT, 'test/candidates/onnx/fixtures/tiny'), model, { recursive: true });
  const run = await gatedRun(undefined, {
    candidates: { it: { kind: 'lexical' }, second: { kind: 'encoder', model, c: 1 } },
    gate: { ...GATE, fallback: 'second' },
  });
  const { standalone } = await run.exported({ candidate: 'it', cascade: true, standalone: true });
  expect(standalone.packages).toEqual(['onnxruntime-node']);
  const { dependencies } = JSON.parse(readFileSync(join(run.out, 'package.json'), 'utf8'));
  expect(Object.keys(dependencies)).toEqual(['onnxruntime-node']);
  expect(node([join(run.out, 'gate.mjs')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ONNX Runtime cannot be loaded'),
  });
  mkdirSync(join(run.out, 'node_modules'));
  symlinkSync(
    join(ROOT, 'node_modules/onnxruntime-node'),
    join(run.out, 'node_modules/onnxruntime-node'),
  );
  await expectSameDecisions(run);
});

test('decide answers each line as it arrives, escalates invalid ones, and masks its log', async () => {
  const log = join(folderWith(), 'log.jsonl');
  const child = spawn(process.execPath, [PREREG, 'decide', FIXTURE_GATE, '--log', log]);
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (line) => {
    child.stdin.write(`${line}\r\n\n`);
    return JSON.parse((await replies.next()).value);
  };
  const state = 'charged twice on my invoice, password=hunter2hunter2';
  expect(await ask(`\uFEFF${JSON.stringify({ id: 7, state })}`)).toMatchObject({
    id: 7,
    answer: 'billing',
    tier: 'act',
  });
  expect(await ask('{"id":"b","state":["my invoice"]}')).toMatchObject({
    id: 'b',
    answer: 'billing',
  });
  expect(await ask('not json')).toMatchObject({ id: null, answer: null, tier: 'escalate' });
  for (const rest of ['"text":"a"', '"state":{"a":1}', '"state":"a","size":-1'])
    expect(await ask(`{"id":"c",${rest}}`)).toMatchObject({
      id: 'c',
      tier: 'escalate',
      reason: expect.stringMatching(/^invalid input: /),
    });
  child.stdin.end();
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect([code, stderr.join('')]).toEqual([2, expect.stringMatching(/line 5: .* 3 more/)]);
  expect(statSync(log).mode & 0o777).toBe(0o600);
  expect(readLines(log)).toMatchObject([
    { id: '7', state: 'charged twice on my invoice, password=[masked]' },
    { id: 'b' },
  ]);
});

test('prereg hook never exits with 2, whatever is wrong', () => {
  const folder = folderWith();
  writeFileSync(join(folder, 'gate.json'), '{');
  const hook = (...args) => node([PREREG, 'hook', ...args], event(RISKY));
  expect(hook('codex', folder)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/"deny".*damaged/),
  });
  expect(hook('codex', '--json')).toMatchObject({ code: 1, stdout: '' });
  expect(hook('codex', FIXTURE_GATE, '--settings')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no point'),
  });
});
