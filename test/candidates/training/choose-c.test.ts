import { expect, test } from 'vitest';
import { chooseC } from '../../../src/candidates/training/choose-c.js';
import { makeFolds } from '../../../src/candidates/training/folds.js';
import { SPARSE_METHOD } from '../../../src/candidates/training/method.js';
import { seededRandom } from '../../../src/stats/random.js';

test('folds hold each row once, and spread each label evenly', () => {
  const labels = Array.from({ length: 50 }, (_, row) => (row % 5 === 0 ? 1 : 0));
  const folds = makeFolds(labels, [], 5, seededRandom(1));
  expect(folds.flat().sort((a, b) => a - b)).toEqual([...labels.keys()]);
  expect(folds.map((fold) => fold.filter((row) => labels[row] === 1).length)).toEqual([
    2, 2, 2, 2, 2,
  ]);
});

// Each row's one feature names its group, so it predicts the label only where a group is split.
const groups = Array.from({ length: 200 }, (_, row) => row % 20);
const set = {
  rows: groups.map((group) => ({ indices: Int32Array.of(group), values: Float32Array.of(1) })),
  labels: groups.map((group) => group % 2),
  features: 20,
  classes: 2,
};

const fitting = { method: SPARSE_METHOD, seed: 1, onPass() {} };

test('memorising a group is rewarded only where groups are not declared', async () => {
  expect(await chooseC(set, [], fitting)).toEqual({ c: 300, held_out: 200 });
  expect((await chooseC(set, groups.map(String), fitting)).c).toBeLessThanOrEqual(30);
});

test('labels that are noise get a stronger penalty', async () => {
  const random = seededRandom(3);
  const noise = { ...set, labels: groups.map(() => (random() < 0.5 ? 0 : 1)) };
  expect((await chooseC(noise, [], fitting)).c).toBeLessThan(1);
});

test('one group cannot be folded', async () => {
  expect(
    await chooseC(
      set,
      groups.map(() => 'all'),
      fitting,
    ),
  ).toEqual({ c: 30, held_out: 0 });
});
