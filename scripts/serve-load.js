// Starts `prereg serve` on loopback and loads it. Exits with 1 if any request fails.
// Usage: node scripts/serve-load.js GATE STATES [requests] [concurrency]
// STATES is a CSV, JSON or JSONL file with a column "state" or "text".
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { quantile } from 'simple-statistics';
import { readSource } from '../dist/data/read-source.js';

const [gate, statesFile, ...counts] = process.argv.slice(2);
const [total = 10_000, concurrency = 32] = counts.map(Number);
if (!statesFile || !(total >= 1 && concurrency >= 1)) {
  console.error('Usage: node scripts/serve-load.js GATE STATES [requests] [concurrency]');
  process.exit(2);
}
const { rows } = await readSource(statesFile, { folder: process.cwd() });
const states = rows.map(({ cells }) => cells.state ?? cells.text);

const folder = mkdtempSync(join(tmpdir(), 'serve-load-'));
const log = join(folder, 'log.jsonl');
const key = randomUUID();
const cli = fileURLToPath(new URL('../dist/cli/prereg.js', import.meta.url));
const server = spawn(
  process.execPath,
  [cli, 'serve', gate, '--port', '0', '--json', '--log', log],
  {
    env: { ...process.env, PREREG_API_KEY: key },
    stdio: ['ignore', 'pipe', 'inherit'],
  },
);
const exited = once(server, 'exit');
process.on('exit', () => {
  server.kill();
  rmSync(folder, { recursive: true });
});
const [line] = await once(createInterface(server.stdout), 'line');
if (!line.startsWith('{"url"')) process.exit(2);
const { url, question } = JSON.parse(line);

const agent = new Agent({ keepAlive: true });
const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };

async function ask(state) {
  const sent = request(`${url}/v1/systemone`, { method: 'POST', agent, headers });
  sent.end(JSON.stringify({ state, questions: { q: question } }));
  const [response] = await once(sent, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
  return JSON.parse(text).answers.q.tier;
}

const memory = [];
function sampleMemory(requests) {
  const kib = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)]));
  memory.push({ requests, 'resident MiB': Math.round(kib / 1024) });
}

const tiers = {};
const errors = {};
const waits = [];
let next = 0;
async function work() {
  while (next < total) {
    const begun = performance.now();
    await ask(states[next++ % states.length]).then(
      (tier) => (tiers[tier] = (tiers[tier] ?? 0) + 1),
      ({ message }) => (errors[message] = (errors[message] ?? 0) + 1),
    );
    waits.push(performance.now() - begun);
    if (waits.length % Math.ceil(total / 10) === 0) sampleMemory(waits.length);
  }
}

sampleMemory(0);
const begun = performance.now();
await Promise.all(Array.from({ length: concurrency }, work));
const seconds = (performance.now() - begun) / 1000;
agent.destroy();
server.kill('SIGTERM');
const [code] = await exited;
const logged = readFileSync(log, 'utf8').split('\n').length - 1;
const failed = Object.values(errors).reduce((sum, count) => sum + count, 0);

console.table(memory);
console.log(`${total} requests at concurrency ${concurrency}: ${failed} errors`, errors);
console.log(`${Math.round(total / seconds)} requests a second; tiers`, tiers);
const percentiles = [50, 95, 99].map((p) => `p${p} ${quantile(waits, p / 100).toFixed(0)} ms`);
console.log(`Wait, queueing included: ${percentiles.join(', ')}`);
console.log(`${logged} lines in the log; the server exited with ${code}`);
process.exitCode = failed === 0 && logged === total && code === 0 ? 0 : 1;
