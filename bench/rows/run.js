import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { instantEndpoint } from '../support/endpoint.js';
import { accuracies, wholeProcess } from '../support/figures.js';
import { promptfoo } from '../support/peers.js';
import { banking77, lockedStudy } from '../support/study.js';
import { medianRun, timed } from '../support/timed.js';

const CONCURRENCY = 8;
const MODEL = 'instant';
/** promptfoo's exit code where an assertion fails. */
const SOME_WRONG = 100;

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

export async function run(folder) {
  const data = await banking77(folder);
  const endpoint = await instantEndpoint(data.test);
  const callingOncePerItem = async (measure) => {
    endpoint.seen.calls = 0;
    const result = await measure();
    if (endpoint.seen.calls === data.test.length) return result;
    throw new Error(`${endpoint.seen.calls} calls were made for ${data.test.length} items.`);
  };
  try {
    const base_url = `${endpoint.origin}/v1`;
    const candidate = { kind: 'chat', model: MODEL, base_url, concurrency: CONCURRENCY };
    const study = { ...data, dataset: { test: 'test.jsonl', state: 'text' } };
    const runOurs = await lockedStudy(folder, 'chat', study, candidate);
    const ours = await medianRun(3, () => callingOncePerItem(runOurs));
    const peer = await callingOncePerItem(() => runPromptfoo(folder, data.test, endpoint));
    if (ours.accuracy !== peer.accuracy)
      throw new Error(`The same replies scored ${ours.accuracy} and ${peer.accuracy}.`);
    return {
      peer: peer.version,
      lines: [...wholeProcess(ours, peer, { time: 7, memory: 2 }), accuracies(ours, peer)],
    };
  } finally {
    endpoint.close();
  }
}

/** It sends the prompt and the schema that the endpoint last got from us. */
async function runPromptfoo(folder, rows, { origin, seen, promptStart }) {
  const { home, node } = promptfoo();
  const { version, bin } = readJson(home, 'package.json');
  const { response_format, temperature, max_completion_tokens: max_tokens } = seen.request;
  const settings = { apiBaseUrl: `${origin}/v1`, apiKey: 'none', temperature, max_tokens };
  const config = {
    prompts: [`{% raw %}${promptStart()}{% endraw %}{{text}}`],
    providers: [{ id: `openai:chat:${MODEL}`, config: { ...settings, response_format } }],
    defaultTest: { assert: [{ type: 'contains', value: '"answer":"{{label}}"' }] },
    tests: rows.map((vars) => ({ vars })),
  };
  writeFileSync(join(folder, 'promptfooconfig.json'), JSON.stringify(config));
  const off = ['TELEMETRY', 'UPDATE', 'SHARING', 'REMOTE_GENERATION'];
  const env = {
    ...Object.fromEntries(off.map((name) => [`PROMPTFOO_DISABLE_${name}`, '1'])),
    ...proxiedBy(origin),
    PROMPTFOO_CONFIG_DIR: join(folder, 'promptfoo'),
  };
  const args = [join(home, bin.promptfoo), 'eval', '-j', `${CONCURRENCY}`, '-o', 'results.json'];
  const flags = ['--no-cache', '--no-share', '--no-table', '--no-progress-bar'];
  const run = await timed(node, [...args, ...flags], { cwd: folder, env, codes: [0, SOME_WRONG] });
  const { successes } = readJson(folder, 'results.json').results.stats;
  const nodeVersion = execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' });
  return {
    ...run,
    accuracy: successes / rows.length,
    version: `promptfoo ${version} on Node ${nodeVersion.trim()}`,
  };
}

/** With its telemetry off, promptfoo still reports that it is off. A proxy that refuses stops that. */
function proxiedBy(origin) {
  const settings = { http_proxy: origin, https_proxy: origin, no_proxy: '127.0.0.1' };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) =>
      [name, name.toUpperCase(), `npm_config_${name}`].map((spelling) => [spelling, value]),
    ),
  );
}
