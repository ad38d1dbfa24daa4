import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  compareRun,
  exportGate,
  loadGate,
  lockSpec,
  runSpec,
  verifyRun,
} from '../../../src/index.js';
import { seededRandom } from '../../../src/stats/random.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { times } from '../study.js';
import { block, gated } from './studies.js';

const APPROVAL = { type: 'approval', shortcut: 'a' };
/** `count` rows with this label, at this probability of "b", the safe answer. */
const at = (count, risk, label) =>
  times(count, { answer: risk > 0.5 ? 'b' : 'a', probabilities: [1 - risk, risk], label });
const harmGate = async ({ gate = {}, spec = {}, ...study }) =>
  (
    await gated({
      gate: { max_harm: 0.05, ...gate },
      spec: { point: APPROVAL, ...spec },
      ...study,
    })
  ).gate;

// By hand: P(at most 1 of 100 | 5%) is 0.037, and P(at most 2) is 0.118, so one harmful row may pass.
const ROWS = [
  ...[...at(50, 0.1, 'a'), ...at(1, 0.2, 'b'), ...at(30, 0.6, 'a')],
  ...[...at(1, 0.7, 'b'), ...at(20, 0.8, 'a'), ...at(98, 0.9, 'b')],
];

test('the threshold stops below the first harmful row too many, even past the top answer', async () => {
  const { candidates, recommendation, guarantee } = await harmGate({ calibration: { x: ROWS } });
  expect(candidates.x).toMatchObject({
    policy: { shortcut: { max_risk: 0.6, per_size: false } },
    harm: { estimate: 1 / 100, n: 100 },
    saving: { estimate: 81 / 200 },
    selective_error: { estimate: 1 / 81 },
  });
  expect(recommendation).toBe(
    'Use x: on the test rows it stops 20.0% of the safe commands, catches 99.0% of the risky ones and lets 1.0% through, against a limit of 5.0%.',
  );
  expect(guarantee).toMatchObject({ holds: true, exact: true });
});

test('58 harmful rows are too few at 5%, and 59 are enough', async () => {
  const withHarmful = async (count) =>
    (await harmGate({ calibration: { x: [...at(41, 0.1, 'a'), ...at(count, 0.9, 'b')] } }))
      .candidates.x;
  expect(await withHarmful(58)).toMatchObject({ threshold: null, rows_needed: 101 });
  expect(await withHarmful(59)).toMatchObject({ threshold: 0.1, qualifies: true });
});

test('several shortcut answers add their probabilities, and a failure keeps the safe path', async () => {
  const row = (count, label, probabilities) => times(count, { answer: 'c', label, probabilities });
  const x = [...row(20, 'a', [0.3, 0.3, 0.4]), ...row(70, 'c', [0.4, 0, 0.6])];
  const { candidates } = await harmGate({
    calibration: { x: [...x, ...times(10, { failure: 'timeout', label: 'b' })] },
    question: { options: ['a', 'b', 'c'] },
    spec: { point: { type: 'issue-priority', shortcut: ['a', 'b'] } },
  });
  expect(candidates.x).toMatchObject({ threshold: 0.4, saving: { estimate: 0.2 } });
});

test('the threshold stops where a higher one would add only harm', async () => {
  const x = [...at(400, 0.1, 'a'), ...at(30, 0.8, 'b'), ...at(1000, 0.9, 'b')];
  expect((await harmGate({ calibration: { x } })).candidates.x).toMatchObject({
    threshold: 0.1,
    harm: { estimate: 0 },
  });
});

test('with max_error too, the stricter limit decides', async () => {
  const x = [...at(400, 0.1, 'a'), ...at(30, 0.3, 'b'), ...at(5, 0.3, 'a'), ...at(1000, 0.9, 'b')];
  expect((await harmGate({ calibration: { x } })).candidates.x.threshold).toBe(0.3);
  const both = await harmGate({ calibration: { x }, gate: { max_error: 0.05 } });
  expect(both.candidates.x.threshold).toBe(0.1);
});

test('a gate whose test estimate is over the limit is not recommended', async () => {
  const test = { x: [...at(50, 0.1, 'a'), ...at(1, 0.2, 'b'), ...at(9, 0.9, 'b')] };
  const { recommended, candidates } = await harmGate({ calibration: { x: ROWS }, test });
  expect(recommended).toBeNull();
  expect(candidates.x.never_acts).toBe(
    'its harm on the test rows is 10.0%, over the limit of 5.0%',
  );
});

test('a constant answer is not recommended, however rarely it errs', async () => {
  const x = [...block(298, 0.99), ...block(2, 0.99, 0, { label: 'b' })];
  const { gate } = await gated({
    gate: { max_error: 0.05 },
    calibration: { x },
  });
  expect(gate.recommended).toBeNull();
  expect(gate.candidates.x.never_acts).toBe('it gives every item the same answer');
});

test('an exported compaction gate prunes exactly the rows that compare counted', async () => {
  const random = seededRandom(3);
  const rows = (split, count) =>
    Array.from({ length: count }, (_, row) => {
      const risk = Math.round(random() ** 2 * 1000) / 1000;
      const chars = row === 0 ? 0 : Math.ceil(10 ** (1 + 3 * random()));
      return { id: `${split}${row}`, risk, chars, label: random() < risk ? 'yes' : 'no' };
    });
  const [calibration, held] = [rows('c', 400), rows('t', 300)];
  const folder = folderWith({
    'calibration.jsonl': jsonl(calibration),
    'test.jsonl': jsonl(held),
    'own.mjs': 'export default (state) => ({ needed: Number(state.risk ?? state) });',
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'prune', intervals: { resamples: 1000 } },
      dataset: { calibration: 'calibration.jsonl', test: 'test.jsonl', id: 'id', state: ['risk'] },
      questions: { needed: { type: 'noul', instructions: 'Needed?', label: 'label' } },
      point: { type: 'compaction', shortcut: 'no', size: 'chars', unit: 'characters' },
      candidates: {
        own: { kind: 'module', path: 'own.mjs' },
        largest: { kind: 'column', column: 'chars', yes_when: 'low', fit: false },
      },
      calibration: { method: 'temperature' },
      gate: { max_harm: 0.2, reversible: true, verifier: 'The tool can be called again.' },
    }),
  });
  const run = join(folder, 'run');
  await lockSpec(join(folder, 'spec.yaml'));
  const { gate: comparison } = (await runSpec(join(folder, 'spec.yaml'), { out: run })).summary;
  const { own, largest } = comparison.candidates;
  expect(comparison.recommended).toBe('own');
  expect([own, largest].map(({ policy }) => policy.shortcut.per_size)).toEqual([true, false]);
  await verifyRun(run);

  // The study has no requests, so it does not show that pruning lowers the bill.
  expect(comparison.advice.code).toBe('shadow');
  await exportGate(run, { out: join(folder, 'gate'), uncertified: true });
  const gate = loadGate(join(folder, 'gate'));
  const pruned = [];
  for (const row of held) {
    const { shortcut } = await gate.decide({ risk: row.risk }, { size: row.chars });
    expect(shortcut).toBe(row.risk / row.chars <= own.threshold);
    if (shortcut) pruned.push(row);
  }
  const chars = (list) => list.reduce((sum, row) => sum + row.chars, 0);
  const needed = (list) => list.filter(({ label }) => label === 'yes').length;
  expect(own.saving.estimate).toBeCloseTo(chars(pruned) / chars(held), 12);
  expect(own.harm.estimate).toBe(needed(pruned) / needed(held));
  expect(pruned.some(({ risk }) => risk > 0.5)).toBe(true);
  await expect(gate.decide({ risk: 0.1 })).rejects.toThrow('size in characters');
  await gate.close();

  const byHand = await compareRun(run, { gate: { threshold: 1 } });
  expect(byHand.candidates.own.saving.estimate).toBe(1);
  expect(byHand).toMatchObject({ status: 'exploratory', guarantee: { holds: false } });
  const byError = await compareRun(run, { gate: { max_error: 0.3 } });
  expect(byError.settings.max_harm).toBeUndefined();
  expect(byError.recommendation).toContain('Nothing limits that harm');

  // The lock allows 20% harm, but no threshold can be shown to keep it under 0.1%.
  await exportGate(run, {
    out: join(folder, 'strict'),
    candidate: 'own',
    gate: { max_harm: 0.001 },
  });
  const strict = JSON.parse(readFileSync(join(folder, 'strict/gate.json'), 'utf8'));
  expect(strict.never_acts).toBe('no threshold keeps to its limit');
});
