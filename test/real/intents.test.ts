import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { folderWith } from '../helpers/folder.js';
import { shipped, testWith } from '../helpers/resources.js';

const measuresOf = async (name) =>
  (await runSpec(shipped(name), { out: folderWith() })).summary.measures;

testWith(['data', 'weights'], 'the baselines reach their accuracy on Banking77', async () => {
  const { lexical_accuracy, encoder_accuracy } = await measuresOf('banking77-baselines');
  expect(lexical_accuracy.n).toBe(3080);
  expect(lexical_accuracy.estimate).toBeGreaterThanOrEqual(0.91);
  expect(encoder_accuracy.estimate).toBeGreaterThanOrEqual(0.925);
});

testWith(['data', 'weights'], 'CLINC150 is scored in scope and out of it', async () => {
  const { lexical_in_scope, encoder_in_scope, encoder_oos_recall } =
    await measuresOf('clinc150-baselines');
  expect([encoder_in_scope.n, encoder_oos_recall.n]).toEqual([4500, 1000]);
  // scikit-learn's TF-IDF with logistic regression gets 92.3%.
  expect(lexical_in_scope.upper).toBeGreaterThan(0.923);
  expect(encoder_in_scope.lower).toBeGreaterThan(0.923);
});
