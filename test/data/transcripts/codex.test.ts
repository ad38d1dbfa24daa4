import { expect, test } from 'vitest';
import { scriptCalls } from '../../../src/data/transcripts/code-mode.js';
import { shellCommand } from '../../../src/core/transcript/shell-command.js';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { readAll } from './helpers.js';
import { codexEvent, codexItem, codexSaid, codexTokens } from './write-logs.js';

const meta = (payload, at = 0) => ({ ...codexItem(payload, at), type: 'session_meta' });
const run = (cmd, output = 'ok', at = 0) => {
  const call_id = `call_${cmd.replace(/\W/g, '')}_x`;
  return [
    codexItem(
      { type: 'function_call', name: 'exec_command', call_id, arguments: JSON.stringify({ cmd }) },
      at,
    ),
    codexItem({ type: 'function_call_output', call_id, output }, at),
  ];
};
const used = (input, total, at) => codexTokens({ input, cached: 0, output: 1 }, total, at);
const harvest = (records, options) =>
  harvestTrace([folderWith({ 'a.jsonl': jsonl(records) })], options);

test.each([
  ['await tools.exec_command({ cmd: "a \\"b\\"\\n c", workdir })', ['a "b"\n c']],
  [
    "await Promise.all([tools.shell_command({ command: 'a' }), tools['exec_command']({ 'cmd': `b` })])",
    ['a', 'b'],
  ],
  [
    'const dir = "src", args = { cmd: `ls ${dir}` + "/a" }; tools.exec_command({ ...args, tty })',
    ['ls src/a'],
  ],
  ['for (const cmd of ["a", "b"]) await tools.exec_command({ cmd })', ['a', 'b']],
  [
    'const all = [["x", "a"], ["y", "b"]]; all.map(async ([name, cmd]) => tools.exec_command({ cmd }))',
    ['a', 'b'],
  ],
  ['tools.exec_command({ cmd: String.raw`grep "\\d"` })', ['grep "\\d"']],
  ['// tools.exec_command({ cmd: "a" })\ntext("tools.exec_command({ cmd: 1 })")', []],
  // The text of these commands is not in the script.
  ['const cmd = "a"; const run = (cmd) => tools.exec_command({ cmd })', [undefined]],
  ['let cmd = "a"; cmd += " b"; tools.exec_command({ cmd })', [undefined]],
  [
    'const all = ["a"]; all.push(b); for (const cmd of all) tools.exec_command({ cmd })',
    [undefined],
  ],
  [
    'tools.exec_command({ cmd: `rm ${path}` }); tools.exec_command({ cmd: "a", ...other })',
    [undefined, undefined],
  ],
  ['tools.shell({ command: ["rm", path] })', [undefined]],
  ['tools.exec_command({ cmd: "a" ', []],
])('the commands in the script %s', (script, commands) => {
  expect(scriptCalls(script).map(({ tool, args }) => shellCommand(tool, args))).toEqual(commands);
});

test('a script is never run, and cannot make its reader work without bound', () => {
  expect(scriptCalls('globalThis.hasRun = true; while (true);')).toEqual([]);
  expect(globalThis.hasRun).toBeUndefined();
  const doubled = Array.from({ length: 60 }, (_, at) => `const a${at + 1} = [a${at}, a${at}];`);
  expect(scriptCalls(`const a0 = 1; ${doubled.join('')} tools.f({ a60 })`)).toEqual([]);
  expect(scriptCalls(`${'for (const x of [1, 2, 3]) '.repeat(40)}tools.f()`)).toEqual([]);
  expect(scriptCalls('('.repeat(100_000))).toEqual([]);
});

test('a computed command comes from the record of its run, or is counted as skipped', async () => {
  const script = (call_id, input, ...ran) => [
    codexItem({ type: 'custom_tool_call', name: 'exec', call_id, input }),
    ...ran.map((cmd) =>
      codexEvent({
        type: 'item_completed',
        item: { type: 'CommandExecution', command: ['bash', '-lc', cmd] },
      }),
    ),
    codexItem({
      type: 'custom_tool_call_output',
      call_id,
      output: [{ text: 'Script failed\nWall time 0.1 seconds\nOutput:\n' }, { text: 'out' }],
    }),
  ];
  const loop =
    'await tools.exec_command({ cmd: "ls" }); for (const f of files) await tools.exec_command({ cmd: `cat ${f}` })';
  const records = [
    ...script('call_1', loop, 'ls', 'cat a', 'cat b'),
    ...script('call_2', 'tools.exec_command({ cmd }); tools.apply_patch("*** Begin Patch")'),
  ];
  const { rows, skipped } = await harvest(records, { point: 'approval' });
  expect(rows.map(({ state }) => state)).toEqual(['ls', 'cat a', 'cat b']);
  expect(skipped.toRecord()).toEqual({
    'call: not a shell command': 1,
    'command: its text is not in the log': 1,
  });
  const { events } = await readAll({ 'a.jsonl': jsonl(records) });
  expect(events.at(-1)).toMatchObject({ text: 'out', isError: true });
});

test('rolled-back turns leave the context, and stay in the bill', async () => {
  const records = [
    ...[codexSaid('One'), ...run('ls', 'ledger_rounding.ts'), used(10, 1)],
    ...[
      codexSaid('Two: ledger_rounding.ts'),
      ...[...'abcdefgh'].flatMap((cmd) => run(cmd)),
      used(20, 2),
    ],
    ...[codexSaid('<turn_aborted>Stopped</turn_aborted>'), codexSaid('Three')],
    codexEvent({ type: 'thread_rolled_back', num_turns: 2 }),
    ...[codexSaid('Four'), ...run('pwd'), ...run('cat ledger_rounding.ts'), used(30, 3)],
  ];
  const { transcripts, tokens } = await readAll({ 'a.jsonl': jsonl(records) });
  const prompts = transcripts[1].events.filter(({ type }) => type === 'prompt');
  expect(prompts.map(({ text }) => text)).toEqual(['One', 'Four']);
  expect(tokens.input).toBe(60);
  const { rows } = await harvest(records, { batch: 2, keep: 0 });
  expect(rows.find(({ state }) => state.args.cmd === 'ls').label).toBe('needed');
});

test('only what the user typed is a prompt', async () => {
  const typed = (message) => [codexSaid(message), codexEvent({ type: 'user_message', message })];
  const records = [
    ...[codexSaid('Plugins can be installed.'), ...typed('Fix it'), ...run('ls')],
    ...typed('<bug_report>It fails</bug_report>'),
  ];
  const { events } = await readAll({ 'a.jsonl': jsonl(records) });
  expect(events.filter(({ type }) => type === 'prompt').map(({ text }) => text)).toEqual([
    'Fix it',
    '<bug_report>It fails</bug_report>',
  ]);
});

test("a fork's copy of a request is repeated, and has the parent's time", async () => {
  const history = (at) => [codexSaid('One', at), ...run('ls', 'ok', at), used(10, 1, at)];
  const { sessions, events, tokens } = await readAll({
    'a-fork.jsonl': jsonl([
      meta({ id: 'f', forked_from_id: 'p' }, 900),
      ...history(900),
      ...run('pwd', 'ok', 905),
      used(20, 2, 905),
    ]),
    'b-parent.jsonl': jsonl([meta({ id: 'p' }), ...history(3)]),
  });
  expect([sessions.length, tokens.input]).toEqual([1, 30]);
  const requests = events.filter(({ type }) => type === 'request');
  const seconds = ({ time }) => (time - Date.UTC(2026, 0, 1)) / 1000;
  expect(requests.map((one) => [seconds(one), one.repeated])).toEqual([
    [3, undefined],
    [3, true],
    [905, undefined],
  ]);
});
