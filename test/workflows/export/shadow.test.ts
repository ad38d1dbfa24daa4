import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDigest } from '../../../src/gate/gate-file.js';
import { loadGate } from '../../../src/gate/load-gate.js';
import { compareRun } from '../../../src/workflows/compare/open-gated.js';
import { FOLDS, gatedRun, OWN } from './gated-run.js';

async function tiers(folder, testRows) {
  const gate = loadGate(folder);
  const decisions = await Promise.all(testRows().map(({ text }) => gate.decide(text)));
  await gate.close();
  return { gate, decisions, acts: decisions.filter(({ tier }) => tier === 'act').length };
}

test('a gate from folds runs in shadow, unless it is exported as uncertified', async () => {
  const { run, out, exported, testRows } = await gatedRun({ kind: 'lexical' }, FOLDS);
  expect((await compareRun(run)).recommendation).toMatch(
    /^Run it in shadow.*calibration split of about 300 rows/,
  );
  expect((await exported()).shadow).toContain('other models and thresholds');
  const shadow = await tiers(out, testRows);
  expect(shadow.acts).toBe(0);
  expect(shadow.gate.shadow).toContain('calibration split');

  const { folder } = await exported({ out: `${out}-forced`, uncertified: true });
  const forced = await tiers(folder, testRows);
  expect(forced.acts).toBe(shadow.decisions.filter(({ would_act }) => would_act).length);
  expect(forced.acts).toBeGreaterThan(0);
  expect([forced.gate.shadow, forced.gate.uncertified]).toEqual([undefined, shadow.gate.shadow]);
});

test.each([
  [
    'from folds',
    { holds: false, notes: ['There is no calibration split, so nothing is guaranteed.'] },
    0.1,
    false,
  ],
  ['void, with an upper bound over its limit', { holds: false, notes: [] }, 0.2, false],
  ['void, with an upper bound within its limit', { holds: false, notes: [] }, 0.1, true],
  ['guaranteed', { holds: true, notes: [] }, 0.2, true],
])('a stored gate of format 2, %s', async (_, guarantee, upper, acts) => {
  const { out, exported, testRows } = await gatedRun(OWN);
  await exported();
  const before = await tiers(out, testRows);
  const stored = JSON.parse(readFileSync(join(out, 'gate.json'), 'utf8'));
  Object.assign(stored.evidence, { guarantee }).test.selective_error.upper = upper;
  writeFileSync(
    join(out, 'gate.json'),
    JSON.stringify(withDigest({ ...stored, format: 2, digest: undefined })),
  );
  const after = await tiers(out, testRows);
  expect(before.acts).toBeGreaterThan(0);
  expect(after.acts).toBe(acts ? before.acts : 0);
  const answers = ({ decisions }) =>
    decisions.map(({ answer, probability }) => [answer, probability]);
  expect(answers(after)).toEqual(answers(before));
});
