import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDigest } from '../../../src/gate/gate-file.js';
import { loadGate } from '../../../src/gate/load-gate.js';
import { exportGate, lockSpec, runSpec } from '../../../src/index.js';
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

test('a run that failed a check supports no gate, whatever the flags', async () => {
  // A third of the rows are mixed, so no candidate is right on 99.9%.
  const { run, out, exported, testRows } = await gatedRun(OWN, { checks: ['right > 0.999'] });
  const gate = { max_error: 0.2 };
  expect((await compareRun(run, { gate })).recommendation).toMatch(/in shadow.*"right > 0.999"/);
  expect((await exported()).shadow).toContain('failed its validity check');
  expect((await tiers(out, testRows)).acts).toBe(0);
});

test('an exploration supports no gate, and nor does a later lock on its rows', async () => {
  const { root, out, exported, testRows } = await gatedRun(OWN);
  expect((await exported()).shadow).toBeUndefined();
  const spec = join(root, 'study/spec.yaml');
  for (const [name, options] of [
    ['explored', { explore: true, on: 'test' }],
    ['locked', {}],
  ]) {
    rmSync(join(root, 'study/spec.lock.json'));
    await lockSpec(spec);
    await runSpec(spec, { ...options, out: join(root, name) });
    const { gate } = JSON.parse(readFileSync(join(root, name, 'summary.json'), 'utf8'));
    expect(gate.recommendation).toMatch(/^Run it in shadow.*is exploratory/);
    const { folder } = await exportGate(join(root, name), { out: `${out}-${name}` });
    expect((await tiers(folder, testRows)).acts).toBe(0);
  }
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
