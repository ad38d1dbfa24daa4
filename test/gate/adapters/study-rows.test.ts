// A study's test rows, played through the adapters, give the figures of its report.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { gatePrepareStep } from '../../../src/gate/adapters/ai-sdk.js';
import { exportGate, loadGate, lockSpec, runSpec, verifyRun } from '../../../src/index.js';
import { seededRandom } from '../../../src/stats/random.js';
import { harvestLog } from '../../../src/workflows/harvest/log/harvest-log.js';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { writeHarvest } from '../../../src/workflows/harvest/write-harvest.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { testWith } from '../../helpers/resources.js';
import { json, serve } from '../../helpers/server.js';
import { readLines } from '../helpers.js';
import { runHarness } from './run-harness.js';
import { loadExtension, piMessages, piSession, scriptedTask } from './scripted-task.js';

const SESSIONS = 40;
/** USD per million tokens of claude-opus-4-6. */
const [WRITE, READ, OUTPUT] = [6.25, 0.5, 25];
const root = mkdtempSync(join(tmpdir(), 'prereg-test-'));
const at = (name) => join(root, name);
let harvested, summary;

/** Writes a harvest, then locks and runs its spec. */
async function study(harvest, folder) {
  vi.stubEnv('PREREG_CACHE_DIR', at('cache'));
  await writeHarvest(harvest, folder);
  await lockSpec(join(folder, 'spec.yaml'));
  return (await runSpec(join(folder, 'spec.yaml'), { out: join(folder, 'run') })).summary;
}

beforeAll(async () => {
  mkdirSync(at('logs'));
  for (let seed = 0; seed < SESSIONS; seed++)
    writeFileSync(at(`logs/${seed}.jsonl`), jsonl(piSession(seed)));
  harvested = await harvestTrace([at('logs')], {});
  summary = await study(harvested, at('study'));
  for (const candidate of ['rule', 'history'])
    await exportGate(at('study/run'), { out: at(candidate), candidate });
}, 400_000);
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.useRealTimers());

const newLog = () => join(folderWith(), 'log.jsonl');
const decisionsIn = (log) => readLines(log).filter(({ state }) => state);
const byPath = (rows) => new Map(rows.map((row) => [row.state.args.path, row]));
const sum = (list, of) => list.reduce((total, one) => total + of(one), 0);

/** Sends a session's requests at their times, and works out its bill from what the adapter sent. */
async function play(send, seed) {
  const task = scriptedTask(seed);
  const messages = piMessages(task, seed);
  const fetched = new Set();
  let [bill, saved] = [0, 0];
  for (const step of task.keys()) {
    const { usage, timestamp } = messages[1 + 2 * step];
    vi.setSystemTime(timestamp);
    const sent = await send('context', { messages: messages.slice(0, 1 + 2 * step) }, `s${seed}`);
    const gone = [...task.keys()].filter(
      (call) =>
        sent?.messages[2 + 2 * call]?.content[0].text.startsWith('[P') && !fetched.has(call),
    );
    const removed = sum(gone, (call) => (task[call].text.length - 160) / 4);
    bill += usage.cacheWrite * WRITE + usage.cacheRead * READ + usage.output * OUTPUT;
    saved += removed * (usage.cacheRead > 0 ? READ : WRITE);
    // A module names the one that is read 14 calls later.
    if (step % 2 === 1 || !gone.includes(step - 14)) continue;
    fetched.add(step - 14);
    const prompt = usage.cacheWrite + usage.cacheRead - removed;
    saved -= prompt * READ + (task[step - 14].text.length / 4 + 100) * WRITE + 100 * OUTPUT;
  }
  return { bill, saved };
}

test.each(['rule', 'history'])('compaction by the gate of %s', async (candidate) => {
  vi.stubEnv('PREREG_CACHE_DIR', at('cache'));
  vi.useFakeTimers({ toFake: ['Date'] });
  const tested = new Set(readLines(at('study/run/decisions.jsonl')).map(({ item }) => item));
  const rows = harvested.rows.filter(({ id }) => tested.has(id));
  const seeds = new Set(rows.map(({ state }) => Number(/\d+/.exec(state.args.path)[0])));
  const log = newLog();
  const send = loadExtension({ compaction: { gate: at(candidate), log } });
  const sessions = [];
  for (const seed of seeds) sessions.push(await play(send, seed));
  await send('session_shutdown');

  const { figures } = summary.point.candidates[candidate];
  const saving = sum(sessions, ({ saved }) => saved) / sum(sessions, ({ bill }) => bill);
  expect(saving).toBeGreaterThan(0.01);
  expect(figures.bill_saved.estimate).toBeCloseTo(saving, 12);
  expect(figures.sessions_dearer.estimate).toBe(
    sum(sessions, ({ saved }) => saved < 0) / seeds.size,
  );
  const live = byPath(decisionsIn(log));
  const shareOf = (weight) =>
    sum(rows, (row) => live.get(row.state.args.path).shortcut * weight(row)) / sum(rows, weight);
  expect(figures.tokens_saved.estimate).toBeCloseTo(
    shareOf(({ output_chars }) => output_chars),
    12,
  );
  expect(figures.needed_lost.estimate).toBe(shareOf(({ label }) => label === 'needed'));
});

test('the study recommends what is shown to lower the bill, and its gate stores the schedule', async () => {
  // The model keeps the modules that the agent goes back to, and so avoids the rule's re-fetches.
  expect(Object.values(summary.hypotheses).map(({ verdict }) => verdict)).toEqual(['GO', 'GO']);
  expect(summary.gate.recommendation).toMatch(/^Use history: .* cuts the bill .* more than rule/);
  const { point, shadow } = loadGate(at('rule'));
  expect([point.schedule, shadow]).toEqual([
    { apply: 'cold', repay: 3, every: 10, keep: 3 },
    undefined,
  ]);
  await verifyRun(at('study/run'));

  // A model that only repeats the rule does not beat it.
  const folder = folderWith({ 'own.mjs': 'export default () => ({ needed: 0 });' });
  const same = harvested.spec.replace(/kind: lexical\n.*/, 'kind: module\n    path: own.mjs');
  const tied = await study({ ...harvested, spec: same }, folder);
  expect(tied.gate.recommendation).toMatch(/^Use rule: .* No model is shown to beat this rule/);

  // Pruning at each batch of a warm cache raises the bill.
  const spec = harvested.spec.replace('apply: cold', 'apply: batch');
  const warm = folderWith(
    Object.fromEntries(
      [...Array(20).keys()].map((seed) => [`${seed}.jsonl`, jsonl(piSession(5 * seed))]),
    ),
  );
  const { gate, measures } = await study(
    { ...(await harvestTrace([warm], {})), spec },
    folderWith(),
  );
  expect(measures.rule_saved.estimate).toBeLessThan(0);
  expect(gate.recommended).toBeNull();
  expect(gate.recommendation).toContain('no saving is shown');
});

test('a remote candidate with no price has no saving, since its calls are not free', async () => {
  const server = await serve(json({ answers: { needed: { type: 'noul', noul: 0 } } }));
  const logs = folderWith(
    Object.fromEntries(
      [0, 1, 2].map((seed) => [`${seed}.jsonl`, jsonl(piSession(seed).slice(0, 60))]),
    ),
  );
  const remote = `kind: systemone\n    model: own-1\n    base_url: ${server.url}`;
  const spec = harvested.spec.replace(/kind: lexical\n.*/, remote);
  const { measures } = await study({ ...(await harvestTrace([logs], {})), spec }, folderWith());
  expect(measures.rule_saved.estimate).toBeTypeOf('number');
  expect(measures.saved).toMatchObject({ estimate: null, reason: expect.stringMatching(/price/) });
});

test('the requests hold no text, are private, and are covered by the lock', async () => {
  const requests = JSON.stringify(harvested.rows.flatMap(({ requests = [] }) => requests));
  const texts = new Set(requests.match(/(?<=[:[,]")[^"]*(?="[,}\]])/g));
  for (const { id } of harvested.rows) texts.delete(id);
  expect([...texts]).toEqual(['claude-opus-4-6']);
  const data = at('study/data.jsonl');
  expect(statSync(data).mode & 0o777).toBe(0o600);
  const stored = readFileSync(data, 'utf8');
  writeFileSync(data, stored.replace('"cold":false', '"cold":true'));
  await expect(verifyRun(at('study/run'))).rejects.toThrow(/data|row/);
  writeFileSync(data, stored);
});

test('a shadow log has the states and labels of the harvest, and its study shows no saving', async () => {
  const log = newLog();
  const send = loadExtension({ compaction: { gate: at('history'), shadow: true, log } });
  for (let seed = 0; seed < SESSIONS; seed++) {
    const messages = piMessages(scriptedTask(seed), seed);
    expect(await send('context', { messages }, `s${seed}`)).toBeUndefined();
  }
  await send('session_shutdown');
  const logged = await harvestLog(log);
  const replayed = byPath(logged.rows);
  expect([replayed.size, harvested.rows.length]).toEqual([SESSIONS * 27, SESSIONS * 27]);
  for (const { state, label, output_chars } of harvested.rows)
    expect(replayed.get(state.args.path)).toMatchObject({
      state,
      label: label === 'needed' ? 'yes' : 'no',
      output_chars,
    });
  const { gate } = await study(logged, folderWith());
  expect(gate.recommendation).toMatch(/^Run history in shadow.* Pruned text is no saving/);
});

testWith(
  ['harnesses'],
  'the shadow log of real pi has the states of its session file',
  async () => {
    const log = newLog();
    const compaction = { gate: at('history'), shadow: true, log, apply: 'batch' };
    const { requests, sessions } = await runHarness(
      'pi',
      scriptedTask(100),
      JSON.stringify({ compaction }),
    );
    expect(JSON.stringify(requests.at(-1))).not.toContain('[Pruned');
    const { rows } = await harvestTrace([sessions], {});
    expect(rows.map(({ state }) => state)).toEqual(decisionsIn(log).map(({ state }) => state));
  },
);

test('routing', async () => {
  const random = seededRandom('routing');
  const rowsOf = (split) =>
    Array.from({ length: 300 }, (_, id) => {
      const risk = random();
      const cheap = random() > risk ? 'yes' : 'no';
      return { id: split + id, text: `${risk}`, cheap, strong: random() < 0.9 ? 'yes' : 'no' };
    });
  const rows = rowsOf('test');
  const folder = folderWith({
    'calibration.jsonl': jsonl(rowsOf('calibration')),
    'test.jsonl': jsonl(rows),
    'own.mjs': 'export default (state) => ({ easy: 1 - Number(state) });',
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'route' },
      dataset: { calibration: 'calibration.jsonl', test: 'test.jsonl', id: 'id', state: 'text' },
      questions: { easy: { type: 'noul', instructions: 'Easy?', label: 'cheap' } },
      point: { type: 'routing', shortcut: 'yes', cheap: 'cheap', strong: 'strong' },
      candidates: { own: { kind: 'module', path: 'own.mjs' } },
      gate: { max_harm: 0.25, reversible: true, verifier: 'The tests.' },
    }),
  });
  await lockSpec(join(folder, 'spec.yaml'));
  const { point, gate } = (await runSpec(join(folder, 'spec.yaml'), { out: join(folder, 'run') }))
    .summary;
  await exportGate(join(folder, 'run'), { out: join(folder, 'gate') });
  const step = gatePrepareStep({ routing: { gate: join(folder, 'gate'), cheap: 'cheap' } });
  for (const row of rows)
    row.model = (await step({ messages: [{ role: 'user', content: row.text }] })).model ?? 'strong';
  await step.close();

  const shareOf = (list, test) => list.filter(test).length / list.length;
  const { strong_share, task_success } = point.candidates.own.figures;
  expect(strong_share.estimate).toBeLessThan(0.8);
  expect(strong_share.estimate).toBe(shareOf(rows, ({ model }) => model === 'strong'));
  expect(task_success.estimate).toBe(shareOf(rows, (row) => row[row.model] === 'yes'));
  const hard = rows.filter(({ cheap }) => cheap === 'no');
  expect(gate.candidates.own.harm.estimate).toBe(shareOf(hard, ({ model }) => model === 'cheap'));
});
