import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { collectRows } from '../../../src/data/transcripts/collect-rows.js';
import { readAll } from './helpers.js';
import { userTurn } from '../../../src/data/transcripts/user-turn.js';
import { folderWith, jsonl } from '../../helpers/folder.js';

// The logs are model-written, in the shapes of real files. Expected events are read off them by hand.
const read = (content) => readAll({ 'log.jsonl': content });
const brief = (event) =>
  [event.type, event.tool ?? event.text ?? event.summary ?? event.ids, event.deniedBy]
    .filter(Boolean)
    .join(' ');
async function transcriptsOf(content, format) {
  const log = await read(content);
  expect(log.read.formats).toEqual({ [format]: 1 });
  return log.transcripts.map(({ events }) =>
    events.filter(({ type, text }) => text !== '' && type !== 'request').map(brief),
  );
}

const claude = (type, content, more = {}) => ({ type, message: { role: type, content }, ...more });
const use = (id, more = {}) =>
  claude('assistant', [{ type: 'tool_use', id, name: 'Bash', input: {} }], more);
const result = (id, content, is_error = false) =>
  claude('user', [{ type: 'tool_result', tool_use_id: id, content, is_error }]);

test('Claude Code: denials, compactions, nested sub-agents, unknown records and a torn line', async () => {
  const nested = (message) => ({ type: 'progress', data: { agentId: 'x', message } });
  const text = `${jsonl([
    { type: 'something-new' },
    claude('user', 'Fix it'),
    use('a', { uuid: 'kept' }),
    nested(claude('user', 'Search')),
    nested(use('n')),
    result('a', [{ type: 'text', text: "The user doesn't want to proceed" }], true),
    { type: 'system', microcompactMetadata: { compactedToolIds: ['a'] } },
    { type: 'system', subtype: 'compact_boundary' },
    claude('user', 'Summary', { isCompactSummary: true }),
    use('a', { uuid: 'kept' }),
  ])}\n{"type":"assis`;
  expect(await transcriptsOf(text, 'claude-code')).toEqual([
    [
      ...['prompt Fix it', 'call Bash', "output The user doesn't want to proceed user"],
      ...['cleared a', 'compaction', 'prompt Fix it', 'message Summary'],
    ],
    ['prompt Search', 'call Bash'],
  ]);
  expect((await read(text)).skipped).toEqual({ 'line: not valid JSON': 1 });
});

test('Claude Code: a result that was logged before its call follows it', async () => {
  const text = jsonl([result('lost', 'Gone'), result('a', 'Quick'), use('a')]);
  expect(await transcriptsOf(text, 'claude-code')).toEqual([['call Bash', 'output Quick']]);
  expect((await read(text)).skipped).toEqual({ 'output: of no tool call': 1 });
});

test('Claude Code: a rewind starts a branch', async () => {
  const text = jsonl([
    claude('user', 'First', { uuid: '1' }),
    claude('assistant', 'Done', { uuid: '2', parentUuid: '1' }),
    claude('user', 'Abandoned', { uuid: '3', parentUuid: '2' }),
    claude('user', 'Second', { uuid: '4', parentUuid: '2' }),
  ]);
  expect(await transcriptsOf(text, 'claude-code')).toEqual([
    ['prompt First', 'message Done', 'prompt Abandoned'],
    ['prompt First', 'message Done', 'prompt Second'],
  ]);
});

const item = (payload) => ({ type: 'response_item', payload });
const exec = (call_id, output = 'ok') => [
  item({ type: 'function_call', name: 'exec_command', call_id, arguments: '{"cmd":"ls"}' }),
  item({ type: 'function_call_output', call_id, output }),
];

test('Codex, gzipped: headers are removed, and only a call that did not run is denied', async () => {
  const said = (text) => ({ type: 'message', role: 'user', content: [{ text }] });
  const text = jsonl([
    item(said('Fix it')),
    { type: 'event_msg', payload: { type: 'user_message', message: 'Fix it' } },
    ...exec('a', 'Chunk ID: 1\nProcess exited with code 2\nOutput:\nrejected by user'),
    ...exec('b', 'exec command rejected by user'),
    ...exec('c', '{"output":"patched","metadata":{"exit_code":0}}'),
    { type: 'compacted', payload: { message: '', replacement_history: [said('Kept')] } },
  ]);
  expect(await transcriptsOf(gzipSync(text), 'codex')).toEqual([
    [
      ...['prompt Fix it', 'call exec_command', 'output rejected by user'],
      ...['call exec_command', 'output exec command rejected by user user'],
      ...['call exec_command', 'output patched', 'compaction', 'prompt Kept'],
    ],
  ]);
  expect((await read(text)).transcripts[0].events[3]).toMatchObject({ isError: true });
});

test('pi: each branch is a transcript, and a compaction repeats what it kept', async () => {
  const said = (id, parentId, content) => ({
    type: 'message',
    id,
    parentId,
    message: { role: 'user', content },
  });
  const text = jsonl([
    { type: 'session', version: 3, id: 's', cwd: '/app' },
    ...[said('1', null, 'One'), said('2', '1', 'Abandoned'), said('3', '1', 'Two')],
    { type: 'compaction', id: '4', parentId: '3', summary: 'So far', firstKeptEntryId: '3' },
  ]);
  expect(await transcriptsOf(text, 'pi')).toEqual([
    ['prompt One', 'prompt Abandoned'],
    ['prompt One', 'prompt Two', 'compaction So far', 'prompt Two'],
  ]);
});

test.each([
  [
    'swe-agent',
    {
      history: [
        { role: 'user', content: 'Demo', is_demo: true },
        { role: 'user', content: 'Fix it' },
      ],
      trajectory: [
        { action: 'open a.py', observation: 'code' },
        { action: 'ls', observation: 'a.py' },
      ],
    },
    ['call open', 'output code', 'call bash', 'output a.py'],
  ],
  [
    'mini-swe-agent',
    [
      { role: 'user', content: 'Fix it' },
      { role: 'assistant', content: '```bash\nls\n```' },
      { role: 'user', content: '<returncode>0</returncode>' },
    ],
    ['call bash', 'output <returncode>0</returncode>'],
  ],
  [
    'mini-swe-agent',
    {
      trajectory_format: 'mini-swe-agent-1.1',
      messages: [
        { role: 'user', content: 'Fix it' },
        { role: 'assistant', extra: { actions: [{ command: 'rm a', tool_call_id: 'x' }] } },
        { role: 'tool', content: '-1', extra: { exception_info: 'action was not executed' } },
        { role: 'user', content: 'No', extra: { interrupt_type: 'UserRejection' } },
      ],
    },
    ['call bash', 'output No user'],
  ],
  [
    'atif',
    {
      schema_version: 'ATIF-v1.6',
      steps: [
        { source: 'user', message: 'Fix it' },
        {
          source: 'agent',
          tool_calls: ['a', 'b'].map((id) => ({
            tool_call_id: id,
            function_name: id,
            arguments: {},
          })),
          observation: { results: [{ content: { screen: 1 } }] },
        },
      ],
    },
    ['call a', 'call b', 'output {"screen":1}'],
  ],
])('%s, case %#', async (format, document, events) => {
  for (const indent of [0, 2])
    expect(await transcriptsOf(JSON.stringify(document, null, indent), format)).toEqual([
      ['prompt Fix it', ...events],
    ]);
});

test.each([
  ['SQLite format 3\0 and no more', 'SQLite database cannot be read'],
  ['{"type":"session_start","id":"s"}\n{"type":"message","message":{"role":"user"}}', 'Droid'],
  ['{"role":"user","message":{"content":[]}}', 'Cursor'],
  ['{"type":"user","message":{"role":"user","parts":[{"text":"Hi"}]}}', 'not a known agent log'],
  [
    '{"type":"session","id":"s","cwd":"/"}\n{"type":"message","message":{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"Run"}]}}',
    'resembles a log of pi, but its format is unknown',
  ],
  [
    '{"type":"assistant","message":{"role":"assistant","content":"","tool_calls":[{"id":"a"}]}}',
    'format is unknown',
  ],
  ['[{"id":0,"source":"agent","action":"run"}]', 'OpenHands'],
  ['{"resourceSpans":[]}', 'OpenTelemetry'],
  ['{"name":"package"}', 'not a known agent log'],
  ['{\n"steps": [', 'not valid JSON'],
  ['', 'empty'],
])('names what it cannot read: %j', async (content, message) => {
  expect((await read(content)).unread[0].message).toContain(message);
});

test.each([
  ['Rules…\n\nTask Description:\nFix it\n\nCurrent terminal state:\n$', 'Fix it'],
  [
    '<pr_description>\nConsider the following PR description:\nFix it\n</pr_description>\nRules',
    'Fix it',
  ],
  ['<system-reminder>Be brief.</system-reminder>\nFix <b>it</b>', 'Fix <b>it</b>'],
  ['<command-message>review</command-message><command-name>/review</command-name>', '/review'],
  ['<command-name>/model</command-name><command-args>opus</command-args>', undefined],
  ['<environment_context><cwd>/app</cwd></environment_context>', undefined],
  ['[Request interrupted by user]', undefined],
  ['<new_notice level="2">Note</new_notice>\n<plugins>None</plugins>', undefined],
  ['<new_notice>Note</new_notice>\nFix it\n<another_notice>Note</another_notice>', 'Fix it'],
  ['<div>Hi</div> is not centred', '<div>Hi</div> is not centred'],
  ['<task>Fix it</task>', '<task>Fix it</task>'],
])('finds the request in %j', (text, request) => {
  expect(userTurn(text).find(({ type }) => type === 'prompt')?.text).toBe(request);
});

test('a fork adds only its new calls and joins its parent, but a counter id is no sign of a fork', async () => {
  const session = (id, ...calls) =>
    jsonl([{ type: 'session_meta', payload: { id } }, ...calls.flatMap((call) => exec(call, id))]);
  const logs = {
    parent: session('p', 'call_Ab3x', 'call_1'),
    fork: session('f', 'call_Ab3x', 'call_Zq9y'),
    other: session('o', 'call_1'),
  };
  const folder = folderWith(logs);
  const everyCall = ({ events }) =>
    events.flatMap((call) =>
      call.type === 'call' ? { call, row: { call: call.id }, evidence: 0 } : [],
    );
  const { rows, read } = await collectRows(
    Object.keys(logs).map((name) => join(folder, name)),
    everyCall,
  );
  expect(read).toMatchObject({ files: 3, tool_calls: 4 });
  expect(rows.map((row) => [row.call, row.group === rows[0].group])).toEqual([
    ['call_Ab3x', true],
    ['call_1', true],
    ['call_Zq9y', true],
    ['call_1', false],
  ]);
});
