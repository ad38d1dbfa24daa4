import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';
import { hang, json, serve } from '../helpers/server.js';
import { cardShare, gatedRun, OWN } from '../workflows/export/gated-run.js';
import { readLines } from './helpers.js';

const APPROVAL = { point: { type: 'approval', shortcut: 'card' }, gate: { max_harm: 0.2 } };
const SAFE = 'card card card card card card';

const event = (command, more = {}) =>
  JSON.stringify({
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command },
    ...more,
  });

/** Runs `prereg hook codex`. Without an input, stdin stays open. */
async function hook(gate, input, ...flags) {
  const { child, done } = start(['hook', 'codex', gate, ...flags], { cwd: folderWith() });
  if (input !== undefined) child.stdin.end(input);
  const { code, stdout, stderr } = await done;
  const denial = stdout && JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason;
  return { code, denial, stderr };
}

const denies = (cause) => ({ code: 0, denial: expect.stringContaining(cause) });
const SILENT = { code: 0, denial: '' };

test('a remote candidate sees no secret, and a server or an input that hangs is denied', async () => {
  const server = await serve((response, request) => {
    const card = cardShare(request.body.state);
    const probabilities = { card, loan: 1 - card };
    const answer = { type: 'choice', choice: card > 0.5 ? 'card' : 'loan', probabilities };
    const step = request.body.state === 'hang' ? hang : json({ answers: { topic: answer } });
    return step(response, request);
  });
  const run = await gatedRun(
    { kind: 'systemone', model: 'm', base_url: server.url },
    {
      ...APPROVAL,
      files: {
        'study/test.csv': `id,text,plan,topic\na,DB_PASSWORD=hunter2hunter2 ${SAFE},0,card\nb,loan,0,loan\n`,
      },
    },
  );
  expect(server.requests.map(({ body }) => body.state)).toContain(`DB_PASSWORD=[masked] ${SAFE}`);
  await run.exported({ candidate: 'it', uncertified: true });
  expect(await hook(run.out, event(`DB_PASSWORD=hunter2hunter2 ${SAFE}`))).toMatchObject(SILENT);
  expect(server.requests.at(-1).body.state).toBe(`DB_PASSWORD=[masked] ${SAFE}`);

  const log = join(folderWith(), 'log.jsonl');
  const hanging = [hook(run.out, event('hang'), '--log', log), hook(run.out, undefined)];
  expect(await Promise.all(hanging)).toMatchObject([denies('timeout'), denies('within 8 seconds')]);
  expect(readLines(log)).toMatchObject([{ state: 'hang', action: 'deny', answer: null }]);

  await server.close();
  expect(await hook(run.out, '', '--settings')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the gate failed on the command "ls"'),
  });
});

test('a crash, a missing gate and an oversized event are denied, but not in shadow', async () => {
  const files = {
    'study/own.mjs': `export default async (state) => {
      if (state === 'crash') await new Promise(() => setTimeout(() => { throw new Error('late'); }));
      const card = (state.split('card').length - 0.9) / 6.2;
      return { topic: { probabilities: { card, loan: 1 - card } } };
    };`,
  };
  const run = await gatedRun(OWN, { ...APPROVAL, files });
  await run.exported({ candidate: 'it', uncertified: true });
  const missing = join(folderWith(), 'gone');
  const large = { tool_response: 'a'.repeat(2 ** 24) };
  expect(await hook(run.out, event('crash'))).toMatchObject(denies('ended before'));
  expect(await hook(run.out, event(SAFE, large))).toMatchObject(denies('limit of 16 MiB'));
  expect(await hook(missing, event(SAFE))).toMatchObject(denies('no such file'));
  expect(await hook(missing, event(SAFE), '--shadow')).toMatchObject(SILENT);
  expect(await hook(missing, event(SAFE, { tool_name: 'Read' }))).toMatchObject(SILENT);
  const outcome = event(SAFE, { hook_event_name: 'PostToolUse', ...large });
  expect(await hook(run.out, outcome)).toMatchObject(SILENT);

  expect(await hook(run.out, '', '--settings', '--log', join(missing, 'log.jsonl'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot open the log'),
  });
});
