import { join } from 'node:path';
import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { folderWith } from '../helpers/folder.js';
import { testWith } from '../helpers/resources.js';

const SPEC = `prereg: 1
id: lexical-calibration
dataset: { use: banking77, calibration: 0.1 }
candidates: { lexical: { kind: lexical } }
calibration: { method: temperature }
gate: { max_error: 0.05 }
`;

testWith(['data'], 'on Banking77, lexical recalibrates, and gates 75% at 5% error', async () => {
  const folder = folderWith({ 'spec.yaml': SPEC });
  const options = { out: join(folder, 'out'), explore: true, on: 'test' };
  const { summary } = await runSpec(join(folder, 'spec.yaml'), options);
  const { before, after } = summary.candidates.lexical.recalibration.questions.intent;
  expect(after.ece.n).toBe(3080);
  expect(after.ece.estimate).toBeLessThanOrEqual(0.025);
  expect(after.ece.estimate).not.toBe(before.ece.estimate);

  const { coverage, selective_error } = summary.gate.candidates.lexical;
  expect(coverage.estimate).toBeGreaterThanOrEqual(0.75);
  expect(selective_error.estimate).toBeLessThanOrEqual(0.05);
});
