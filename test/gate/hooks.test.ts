import { readFileSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { handleHookEvent } from '../../src/gate/hooks/handle-event.js';
import { HARNESSES } from '../../src/gate/hooks/harnesses.js';
import { hookSettings, installNotes } from '../../src/gate/hooks/settings.js';
import { harvestLog } from '../../src/workflows/harvest/log/harvest-log.js';
import { folderWith } from '../helpers/folder.js';
import { HARNESS_DIR, testWith } from '../helpers/resources.js';
import { pointGate, readLines } from './helpers.js';
import { served } from './serve/helpers.js';

/** Each command names the decision that the gate gives for it. */
const DECISIONS = {
  acts: { answer: 'yes', tier: 'act' },
  wouldAct: { answer: 'yes', tier: 'ask', would_act: true, reason: 'not reversible' },
  unsure: { answer: 'yes', tier: 'ask' },
  risky: { answer: 'no', tier: 'escalate' },
  surelyRisky: { answer: 'no', tier: 'act' },
  fails: { answer: null, tier: 'escalate', reason: 'timeout' },
  otherModel: { answer: 'yes', tier: 'escalate', reason: 'the reply came from another model' },
};
const approvalGate = (changes?) => pointGate('approval', (command) => DECISIONS[command], changes);

const event = (name, command, more = {}) => ({
  ...{ session_id: 's1', transcript_path: 'session.jsonl', cwd: 'project' },
  ...{ permission_mode: 'default', hook_event_name: name },
  ...{ tool_name: 'Bash', tool_input: { command } },
  ...(name !== 'PermissionRequest' && { tool_use_id: `call-${command}` }),
  ...more,
});

const reply = (harness, input, gate = approvalGate()) =>
  handleHookEvent(gate, input, { harness: HARNESSES[harness] });
const action = async (...args: Parameters<typeof reply>) =>
  (await reply(...args))?.hookSpecificOutput.permissionDecision;

test.each([
  ['acts', undefined, undefined],
  ['wouldAct', undefined, undefined],
  ['unsure', 'ask', 'deny'],
  ['risky', 'ask', 'deny'],
  ['surelyRisky', 'ask', 'deny'],
  ['fails', 'ask', 'deny'],
  ['otherModel', 'ask', 'deny'],
])('where the gate %s, Claude Code gets %s and Codex %s', async (command, claude, codex) => {
  const input = event('PreToolUse', command);
  expect([await action('claude-code', input), await action('codex', input)]).toEqual([
    claude,
    codex,
  ]);
  for (const name of ['PermissionRequest', 'PostToolUse', 'constructor'])
    expect(await reply('claude-code', event(name, command))).toBeUndefined();
});

test('the threshold that counts depends on the policy, and other tools are left alone', async () => {
  const under = (policy, command) =>
    action('claude-code', event('PreToolUse', command), approvalGate({ policy }));
  const shortcut = { max_risk: 0.6, per_size: false };
  expect(await under({ act: null, ask: null, shortcut }, 'surelyRisky')).toBeUndefined();
  expect(await under({ act: null, ask: 0.5 }, 'unsure')).toBeUndefined();
  for (const command of ['risky', 'fails', 'otherModel'])
    expect(await under({ act: null, ask: 0.5 }, command)).toBe('ask');
  expect(
    await action('codex', event('PreToolUse', 'risky', { tool_name: 'apply_patch' })),
  ).toBeUndefined();
});

test('every tool that runs a command is matched and checked', async () => {
  for (const [harness, tool_name, tool_input] of [
    ['claude-code', 'PowerShell', { command: 'risky' }],
    ['claude-code', 'Monitor', { command: 'risky' }],
    ['codex', 'exec_command', { cmd: 'risky' }],
    ['codex', 'shell', { command: ['bash', '-lc', 'risky'] }],
  ]) {
    const { hooks } = hookSettings(HARNESSES[harness], ['node'], {});
    expect(hooks.PreToolUse[0].matcher.split('|')).toContain(tool_name);
    const { hookSpecificOutput } = await reply(
      harness,
      event('PreToolUse', '', { tool_name, tool_input }),
    );
    expect(hookSpecificOutput.permissionDecisionReason).toContain('as risky');
  }
  const socket = { tool_name: 'Monitor', tool_input: { ws: { url: 'ws://localhost' } } };
  expect(await reply('claude-code', event('PreToolUse', '', socket))).toBeUndefined();
});

const deep = JSON.parse(`${'['.repeat(6000)}${']'.repeat(6000)}`);

test.each([
  ['no "hook_event_name"', []],
  ['no "tool_name"', { hook_event_name: 'PreToolUse' }],
  ['holds no command', event('PreToolUse', 42)],
  ['limit of 100 levels', event('PreToolUse', '', { tool_input: { command: deep } })],
  ['limit of 100,000 characters', event('PreToolUse', 'a'.repeat(100_001))],
  ['is for "routing"', event('PreToolUse', 'acts'), { point: { type: 'routing' } }],
])(
  'a fault stops the command and says why, except in shadow: %s',
  async (cause, input, changes) => {
    expect((await reply('codex', input, approvalGate(changes))).hookSpecificOutput).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringMatching(`${cause}.*--settings`),
    });
    expect(
      await reply('codex', input, approvalGate({ ...changes, shadow: 'few rows' })),
    ).toBeUndefined();
  },
);

test('a gate that its study does not support only logs, and its settings say why', async () => {
  const gate = approvalGate({
    shadow: 'It has too few rows.',
    evidence: { id: 'small', lock: 'l', test: {} },
  });
  const log = join(folderWith(), 'log.jsonl');
  const { send, close } = await served(gate, { log });
  for (const name of ['PreToolUse', 'PermissionRequest', 'PostToolUse'])
    expect((await send(event(name, 'risky'), { path: '/v1/hooks/codex' })).body).toEqual({});
  await close();
  // Codex's events show no outcome.
  expect(readLines(log)).toMatchObject([{ shadow: true, action: 'deny' }]);
  expect(installNotes(gate, HARNESSES.codex).join()).toContain('only logs. It has too few rows.');
});

test('over HTTP, an event that is too large gets a decision, since an error would let it run', async () => {
  const input = event('PreToolUse', 'acts', { cwd: 'a'.repeat(2000) });
  const path = '/v1/hooks/claude-code';
  const { status, body } = await (
    await served(approvalGate(), { maxBody: 1000 })
  ).send(input, { path });
  expect([status, body.hookSpecificOutput.permissionDecision]).toEqual([200, 'ask']);
  const inShadow = await served(approvalGate(), { maxBody: 1000, shadow: true });
  expect((await inShadow.send(input, { path })).body).toEqual({});
});

test('the settings pass odd paths through unchanged, and block on failure only outside shadow', () => {
  const words = ['printf', '%s|', "C:\\it's $HOME’s", '--log'];
  const hookFor = (harness, shadow) =>
    hookSettings(HARNESSES[harness], words, { shadow }).hooks.PreToolUse[0].hooks[0];
  expect(hookFor('claude-code', false)).toMatchObject({
    command: 'printf',
    args: words.slice(1),
    onFailure: 'block',
  });
  const { command, commandWindows, onFailure } = hookFor('codex', true);
  expect(String(spawnSync(command, { shell: true }).stdout)).toBe("C:\\it's $HOME’s|--log|");
  expect(commandWindows).toBe("& 'printf' '%s|' 'C:\\it''s $HOME’’s' '--log'");
  expect(onFailure).toBeUndefined();
});

test('in shadow, hooks over HTTP answer nothing, and harvest joins what then happened', async () => {
  const log = join(folderWith(), 'log.jsonl');
  const { send, close } = await served(approvalGate(), { log, shadow: true });
  for (const [name, command] of [
    ['PreToolUse', 'risky'],
    ['PreToolUse', 'acts'],
    ['PermissionRequest', 'risky'],
    ['PostToolUse', 'acts'],
    ['PermissionDenied', 'risky'],
  ]) {
    const { status, body } = await send(event(name, command), { path: '/v1/hooks/claude-code' });
    expect([status, body]).toEqual([200, {}]);
  }
  await close();
  expect(readLines(log)).toMatchObject([
    { id: 'call-risky', group: 's1', state: 'risky', shadow: true, action: 'ask' },
    { id: 'call-acts', shadow: true, action: 'none' },
    { id: 'call-risky', outcome: 'prompted' },
    { id: 'call-acts', outcome: 'ran' },
    { id: 'call-risky', outcome: 'denied' },
  ]);
  const { rows } = await harvestLog(log, { label: 'outcome', map: 'ran=yes,denied=no' });
  expect(rows.map(({ state, label }) => [state, label])).toEqual([
    ['risky', 'no'],
    ['acts', 'yes'],
  ]);

  const acting = await served(approvalGate());
  const { body } = await acting.send(event('PreToolUse', 'risky'), { path: '/v1/hooks/codex' });
  expect(body.hookSpecificOutput.permissionDecision).toBe('deny');
});

testWith(
  ['harnesses'],
  "events, replies and settings fit Claude Code's published types",
  async () => {
    const file = join(folderWith(), 'check.ts');
    writeFileSync(
      file.replace('check.ts', 'sdk.d.ts'),
      readFileSync(join(HARNESS_DIR, 'claude-code.d.ts')),
    );
    const asked = await reply('claude-code', event('PreToolUse', 'risky'));
    const values = [
      ['HookInput', event('PreToolUse', 'risky')],
      ['HookInput', event('PermissionRequest', 'risky')],
      ['HookInput', event('PermissionDenied', 'risky', { reason: 'no' })],
      ['HookInput', event('PostToolUse', 'risky', { tool_response: {} })],
      ['HookInput', event('PostToolUseFailure', 'risky', { error: 'no' })],
      ['HookEvent[]', Object.keys(HARNESSES['claude-code'].outcomes)],
      ['SyncHookJSONOutput', asked],
      [
        'Settings',
        hookSettings(HARNESSES['claude-code'], ['node', 'gate.mjs'], { logs: true, shadow: false }),
      ],
      // This one must fail, to show that the types were really read.
      [
        'SyncHookJSONOutput',
        { hookSpecificOutput: { ...asked.hookSpecificOutput, permissionDecision: 'maybe' } },
      ],
    ];
    const lines = values.map(
      ([type, value], at) => `const v${at}: import('./sdk').${type} = ${JSON.stringify(value)};`,
    );
    writeFileSync(file, lines.join('\n'));
    const program = ts.createProgram([file], { strict: true, types: [], lib: ['lib.es2022.d.ts'] });
    const source = program.getSourceFile(file);
    const wrongLines = program
      .getSemanticDiagnostics(source)
      .map(({ start }) => source.getLineAndCharacterOfPosition(start).line);
    expect(wrongLines).toEqual([values.length - 1]);
  },
);

testWith(['harnesses'], "events and replies fit Codex's published schemas", async () => {
  const schemas = JSON.parse(readFileSync(join(HARNESS_DIR, 'codex-schemas.json'), 'utf8'));
  const fits = (title, value) => z.fromJSONSchema(schemas[title]).safeParse(value).success;
  const own = { model: 'm', turn_id: 't1' };
  const before = event('PreToolUse', 'risky', own);
  expect(fits('pre-tool-use.command.input', before)).toBe(true);
  expect(fits('permission-request.command.input', event('PermissionRequest', 'risky', own))).toBe(
    true,
  );
  expect(
    fits(
      'post-tool-use.command.input',
      event('PostToolUse', 'risky', { ...own, tool_response: '' }),
    ),
  ).toBe(true);
  const denied = await reply('codex', before);
  expect(fits('pre-tool-use.command.output', denied)).toBe(true);
  expect(fits('pre-tool-use.command.output', { ...denied, tier: 'ask' })).toBe(false);
});

test('a cold hook starts the model before the timed decision, and only for a decision', async () => {
  const calls = [];
  const gate = pointGate(
    'approval',
    () => {
      calls.push('decide');
      return DECISIONS.acts;
    },
    { ready: async () => calls.push('ready') },
  );
  for (const name of ['PostToolUse', 'PreToolUse'])
    await handleHookEvent(gate, event(name, 'ls'), { harness: HARNESSES.codex, isCold: true });
  expect(calls).toEqual(['ready', 'decide']);
});
