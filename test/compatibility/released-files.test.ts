// Each folder was written by the version that introduced its format. If a test fails, fix the code.
// Figures are not compared, because a stored run is checked by its hashes and shown as recorded.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadGate, lockSpec, runSpec, verifyRun } from '../../src/index.js';
import { listRuns } from '../../src/workflows/history/list-runs.js';
import { labelSpec } from '../../src/workflows/label/label-spec.js';
import { monitorGate } from '../../src/workflows/monitor/monitor-gate.js';
import { node, parseLines, PREREG, readLines } from '../gate/helpers.js';
import { prereg, ROOT } from '../helpers/cli.js';
import { folderWith, jsonl } from '../helpers/folder.js';

const FIXTURES = join(ROOT, 'test/compatibility/fixtures');

function released(name) {
  const folder = folderWith();
  cpSync(join(FIXTURES, name), folder, { recursive: true });
  return (file) => join(folder, file);
}

const inBothFormats = (...names) =>
  names.flatMap((name) => [`format-1/${name}`, `format-2/${name}`]);

async function expectStudyToOpen(name) {
  const at = released(name);
  const { lock, status, hypotheses } = JSON.parse(readFileSync(at('run/summary.json'), 'utf8'));
  expect(await verifyRun(at('run'))).toMatchObject({
    lock,
    status,
    verdicts: { H1: hypotheses.H1.verdict },
  });
  const stored = readFileSync(at('spec.lock.json'));
  expect(await lockSpec(at('spec.yaml'))).toMatchObject({ created: false, digest: lock });
  expect(readFileSync(at('spec.lock.json'))).toEqual(stored);
}

test.each([
  ...inBothFormats('folds', 'stopped', 'amended', 'timestamps'),
  'format-1/columns',
  'format-2/updated-methods',
  'format-3/bill',
  'format-3/explored',
])('%s: its run verifies, and its lock still opens', expectStudyToOpen);

// Their encodings were guessed, so the lock's migration must find them.
test.each(inBothFormats('encodings'))(
  '%s: its run verifies, and its lock still opens',
  expectStudyToOpen,
);

test('a run of format 1 verifies after its lock was amended to format 2', async () => {
  const at = released('format-2/updated-methods');
  expect(await verifyRun(at('first'))).toMatchObject({ status: 'confirmatory' });
});

test.each(inBothFormats('timestamps'))('%s: only its own authority dates it', async (name) => {
  const verify = (authority) =>
    verifyRun(released(name)('run'), { tsaCa: join(FIXTURES, authority, 'root.pem') });
  await expect(verify(name)).resolves.toMatchObject({ status: 'confirmatory' });
  const other = inBothFormats('timestamps').find((one) => one !== name);
  await expect(verify(other)).rejects.toMatchObject({ exitCode: 3 });
});

test('a paused run of format 1 resumes with its decisions, and then verifies', async () => {
  const at = released('format-1/paused');
  expect(await lockSpec(at('spec.yaml'))).toMatchObject({ created: false });
  const before = readLines(at('run/decisions.jsonl'));
  expect(before).toHaveLength(16);
  await runSpec(at('spec.yaml'), { out: at('run') });
  const after = readLines(at('run/decisions.jsonl'));
  expect(after).toHaveLength(24);
  expect(after.slice(0, 16)).toEqual(before);
  await expect(verifyRun(at('run'))).resolves.toMatchObject({ status: 'confirmatory' });
});

function expectLogged(decisions, logged, digits) {
  const near = (value) => expect.closeTo(value, digits);
  expect(logged.length).toBeGreaterThan(3);
  expect(decisions).toMatchObject(
    logged.map(({ answer, tier, confidence, probabilities }) => ({
      answer,
      tier,
      confidence: near(confidence),
      probabilities: Object.fromEntries(
        Object.entries(probabilities).map(([option, share]) => [option, near(share)]),
      ),
    })),
  );
}

test.each([
  ['format-1/gate', 'format-1/served', 12],
  // Processors may round a transformer's sums differently.
  ['format-1/encoder/gate', 'format-1/encoder', 5],
  ['format-2/standalone/gate', 'format-2/standalone', 12],
  ['format-3/standalone/gate', 'format-3/standalone', 12],
  ['format-3/encoder/gate', 'format-3/encoder', 2],
])('%s gives the answers in the log of %s', async (folder, name, digits) => {
  const logged = readLines(join(FIXTURES, name, 'log.jsonl'));
  const gate = loadGate(join(FIXTURES, folder));
  const decisions = await Promise.all(logged.map(({ state }) => gate.decide(state)));
  await gate.close();
  expectLogged(decisions, logged, digits);
});

test.each([2, 3])('a standalone gate of format %d runs with Node alone', (format) => {
  const at = released(`format-${format}/standalone`);
  const logged = readLines(at('log.jsonl'));
  const input = jsonl(logged.map(({ id, state }) => ({ id, state })));
  const { code, stdout } = node([at('gate/gate.mjs')], input);
  expect(code).toBe(0);
  expectLogged(parseLines(stdout), logged, 12);
});

test('a ledger of format 3 still knows which test rows were explored', async () => {
  const at = released('format-3/explored');
  const { summary } = await runSpec(at('spec.yaml'), { out: at('again') });
  expect(summary.status).toBe('exploratory');
});

test('a label log of format 3 gives the labels that were locked', async () => {
  const at = released('format-3/labels');
  expect(await lockSpec(at('spec.yaml'))).toMatchObject({ created: false });
  expect((await labelSpec(at('spec.yaml'), { import: at('sheet.csv') })).added).toBe(0);
});

test('compaction gates of format 3 keep their schedule, and only the certified one acts', () => {
  const [model, rule] = ['gate', 'rule'].map((name) =>
    loadGate(join(FIXTURES, 'format-3/bill', name)),
  );
  expect(model.point.schedule).toEqual({ apply: 'cold', repay: 3, every: 10, keep: 3 });
  expect([model.shadow, rule.shadow].map(Boolean)).toEqual([false, true]);
});

test('a decision log of format 1 can be monitored, and written on', async () => {
  const at = released('format-1/served');
  const gate = join(FIXTURES, 'format-1/gate');
  expect(await monitorGate(gate, at('log.jsonl'), {})).toMatchObject({ decisions: 6 });
  const before = readLines(at('log.jsonl'));
  const input = jsonl([{ id: 'new', state: 'refund' }]);
  expect(node([PREREG, 'decide', gate, '--log', at('log.jsonl')], input).code).toBe(0);
  expect(readLines(at('log.jsonl'))).toMatchObject([...before, { id: 'new', answer: 'billing' }]);
});

test('naming the encoding that was guessed keeps the lock', async () => {
  const at = released('format-2/encodings');
  const spec = readFileSync(at('spec.yaml'), 'utf8');
  const named = spec.replace(
    /^dataset:( \{)?/m,
    (start, flow) => `${start}${flow ? ' ' : '\n  '}encoding: windows-1252${flow ? ',' : ''}`,
  );
  expect(named).not.toBe(spec);
  writeFileSync(at('spec.yaml'), named);
  const { summary } = await runSpec(at('spec.yaml'), { out: at('again') });
  expect(summary.status).toBe('confirmatory');
  await verifyRun(at('again'));
});

test("a verdict that today's methods change is shown beside the recorded one", async () => {
  const at = released('format-1/stopped');
  const { code, stdout } = await prereg(at('.'), 'verify', 'run');
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining('H1 GO (AMBIGUOUS by the current methods)'),
  ]);
  const shown = await prereg(at('.'), 'report', 'run');
  expect(shown.stdout).toMatch(/AMBIGUOUS[^]*The run recorded GO/);
  expect((await listRuns(at('spec.yaml'))).runs[0].verdicts).toEqual({ H1: 'GO' });
});

test('a gate whose test rows broke its limit keeps its answers, and loses its act tier', async () => {
  const logged = readLines(join(FIXTURES, 'format-1/fields/log.jsonl'));
  expect(logged.map(({ tier }) => tier)).toContain('act');
  const gate = loadGate(join(FIXTURES, 'format-1/fields/gate'));
  const decisions = await Promise.all(logged.map(({ state }) => gate.decide(state)));
  await gate.close();
  const asking = logged.map((line) => (line.tier === 'act' ? { ...line, tier: 'ask' } : line));
  expectLogged(decisions, asking, 12);
});
