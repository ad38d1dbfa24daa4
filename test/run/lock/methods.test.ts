import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { amendSpec, lockSpec, runSpec, verifyRun } from '../../../src/index.js';
import { untouchedBetween } from '../../../src/run/untouched.js';
import { ROOT } from '../../helpers/cli.js';
import { folderWith } from '../../helpers/folder.js';

test('an old lock keeps its methods until it is amended, and its original verdicts keep them', async () => {
  const folder = folderWith();
  cpSync(join(ROOT, 'test/compatibility/fixtures/format-1'), folder, { recursive: true });
  const spec = join(folder, 'spec.yaml');
  const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  expect(await lockSpec(spec)).toMatchObject({ created: false });
  expect(read('spec.lock.json').resolved).not.toHaveProperty('methods');

  const { changes } = await amendSpec(spec, { reason: 'New intervals.', updateMethods: true });
  expect(changes).toContain('the statistical methods changed from version 1 to 2');
  expect(read('spec.lock.json')).toMatchObject({ format: 2, resolved: { methods: 2 } });
  const { summary } = await runSpec(spec, { out: join(folder, 'amended') });
  const { lower, upper, method } = read('run/summary.json').measures.recorded_ece;
  expect(summary.original.measures.recorded_ece).toMatchObject({ lower, upper, method });
});

test("the old methods' gate is not checked against the new methods' thresholds", async () => {
  const folder = folderWith();
  cpSync(join(ROOT, 'test/compatibility/fixtures/format-1'), folder, { recursive: true });
  const [spec, out] = [join(folder, 'gate-measure.yaml'), join(folder, 'amended')];
  await amendSpec(spec, { reason: 'New thresholds.', updateMethods: true });
  await runSpec(spec, { out });
  expect((await verifyRun(out)).not_recomputed).toContainEqual({
    key: 'original.measures.acts',
    reason: expect.stringContaining('was amended'),
  });
});

test('new methods train built-in models again, and ask again what release 1 scored as an error', () => {
  const path = join(ROOT, 'test/compatibility/fixtures/format-1/spec.lock.json');
  const before = JSON.parse(readFileSync(path, 'utf8'));
  before.resolved.candidates.jev = { kind: 'systemone', model: 'm-1' };
  const after = { ...before, resolved: { ...before.resolved, methods: 2 } };
  const call = { item: before.splits.test.ids[0], arm: 'base' };
  const decisions = [
    { ...call, candidate: 'words', answer: 'a' },
    { ...call, candidate: 'jev', answer: 'a' },
    { ...call, candidate: 'jev', failure: 'refusal' },
    { ...call, candidate: 'jev', failure: 'error' },
  ];
  expect(decisions.map(untouchedBetween(before, after))).toEqual([false, true, true, false]);
  expect(decisions.map(untouchedBetween(after, after))).toEqual([true, true, true, true]);
});
