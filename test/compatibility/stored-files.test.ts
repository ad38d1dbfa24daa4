import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { amendSpec, listRuns, loadGate, runSpec, verifyRun } from '../../src/index.js';
import { harvestLog } from '../../src/workflows/harvest/log/harvest-log.js';
import { labelSpec } from '../../src/workflows/label/label-spec.js';
import { monitorGate } from '../../src/workflows/monitor/monitor-gate.js';
import { readLines } from '../gate/helpers.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';

// The kinds of file that format 2 added, as that version wrote them from rows drawn at random.
// If a test fails, fix the code.
function released(name) {
  const folder = folderWith();
  cpSync(join(ROOT, 'test/compatibility/fixtures/format-2', name), folder, { recursive: true });
  return (file) => join(folder, file);
}

test('a label log gives the labels that were locked, and its sheet adds nothing', async () => {
  const at = released('labels');
  const { added, splits } = await labelSpec(at('spec.yaml'), { import: at('sheet.csv') });
  expect(added).toBe(0);
  expect(splits).toEqual({
    train: { labelled: 6, model_labelled: 6, pending: 0, skipped: 0, unlabelled: 0 },
    test: { labelled: 7, model_labelled: 0, pending: 0, skipped: 1, unlabelled: 4 },
  });
  await expect(amendSpec(at('spec.yaml'), { reason: 'None.' })).rejects.toThrow('nothing to amend');
});

test('a sheet gives its labels to a dataset that has no label log', async () => {
  const at = released('labels');
  const fromSheet = () =>
    readLines(at('spec.labels.jsonl')).filter(({ source }) => source === 'sheet');
  const stored = fromSheet();
  rmSync(at('spec.labels.jsonl'));
  expect((await labelSpec(at('spec.yaml'), { import: at('sheet.csv') })).added).toBe(12);
  expect(fromSheet()).toEqual(stored);
});

test('a run that stopped early verifies', async () => {
  await expect(verifyRun(released('runs')('sequential'))).resolves.toMatchObject({
    verdicts: { H1: 'GO' },
  });
});

test('a paused run resumes with its decisions, on a ledger that joins two branches', async () => {
  const at = released('runs');
  const before = readLines(at('paused/decisions.jsonl'));
  const { summary } = await runSpec(at('spec.yaml'), { out: at('paused') });
  const stored = JSON.parse(readFileSync(at('sequential/summary.json'), 'utf8'));
  expect(readLines(at('paused/decisions.jsonl')).slice(0, 12)).toEqual(before);
  expect(summary.sequential).toMatchObject({ rows: stored.sequential.rows, of: 120 });
  expect(summary.measures.right.lower).toBeCloseTo(stored.measures.right.lower, 9);
  expect((await listRuns(at('spec.yaml'))).runs).toHaveLength(3);
});

test.each(['approval', 'cascade'])('the %s gate gives the answers in its log', async (name) => {
  const at = released(name);
  const logged = readLines(at('log.jsonl')).filter((line) => 'state' in line);
  const essentials = ({ answer, probability, tier, shortcut, stage }) => ({
    ...{ answer, probability, tier, shortcut, stage },
  });
  const gate = loadGate(at('gate'));
  const decided = await Promise.all(logged.map(({ state }) => gate.decide(state)));
  await gate.close();
  expect(decided.map(essentials)).toEqual(logged.map(essentials));
  expect(new Set(decided.map(({ tier }) => tier)).size).toBe(2);
});

// Processors may round an int8 model's sums differently.
test('an int8 gate with neighbours and an early exit gives the answers in its log', async () => {
  const at = released('encoder');
  const logged = readLines(at('log.jsonl'));
  expect(logged).toHaveLength(6);
  const gate = loadGate(at('gate'));
  for (const { state, answer, probability } of logged) {
    const decision = await gate.decide(state);
    expect(decision.answer).toBe(answer);
    expect(decision.probability).toBeCloseTo(probability, 2);
  }
  await gate.close();
});

test("a hook's log, with its outcomes and its audit sheet, is monitored and harvested", async () => {
  const at = released('approval');
  const options = { labels: [at('audit.csv')], auditShare: 1 };
  expect(await monitorGate(at('gate'), at('log.jsonl'), options)).toMatchObject({
    decisions: 4,
    audit: { labelled: 4, pending: [] },
    limits: [{ measure: 'harm', rate: { estimate: 0, n: 2 } }],
  });
  const { rows } = await harvestLog(at('log.jsonl'), { outcomes: at('audit.csv') });
  expect(rows.map(({ label }) => label)).toEqual(['yes', 'no', 'no', 'yes']);
});
