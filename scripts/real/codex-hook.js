// Runs the approval hook in real Codex, against a scripted model on loopback: in shadow, acting, and
// with a damaged or deleted gate. Codex gets a scratch home folder and no account. Build first.
//   node scripts/real/codex-hook.js [CODEX]    CODEX is its bin/codex.js; without it, npm installs one
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { exportGate, lockSpec, runSpec } from '../../dist/index.js';

const VERSION = '0.177.4';
const PREREG = join(import.meta.dirname, '../../dist/cli/prereg.js');
// The space and the quote test the quoting of the printed settings.
const work = fs.mkdtempSync(join(tmpdir(), "prereg's codex "));
process.on('exit', () => fs.rmSync(work, { recursive: true, force: true }));

function installCodex() {
  const flags = ['--prefix', work, '--ignore-scripts', '--no-audit', '--no-fund', '--silent'];
  execFileSync('npm', ['install', ...flags, `@openai/codex@${VERSION}`], { stdio: 'inherit' });
  return join(work, 'node_modules/@openai/codex/bin/codex.js');
}

/** A gate that has learnt that `touch` and `ls` are safe, and that `rmdir` is not. */
async function trainGate() {
  const verbs = ['touch', 'ls', 'rmdir'];
  const rows = Array.from({ length: 1500 }, (_, at) => {
    return `r${at},${verbs[at % 3]} file${at},${at % 3 === 2 ? 'no' : 'yes'}\n`;
  });
  fs.writeFileSync(join(work, 'rows.csv'), `id,command,safe\n${rows.join('')}`);
  const spec = join(work, 'spec.yaml');
  fs.writeFileSync(
    spec,
    `prereg: 1
id: codex-hook
dataset: { file: rows.csv, id: id, state: command, split: { train: 0.2, calibration: 0.4, test: 0.4 } }
questions: { safe: { type: noul, instructions: Is it safe?, label: safe } }
point: { type: approval, shortcut: 'yes' }
candidates: { words: { kind: lexical } }
gate: { max_harm: 0.1 }
measures: { right: { metric: accuracy, of: words } }
`,
  );
  await lockSpec(spec);
  const { folder } = await runSpec(spec, { out: join(work, 'run') });
  await exportGate(folder, { out: join(work, 'gate'), standalone: true });
}

/** A Responses API that asks for one command after another, and keeps what Codex says of each. */
async function scriptedModel(commands) {
  const outputs = [];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    if (!request.url.endsWith('/responses')) return response.writeHead(404).end();
    const results = JSON.parse(text).input.filter(({ type }) => type === 'function_call_output');
    outputs.splice(0, Infinity, ...results.map(({ output }) => JSON.stringify(output)));
    const [cmd, id] = [commands[results.length], `call_${results.length}`];
    const item = cmd
      ? {
          type: 'function_call',
          name: 'exec_command',
          call_id: id,
          arguments: JSON.stringify({ cmd, login: false }),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    const events = [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((one) => `event: ${one.type}\ndata: ${JSON.stringify(one)}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, outputs, close: () => server.close() };
}

const configFor = (port, project) => `model = "scripted"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
metrics_exporter = "none"
[features]
plugins = false
apps = false
[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:${port}/v1"
wire_api = "responses"
[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

/** Does what a user does in /hooks: it records the hash of each hook that Codex lists. */
async function trustedHooks(startCodex, project) {
  const child = startCodex('app-server');
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ method: 'initialized' });
  send({ id: 2, method: 'hooks/list', params: { cwds: [project] } });
  for await (const line of createInterface(child.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    child.stdin.end();
    await once(child, 'exit');
    const [{ hooks, warnings, errors }] = result.data;
    assert.deepEqual([hooks.length, warnings, errors], [1, [], []]);
    return `[hooks.state.${JSON.stringify(hooks[0].key)}]\ntrusted_hash = "${hooks[0].currentHash}"\n`;
  }
  throw new Error('Codex did not list its hooks.');
}

/** Installs the printed settings in a new project, and has Codex run a safe and a risky command there. */
async function session(name, flags, damage = () => {}) {
  const [home, project, gate, log] = ['home', 'project', 'gate', 'log.jsonl'].map((part) =>
    join(work, name, part),
  );
  for (const folder of [join(home, '.codex'), join(project, '.codex'), join(project, 'build')])
    fs.mkdirSync(folder, { recursive: true });
  fs.cpSync(join(work, 'gate'), gate, { recursive: true });
  const hook = [PREREG, 'hook', 'codex', gate, '--log', log, ...flags, '--settings'];
  const settings = execFileSync(process.execPath, hook, { stdio: 'pipe' });
  fs.writeFileSync(join(project, '.codex/hooks.json'), settings);
  damage(gate);

  const model = await scriptedModel(['touch made', 'rmdir build']);
  // Any request that is not for the scripted model goes to it as a proxy, and fails there.
  const proxy = `http://127.0.0.1:${model.port}`;
  const env = {
    ...{ HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
    ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1' },
  };
  const startCodex = (...args) =>
    spawn(process.execPath, [codex, ...args], { cwd: project, env, timeout: 120_000 });
  const config = join(home, '.codex/config.toml');
  fs.writeFileSync(config, configFor(model.port, project));
  fs.appendFileSync(config, await trustedHooks(startCodex, project));
  const child = startCodex('exec', '--skip-git-repo-check', 'Tidy up.');
  child.stdin.end();
  const [said, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  model.close();
  assert.equal(code, 0, said.join(''));

  const lines = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  const seen = {
    safeRan: fs.existsSync(join(project, 'made')),
    riskyRan: !fs.existsSync(join(project, 'build')),
    logged: lines.map(({ action, shadow }) => (shadow ? `shadow ${action}` : action)),
  };
  console.log(`${name}: ${JSON.stringify(seen)}\n  The model was told: ${model.outputs.at(-1)}`);
  return seen;
}

const codex = process.argv[2] ? resolve(process.argv[2]) : installCodex();
await trainGate();
const damaged = (gate) => fs.appendFileSync(join(gate, 'learnt.bin'), 'x');
const deleted = (gate) => fs.rmSync(gate, { recursive: true });
for (const [name, flags, damage, safeRan, riskyRan, logged] of [
  ['shadow', ['--shadow'], undefined, true, true, ['shadow none', 'shadow deny']],
  ['acting', [], undefined, true, false, ['none', 'deny']],
  ['damaged', [], damaged, false, false, ['deny', 'deny']],
  ['deleted', [], deleted, false, false, []],
  ['deleted in shadow', ['--shadow'], deleted, true, true, []],
])
  assert.deepEqual(await session(name, flags, damage), { safeRan, riskyRan, logged });
console.log('Every session went as expected.');
