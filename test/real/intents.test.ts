import { join } from 'node:path';
import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { folderWith } from '../helpers/folder.js';
import { shipped, testWith } from '../helpers/resources.js';

testWith(['data', 'weights'], 'the baselines reach their accuracy on Banking77', async () => {
  const { summary } = await runSpec(shipped('banking77-baselines'), { out: folderWith() });
  const { lexical_accuracy, encoder_accuracy } = summary.measures;
  expect(lexical_accuracy.n).toBe(3080);
  expect(lexical_accuracy.estimate).toBeGreaterThanOrEqual(0.91);
  expect(encoder_accuracy.estimate).toBeGreaterThanOrEqual(0.925);
});

// The shipped spec's encoder would take a third of CI's time. results/clinc150 has one.
const CLINC = `prereg: 1
id: clinc
dataset: { use: clinc150, calibration: 0 }
candidates: { lexical: { kind: lexical, c: 100 } }
measures:
  in_scope: { metric: accuracy, of: lexical, where: { label: { not: oos } } }
  oos_recall: { metric: recall, of: lexical, option: oos }
`;

testWith(['data'], 'CLINC150 is scored in scope and out of it', async () => {
  const folder = folderWith({ 'spec.yaml': CLINC });
  const options = { out: join(folder, 'out'), explore: true };
  const { in_scope, oos_recall } = (await runSpec(join(folder, 'spec.yaml'), options)).summary
    .measures;
  expect([in_scope.n, oos_recall.n]).toEqual([4500, 1000]);
  // scikit-learn's TF-IDF with logistic regression gets 92.3%.
  expect(in_scope.upper).toBeGreaterThan(0.923);
});
