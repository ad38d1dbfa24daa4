import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { requestsSchema } from '../../../src/points/session-bills.js';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { piSession } from '../../gate/adapters/scripted-task.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';

// Model-written, and valid by the Trajectory model of harbor 0.26.0. Labels follow the stated rule.
const text = readFileSync(new URL('fixtures/trajectory.json', import.meta.url), 'utf8');
const harvest = (files, options = {}) =>
  harvestTrace([folderWith(files)], { batch: 3, keep: 0, ...options });

test('an output is needed if a later call uses an identifier that only it held', async () => {
  const { rows, skipped } = await harvest({ 'a.json': text, 'b.json': text, 'c.json': '{}' });
  expect(rows.map((row) => [row.state.args.path, row.state.steps_ago, row.label])).toEqual([
    ['cart.py', 3, 'needed'],
    ['mail.py', 2, 'not_needed'],
    ['n.txt', 1, 'not_needed'],
  ]);
  expect(rows[2].output_chars).toBe(25);
  expect(skipped.toRecord()).toEqual({
    'file: not a readable log': 1,
    'output: in no batch': 1,
    'trajectory: a copy of another': 1,
  });
});

test('another future changes the labels and no state', async () => {
  const other = JSON.parse(text);
  other.steps[4].tool_calls[0].arguments = { patch: 'mail_footer' };
  const named = (log) => ({ 'a.json': log.replace('FOOTER', 'mail_footer') });
  const [before, after] = [await harvest(named(text)), await harvest(named(JSON.stringify(other)))];
  expect(after.rows.map((row) => row.state)).toEqual(before.rows.map((row) => row.state));
  expect(after.rows.map((row) => row.label)).toEqual(['not_needed', 'needed', 'not_needed']);
});

test('calls that pi keeps through its compaction give requests that a study can read', async () => {
  const log = piSession(0);
  const at = log.length - 4;
  const compaction = { type: 'compaction', id: 'c', summary: 'So far', firstKeptEntryId: 'e1' };
  log.splice(at, 0, { ...compaction, parentId: log[at].parentId });
  log[at + 1].parentId = 'c';
  const { rows } = await harvest({ 'a.jsonl': jsonl(log) });
  expect(requestsSchema.safeParse(rows[0].requests).error).toBeUndefined();
});

test('a use before the compaction does not count', async () => {
  const longer = JSON.parse(text);
  longer.steps.push({ ...longer.steps[2], step_id: 6 });
  const { rows } = await harvest({ 'a.json': JSON.stringify(longer) }, { batch: 4 });
  expect(rows[0].label).toBe('not_needed');
});

test('names the fault in a trajectory', async () => {
  const broken = text.replace('"source": "user"', '"source": "robot"');
  await expect(harvest({ 'a.json': broken })).rejects.toThrow('steps.0.source');
});

const codexLog = (commands) =>
  jsonl([
    { type: 'session_meta', payload: { id: 's' } },
    ...commands.flatMap((cmd, at) => {
      const call = { call_id: `call_Ab${at}x`, name: 'exec_command' };
      return [
        { type: 'function_call', ...call, arguments: JSON.stringify({ cmd }) },
        { type: 'function_call_output', ...call, output: `result of ${cmd}` },
      ].map((payload) => ({ type: 'response_item', payload }));
    }),
  ]);

test('an output that forks repeat is counted once, as a row or as skipped', async () => {
  const commands = ['a', 'b', 'c', 'd', 'e'];
  const logs = { 'fork.jsonl': codexLog(commands), 'parent.jsonl': codexLog(commands.slice(0, 2)) };
  const { rows, skipped } = await harvest(logs, { batch: 2 });
  expect(rows.map(({ state }) => state.steps_ago)).toEqual([2, 1, 2, 1]);
  expect(skipped.toRecord()).toEqual({
    'output: in no batch': 1,
    'trajectory: too short for a batch': 1,
  });
});

test('sessions that are too short for a batch are counted, with what to change', async () => {
  const folder = folderWith({ 'short/a.json': text, 'long/a.jsonl': codexLog([...'abcdefghijk']) });
  const none = await prereg(folder, 'harvest', 'trace', 'short');
  expect(none.code).toBe(2);
  expect(none.stderr).toMatch(/1 of 1 transcript, because a row needs 10 tool outputs.*--batch/);
  expect(none.stderr).toContain('output: in no batch (4)');
  const some = await prereg(folder, 'harvest', 'trace', 'short', 'long', '--json');
  expect(JSON.parse(some.stdout)).toMatchObject({
    counts: { rows: 7 },
    skipped: { 'trajectory: too short for a batch': 1, 'output: in no batch': 8 },
  });
  expect(some.stderr).toContain('no row came from 1 of 2 transcripts');
});

test("the task leaves out the harness's template", async () => {
  const log = text.replace(
    'A coupon is applied twice.',
    'Always run the linter\\n<pr_description>Fix it</pr_description>',
  );
  expect((await harvest({ 'a.json': log })).rows[0].state.task).toBe('Fix it');
});

test('a command is no row if masking would hide what it runs', async () => {
  const { rows, skipped } = await harvestTrace(
    [
      folderWith({
        'a.jsonl': codexLog(['PASSWORD="made;up" make', 'TOKEN="abc123" make && make test']),
      }),
    ],
    { point: 'approval' },
  );
  expect(rows.map(({ state }) => state)).toEqual(['TOKEN="[masked]" make && make test']);
  expect(skipped.toRecord()).toEqual({ 'command: masking would hide shell code': 1 });
});

test('two ATIF files share a call if its id is random, and not if it is short', async () => {
  const callsWith = async (prefix) => {
    const first = text.replaceAll(/"c(\d)"/g, `"${prefix}$1"`);
    const second = first.replace('applied twice', 'ignored');
    return (await harvest({ 'a.json': first, 'b.json': second })).read.tool_calls;
  };
  expect([await callsWith('c'), await callsWith('call_16np6wa')]).toEqual([8, 4]);
});
