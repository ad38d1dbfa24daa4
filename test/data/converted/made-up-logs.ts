import { jsonl } from '../../helpers/folder.js';

const filler = (length) => 'A1b2'.repeat(20).slice(0, length);

/** One text for each kind of secret, and some that only look like one. */
export const SECRET_TEXTS = [
  `-----BEGIN RSA PRIVATE KEY-----\n${filler(40)}\n-----END RSA PRIVATE KEY----- after`,
  `eyJ${filler(10)}.${filler(10)}.${filler(10)}`,
  `key sk-${filler(24)} and ghp_${filler(36)}`,
  'postgres://ann:pw@localhost/db',
  `Authorization: Bearer ${filler(12)}`,
  'password = "hunter2"; API_KEY=abcd1234 run --token abcd1234',
  'token = next(); token: Token; secret: "${SECRET}"; TOKEN=$HOME; password: string; pass_pwd: abcd',
  'mail ann@example.org about /home/ann/app and C:\\Users\\ann\\app',
];

/** Sessions of Claude Code and Codex, drawn at random from a fixed seed. */
export function madeUpLogs() {
  let seed = 1;
  const draw = (count) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  const pick = (list) => list[draw(list.length)];
  const word = () => {
    const n = draw(25);
    return pick([`parseItem${n}`, `src/part${n}.ts`, `a_b${n}`, `\\nmax_${n}0.`, 'ordinary']);
  };
  const words = (count) => Array.from({ length: count }, word).join(pick([' ', '\n']));
  const output = () => pick(['', words(3), words(9), words(9).repeat(80), pick(SECRET_TEXTS)]);
  const request = () =>
    pick([
      'yes, do it',
      `Please fix ${words(5)} today, as ann@example.org asked. ${'Thanks. '.repeat(draw(120))}`,
      `<system-reminder>${word()}</system-reminder>Look at ${words(4)} once more, and then stop.`,
      `<command-message>go</command-message><command-name>/go</command-name><command-args>${word()}</command-args>`,
      '[Request interrupted by user]',
    ]);
  const time = () => new Date(Date.UTC(2025, 0, 1) + seed).toISOString();

  function claudeCode(sessionId) {
    const records = [];
    const add = (record, parent = records.at(-1)) =>
      records.push({
        ...{ sessionId, uuid: `u${records.length}`, parentUuid: parent?.uuid, timestamp: time() },
        ...record,
      });
    const said = (role, content) => ({ type: role, message: { role, content } });
    const exchange = (id) => {
      const name = pick(['Read', 'Edit', 'Write', 'TodoWrite', 'Bash']);
      const input = { path: word(), text: words(draw(3)).repeat(pick([1, 1, 60])) };
      const result = { tool_use_id: id, content: output(), is_error: draw(6) === 0 };
      return [
        said('assistant', [
          { type: 'text', text: words(draw(2)) },
          { type: 'tool_use', id, name, input },
        ]),
        said('user', [{ type: 'tool_result', ...result }]),
      ];
    };
    const idOf = (at) => (at % 7 === 0 ? 'REDACTED' : `toolu_${sessionId}${at}x`);
    add(said('user', request()));
    for (let at = 1; at <= 110; at++) {
      for (const record of exchange(idOf(at))) add(record);
      if (at % 9 === 0) add(said('user', request()));
      if (at === 12) add({ attachment: { type: 'queued_command', prompt: words(8) } });
      if (at === 15) add({ microcompactMetadata: { compactedToolIds: [idOf(4), idOf(13)] } });
      if (at === 55) add({ type: 'system', subtype: 'compact_boundary' });
      if (at === 55) add({ ...said('user', words(9)), isCompactSummary: true });
      // The user rewinds the session.
      if (at === 85) add(said('user', words(9)), records.at(-20));
      if (at > 30 && at < 46)
        for (const message of exchange(`toolu_${sessionId}${at}sub`))
          add({ type: 'progress', data: { agentId: 'a', message } });
    }
    return records;
  }

  function codex(meta) {
    const item = (payload) => ({ type: 'response_item', timestamp: time(), payload });
    const said = (role, text) => item({ type: 'message', role, content: [{ text }] });
    const records = [{ type: 'session_meta', payload: meta }, said('developer', words(9))];
    for (let at = 0; at < 50; at++) {
      const [call_id, text] = [`call_${meta.id}${at}x`, output()];
      const call = pick([
        { type: 'function_call', name: 'shell', arguments: JSON.stringify({ cmd: words(2) }) },
        { type: 'custom_tool_call', name: 'apply_patch', input: words(2) },
      ]);
      const result = pick([
        `Chunk ID: 1\nProcess exited with code ${draw(2)}\nOutput:\n${text}`,
        JSON.stringify({ output: text, metadata: { exit_code: draw(2) } }),
        `apply_patch verification failed: ${text}`,
      ]);
      records.push(at % 8 === 0 ? said('user', request()) : said('assistant', words(draw(2))));
      records.push(item({ ...call, call_id }));
      records.push(item({ type: `${call.type}_output`, call_id, output: result }));
      if (at === 25) records.push({ type: 'compacted', payload: { message: words(9) } });
    }
    return records;
  }

  const session = claudeCode('s');
  return {
    'earlier.jsonl': jsonl(session.slice(0, 70)),
    'session.jsonl': jsonl(session),
    'parent.jsonl': jsonl(codex({ id: 'p' })),
    'fork.jsonl': jsonl(codex({ id: 'f', forked_from_id: 'p' })),
  };
}
