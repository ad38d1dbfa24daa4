import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { exportGate, lockSpec, runSpec } from '../../../src/index.js';
import { harvestLog } from '../../../src/workflows/harvest/log/harvest-log.js';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { writeHarvest } from '../../../src/workflows/harvest/write-harvest.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { testWith } from '../../helpers/resources.js';
import { readLines } from '../helpers.js';
import { runHarness } from './run-harness.js';
import { loadExtension, piMessages, piSession, scriptedTask } from './scripted-task.js';

const SESSIONS = 50;
const root = mkdtempSync(join(tmpdir(), 'prereg-test-'));
const gate = join(root, 'gate');
let harvested, summary;

/** Writes a harvest, then locks and runs its spec. */
async function study(harvest, folder) {
  vi.stubEnv('PREREG_CACHE_DIR', join(root, 'cache'));
  await writeHarvest(harvest, folder);
  await lockSpec(join(folder, 'spec.yaml'));
  return (await runSpec(join(folder, 'spec.yaml'), { out: join(folder, 'run') })).summary;
}

beforeAll(async () => {
  mkdirSync(join(root, 'logs'));
  for (let seed = 0; seed < SESSIONS; seed++)
    writeFileSync(join(root, `logs/${seed}.jsonl`), jsonl(piSession(seed)));
  harvested = await harvestTrace([join(root, 'logs')], {});
  summary = await study(harvested, join(root, 'study'));
  await exportGate(join(root, 'study/run'), { out: gate });
}, 400_000);
afterAll(() => rmSync(root, { recursive: true }));

const newLog = () => join(folderWith(), 'log.jsonl');
const decisionsIn = (log) => readLines(log).filter(({ state }) => state);

test('a replay gives the states and labels of the harvest, and the decisions of the run', async () => {
  const log = newLog();
  const send = loadExtension({ compaction: { gate, shadow: true, log } });
  for (let seed = 0; seed < SESSIONS; seed++) {
    const messages = piMessages(scriptedTask(seed));
    // Some sessions are seen before every request, and the others as if they were resumed.
    for (let end = seed < 3 ? 1 : messages.length; end <= messages.length; end += 2)
      expect(
        await send('context', { messages: messages.slice(0, end) }, `s${seed}`),
      ).toBeUndefined();
  }
  await send('session_shutdown');

  const byPath = (rows) => new Map(rows.map((row) => [row.state.args.path, row]));
  const [replayed, live] = [byPath((await harvestLog(log)).rows), byPath(decisionsIn(log))];
  expect(decisionsIn(log)).toHaveLength(SESSIONS * 27);
  expect(harvested.rows).toHaveLength(SESSIONS * 27);
  for (const { state, label, output_chars } of harvested.rows)
    expect(replayed.get(state.args.path)).toMatchObject({
      state,
      label: label === 'needed' ? 'yes' : 'no',
      output_chars,
    });

  const pathOf = new Map(harvested.rows.map(({ id, state }) => [id, state.args.path]));
  const tested = readLines(join(root, 'study/run/decisions.jsonl'))
    .filter(({ candidate, split }) => candidate === 'history' && split === 'test')
    .map((recorded) => ({ recorded, now: live.get(pathOf.get(recorded.item)) }));
  for (const { recorded, now } of tested) {
    expect(now.answer).toBe(recorded.answer);
    expect(now.confidence).toBeCloseTo(recorded.confidence, 5);
  }
  const size = (rows) => rows.reduce((sum, { now }) => sum + now.size, 0);
  const saved = size(tested.filter(({ now }) => now.shortcut)) / size(tested);
  expect(saved).toBeGreaterThan(0.5);
  expect(saved).toBeCloseTo(summary.measures.saved.estimate, 12);
});

testWith(
  ['harnesses'],
  'the shadow log of real pi has the states of its session file',
  async () => {
    const log = newLog();
    const options = JSON.stringify({ compaction: { gate, shadow: true, log, apply: 'batch' } });
    const { requests, sessions } = await runHarness('pi', scriptedTask(100), options);
    expect(JSON.stringify(requests.at(-1))).not.toContain('[Pruned');
    const { rows } = await harvestTrace([sessions], {});
    expect(rows.map(({ state }) => state)).toEqual(decisionsIn(log).map(({ state }) => state));

    // A study needs a second session. Replaying one is quicker than starting pi again.
    const send = loadExtension({ compaction: { gate, shadow: true, log } });
    await send('context', { messages: piMessages(scriptedTask(101)) });
    await send('session_shutdown');
    const { measures } = await study(await harvestLog(log), folderWith());
    // The first session trains, and the later one is the test.
    expect(measures.saved.n).toBe(27);
  },
);
