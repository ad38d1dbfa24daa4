import { join } from 'node:path';
import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { folderWith } from '../helpers/folder.js';
import { testWith } from '../helpers/resources.js';

const BANKING = `prereg: 1
id: banking
dataset: { use: banking77, calibration: 0 }
candidates:
  lexical: { kind: lexical }
  encoder: { kind: encoder, model: fast, threads: 1 }
measures:
  lexical_accuracy: { metric: accuracy, of: lexical }
  encoder_accuracy: { metric: accuracy, of: encoder }
`;

async function measuresOf(spec) {
  const folder = folderWith({ 'spec.yaml': spec });
  const options = { out: join(folder, 'out'), explore: true, on: 'test' };
  return (await runSpec(join(folder, 'spec.yaml'), options)).summary.measures;
}

testWith(['data', 'weights'], 'lexical and fast reach their accuracy on Banking77', async () => {
  const { lexical_accuracy, encoder_accuracy } = await measuresOf(BANKING);
  expect(lexical_accuracy.n).toBe(3080);
  expect(lexical_accuracy.estimate).toBeGreaterThanOrEqual(0.91);
  expect(encoder_accuracy.estimate).toBeGreaterThanOrEqual(0.925);
});

// A second encoder would make CI too slow. results/clinc150 has one.
const CLINC = `prereg: 1
id: clinc
dataset: { use: clinc150, calibration: 0 }
candidates: { lexical: { kind: lexical, c: 100 } }
measures:
  in_scope: { metric: accuracy, of: lexical, where: { label: { not: oos } } }
  oos_recall: { metric: recall, of: lexical, option: oos }
`;

testWith(['data'], 'CLINC150 is scored in scope and out of it', async () => {
  const { in_scope, oos_recall } = await measuresOf(CLINC);
  expect([in_scope.n, oos_recall.n]).toEqual([4500, 1000]);
  // scikit-learn's TF-IDF with logistic regression gets 92.3%.
  expect(in_scope.upper).toBeGreaterThan(0.923);
});
