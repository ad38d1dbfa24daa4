import { appendFileSync, copyFileSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { expect, test } from 'vitest';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { readAll } from './helpers.js';
import { opencodeMessages, otlp, span, WRITERS } from './write-logs.js';

// The logs are model-written, in the shapes of real files. Expected values are read off them by hand.
const reply = (...commands) => ({
  usage: { input: 10, cached: 100, output: 2 },
  calls: commands.map((command) => ({
    id: `call_${command}_Kq8vTe4L`,
    command,
    output: `out ${command}`,
  })),
});
const brief = ({ events }) =>
  events.flatMap((one) =>
    one.type === 'message' ? [] : (one.args?.command ?? one.text ?? one.type),
  );

test('Claude Code: a reply counts once across records and resumed files, and gives its rows a time', async () => {
  const said = (sessionId, id, output_tokens, minute, model = 'claude') => ({
    ...{ type: 'assistant', sessionId, timestamp: `2026-01-01T00:0${minute}:00Z` },
    message: {
      ...{
        id,
        model,
        role: 'assistant',
        content: [
          {
            type: 'tool_use',
            id: `toolu_${id}${output_tokens}x`,
            name: 'Bash',
            input: { command: 'ls' },
          },
        ],
      },
      usage: {
        input_tokens: 1,
        cache_creation_input_tokens: 20,
        cache_creation: { ephemeral_1h_input_tokens: 5 },
        cache_read_input_tokens: 300,
        output_tokens,
      },
    },
  });
  const folder = folderWith({
    'a.jsonl': jsonl([
      said('a', 'msg_A', 1, 1),
      said('a', 'msg_A', 7, 1),
      said('a', 'msg_S', 9, 2, '<synthetic>'),
    ]),
    'b.jsonl': jsonl([said('b', 'msg_A', 8, 1), said('b', 'msg_B', 2, 3)]),
    'a/subagents/agent-1.jsonl': jsonl([
      { ...said('a', 'msg_C', 3, 2), isSidechain: true, agentId: '1' },
    ]),
    'other.jsonl': jsonl([said('o', 'msg_O', 4, 5)]),
  });
  const { sessions, tokens } = await readAll(folder);
  expect(sessions.map(({ transcripts }) => transcripts.map(({ subAgent }) => subAgent))).toEqual([
    [false, false, true],
    [false],
  ]);
  expect(tokens).toEqual({
    input: 4,
    cache_write: 80,
    cache_write_1h: 20,
    cache_read: 1200,
    output: 8 + 2 + 3 + 4,
  });
  const { rows } = await harvestTrace([folder], { point: 'approval' });
  expect(new Set(rows.map((row) => row.created_at))).toEqual(
    new Set(['2026-01-01T00:03:00.000Z', '2026-01-01T00:05:00.000Z']),
  );
});

test('two sessions stay apart although a server gave every call one id', async () => {
  const calls = (...commands) =>
    commands.map((command) => ({
      ...reply(),
      calls: [{ id: 'Qm4vTe8LxN0pWc', command, output: 'ok' }],
    }));
  const logs = [calls('ls', 'pwd'), calls('ls', 'pwd'), calls('a'), calls('b')].map(
    (replies, at) => [`${at}.jsonl`, WRITERS.pi([replies]).replace('"s"', `"s${at}"`)],
  );
  const { rows } = await harvestTrace([folderWith(Object.fromEntries(logs))], {
    point: 'approval',
  });
  expect(['id', 'group'].map((key) => new Set(rows.map((row) => row[key])).size)).toEqual([6, 4]);
});

test('calls in a new kind of record, and those that the provider ran, are counted', async () => {
  const more = [{ type: 'web_search_call' }, { type: 'future_call', call_id: 'x', name: 'f' }].map(
    (payload) => ({ type: 'response_item', payload }),
  );
  const { skipped } = await readAll({
    'a.jsonl': `${WRITERS.codex([[reply('ls')]])}\n${jsonl(more)}`,
  });
  expect(skipped).toEqual({
    'call: in an unknown kind of record': 1,
    "call: run by the model's provider": 1,
  });
});

test('a line or file over a limit is named, and the rest is read', async () => {
  const deep = `${'['.repeat(6000)}${']'.repeat(6000)}`;
  const [head, ...rest] = WRITERS.codex([[reply('ls', 'pwd')]]).split('\n');
  const folder = folderWith({
    'a.jsonl': `${head}\n{"deep":${deep}}\n`,
    'b.json': `{\n"steps": ${deep}}`,
    'c.jsonl': '',
  });
  truncateSync(join(folder, 'a.jsonl'), 65 * 2 ** 20);
  truncateSync(join(folder, 'c.jsonl'), 2 ** 30 + 1);
  appendFileSync(
    join(folder, 'a.jsonl'),
    `\n${rest.join('\n').replace('{\\"cmd\\":\\"pwd\\"}', deep)}`,
  );
  const { read, unread } = await readAll(folder);
  expect(read.tool_calls).toBe(2);
  expect(
    unread.map(({ file, line, message }) => [file.slice(folder.length + 1), line, message]),
  ).toEqual([
    ['a.jsonl', 2, 'this line is nested deeper than the limit of 100 levels'],
    ['a.jsonl', 3, 'this line is over the limit of 64 MB'],
    [
      'b.json',
      undefined,
      'this file is one JSON value, nested deeper than the limit of 100 levels',
    ],
    ['c.jsonl', undefined, 'this file is over the limit of 1024 MB'],
  ]);
});

test('Gemini CLI: a rewind starts a branch, and a compression keeps what it lists', async () => {
  const [header, ...lines] = WRITERS['gemini-cli, as lines']([
    [reply('a')],
    [reply('b')],
    [reply('c'), reply('d')],
  ])
    .trim()
    .split('\n');
  const [rewind, compress] = [
    { $rewindTo: 'm2' },
    { $patch: { removeIds: ['m0', 'm1', 'm4', 'm5'] } },
  ].map((one) => JSON.stringify(one));
  const { transcripts, tokens } = await readAll({
    'a.jsonl': [header, ...lines.slice(0, 12), rewind, ...lines.slice(12), compress].join('\n'),
  });
  const step = (command) => ['request', command, `out ${command}`];
  expect(transcripts.map(brief)).toEqual([
    ['Task 0', ...step('a'), 'Task 1', ...step('b')],
    [
      'Task 0',
      ...step('a'),
      'Task 2',
      ...step('c'),
      ...step('d'),
      'compaction',
      'Task 2',
      'd',
      'out d',
    ],
  ]);
  expect(tokens.input).toBe(40);
});

test('Copilot CLI: a denial, a sub-agent, and usage that is logged only as a total', async () => {
  const ask = (toolCallId, more) => ({
    type: 'assistant.message',
    data: {
      messageId: 'm',
      toolRequests: [{ toolCallId, name: 'bash', arguments: '{"command":"ls"}' }],
    },
    ...more,
  });
  const { transcripts, requests, skipped } = await readAll({
    'events.jsonl': jsonl([
      ...[ask('a'), ask('b', { agentId: 'x' })],
      {
        type: 'permission.completed',
        data: { toolCallId: 'a', result: { kind: 'denied-interactively-by-user' } },
      },
      {
        type: 'tool.execution_complete',
        data: { toolCallId: 'a', success: false, error: { message: 'No' } },
      },
      { type: 'session.shutdown', data: { modelMetrics: { m: { usage: { inputTokens: 9 } } } } },
    ]),
  });
  expect(transcripts.map(brief)).toEqual([
    ['request', 'ls', 'No'],
    ['request', 'ls'],
  ]);
  expect(transcripts[0].events.at(-1).deniedBy).toBe('user');
  expect(requests.map(({ usage }) => usage)).toEqual([undefined, undefined]);
  expect(skipped).toEqual({ 'usage: logged only for a whole session': 1 });
});

test('OpenCode: pruning and compaction take effect where they happened', async () => {
  const messages = opencodeMessages([[reply('a'), reply('b')], [reply()]]);
  messages[1].parts[0].state.time = { compacted: messages[2].info.time.created };
  messages[3].parts = [{ type: 'compaction', tail_start_id: 'm2' }];
  messages[4].info.summary = true;
  const { transcripts } = await readAll({
    'a.json': JSON.stringify({ info: { id: 's' }, messages }),
  });
  expect(brief(transcripts[0])).toEqual([
    'Task 0',
    'request',
    'a',
    'out a',
    'cleared',
    'request',
    'b',
    'out b',
    'request',
    'compaction',
    'Task 0',
    'b',
    'out b',
  ]);
});

test("OpenCode's database is read with its write-ahead log, and is not changed", async () => {
  const [live, folder] = [join(folderWith(), 'opencode.db'), folderWith()];
  const database = new sqlite.Database(live);
  database.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id); CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, session_id, data);
    INSERT INTO session VALUES ('a', NULL), ('b', 'a'); INSERT INTO part VALUES ('p', 'am0', 'a', '{"torn')`);
  for (const session of ['a', 'b']) {
    for (const { info, parts } of opencodeMessages([[reply(session)]])) {
      database.run('INSERT INTO message VALUES (?, ?, ?, ?)', [
        session + info.id,
        session,
        info.time.created,
        JSON.stringify(info),
      ]);
      database.run('INSERT INTO part VALUES (?, ?, ?, ?)', [
        session + info.id,
        session + info.id,
        session,
        JSON.stringify(parts[0]),
      ]);
    }
    if (session === 'a') database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }
  copyFileSync(live, join(folder, 'opencode.db'));
  const withoutLog = await readAll(folder);
  copyFileSync(`${live}-wal`, join(folder, 'opencode.db-wal'));
  database.close();
  const contents = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'hex'));
  const before = contents();
  const { sessions, transcripts, tokens, skipped } = await readAll(folder);
  expect([withoutLog.tokens.input, tokens.input, sessions.length]).toEqual([10, 20, 1]);
  expect(transcripts.map((one) => [one.subAgent, ...brief(one)])).toEqual([
    [false, 'Task 0', 'request', 'a', 'out a'],
    [true, 'Task 0', 'request', 'b', 'out b'],
  ]);
  expect(skipped).toEqual({ 'line: not valid JSON': 1 });
  expect(contents()).toEqual(before);
});

test('OpenTelemetry: a conversation spans traces, and a request counts once however often it is recorded', async () => {
  const chat = (more) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.usage.input_tokens': 10,
    'gen_ai.conversation.id': 'c',
    ...more,
  });
  const user = { role: 'user', parts: [{ type: 'text', content: 'Fix it' }] };
  const asked = {
    role: 'assistant',
    parts: [{ type: 'tool_call', id: 'a', name: 'bash', arguments: { command: 'ls' } }],
  };
  const result = {
    role: 'tool',
    parts: [{ type: 'tool_call_response', id: 'a', response: 'a.ts' }],
  };
  const first = span(
    1,
    1,
    chat({ 'gen_ai.input.messages': [user], 'gen_ai.output.messages': [asked] }),
  );
  const { sessions, transcripts, tokens } = await readAll({
    'spans.json': otlp([
      ...[first, first, span(2, 2, chat(), { parentSpanId: '1' })],
      span(0, 0, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.usage.input_tokens': 30 }),
      span(3, 3, chat({ 'gen_ai.input.messages': [user, asked, result] }), { traceId: 'u' }),
      span(
        4,
        4,
        { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'task' },
        { traceId: 'u' },
      ),
      span(5, 5, chat(), { traceId: 'u', parentSpanId: '4' }),
    ]),
  });
  expect(transcripts.map(brief)).toEqual([
    ['Fix it', 'request', 'ls', 'a.ts', 'request', 'call', ''],
    ['request'],
  ]);
  expect([sessions.length, tokens.input]).toEqual([1, 30]);
});

test('a log that was saved as one list, with its numbers as text, reads the same', async () => {
  const lines = WRITERS.codex([[reply('ls', 'pwd')]]).trim();
  const list = `[${lines.replaceAll('\n', ',\n').replace(/(_tokens":)(\d+)/g, '$1"$2"')}]`;
  const { read, tokens } = await readAll({ 'a.json': list });
  expect([read.tool_calls, tokens.input, tokens.cache_read]).toEqual([2, 10, 100]);
});
