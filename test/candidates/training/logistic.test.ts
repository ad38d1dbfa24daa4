import { expect, test } from 'vitest';
import { withMatrices } from '../../../src/candidates/onnx/matrices.js';
import { denseMethod } from '../../../src/candidates/training/dense-method.js';
import { denseIndices, predict } from '../../../src/candidates/training/linear.js';
import { LogisticSolver } from '../../../src/candidates/training/logistic.js';
import { SPARSE_METHOD } from '../../../src/candidates/training/method.js';
import { seededRandom } from '../../../src/stats/random.js';
import oracle from './logistic-oracle.json';

const X = oracle.rows;
// scikit-learn's LogisticRegression(C, fit_intercept=False, tol=1e-12).coef_.T, on X and a column
// of ones. The classes are balanced, so the log priors shift all intercepts alike, by ln 1/3.
const WEIGHTS = {
  0.3: [
    0.23938, -0.3315, 0.09212, -0.04827, 0.30068, -0.25241, -0.35689, 0.01566, 0.34123, -0.37108,
    0.07654, 0.29454, 0.26046, -0.39815, 0.13769, -0.03647, 0.08957, -0.0531,
  ],
  10: [
    0.90738, -1.07489, 0.16751, -0.18731, 0.88236, -0.69505, -1.11454, -0.66341, 1.77795, -2.59701,
    0.71871, 1.8783, 0.93972, -2.31304, 1.37332, -0.81135, 1.23481, -0.42346,
  ],
};

const dense = X.map((x) => ({ indices: denseIndices(5), values: Float32Array.from(x) }));
const sparse = dense.map(({ indices, values }) => ({
  indices: indices.filter((index) => values[index] !== 0),
  values: values.filter((value) => value !== 0),
}));
const setOf = (rows, labels = X.map((_, row) => row % 3)) => ({
  rows,
  labels,
  features: 5,
  classes: 3,
});

test.each([
  ['dense', dense],
  ['sparse', sparse],
])('%s rows give the weights of scikit-learn, from a cold or a warm start', (_, rows) => {
  const solver = new LogisticSolver(setOf(rows), seededRandom(1));
  for (const c of [0.3, 10, 0.3]) {
    const { head, converged } = solver.fit(c, 1e-10);
    expect(converged).toBe(true);
    head.weights.forEach((weight, at) => {
      expect(weight - (at >= 15 ? Math.log(1 / 3) : 0)).toBeCloseTo(WEIGHTS[c][at], 3);
    });
  }
});

test('a strong penalty leaves the base rates, with half a row added to each class', () => {
  const solver = new LogisticSolver(
    setOf(
      dense,
      X.map((_, row) => (row < 9 ? 0 : 1)),
    ),
    seededRandom(1),
  );
  solver.fit(1);
  const probabilities = predict(solver.fit(1e-6).head, dense[0]);
  [9.5, 3.5, 0.5].forEach((count, k) => expect(probabilities[k]).toBeCloseTo(count / 13.5, 3));
});

test('a fit that runs out of passes says so', () => {
  const twins = setOf(X.map(() => dense[0]));
  expect(new LogisticSolver(twins, seededRandom(1)).fit(1e6).converged).toBe(false);
});

test('a head restored from whitened rows predicts the same from raw rows', async () => {
  const { set, head, restored } = await withMatrices(1, async (matrices) => {
    const { set, restore } = await denseMethod(matrices).prepare(setOf(dense));
    const { head } = new LogisticSolver(set, seededRandom(1)).fit(10);
    return { set, head, restored: await restore(head) };
  });
  dense.forEach((row, index) => {
    const expected = predict(head, set.rows[index]);
    predict(restored, row).forEach((p, k) => expect(p).toBeCloseTo(expected[k], 5));
  });
});

test.each([0.3, 10])(
  "L-BFGS in ONNX Runtime reaches scikit-learn's weights at c = %d",
  async (c) => {
    const { head, converged } = await withMatrices(1, async (matrices) =>
      denseMethod(matrices)
        .solver(setOf(dense), seededRandom(1), () => {})
        .fit(c, 1e-6),
    );
    expect(converged).toBe(true);
    WEIGHTS[c]
      .slice(0, 15)
      .forEach((weight, at) => expect(Math.abs(head.weights[at] - weight)).toBeLessThan(0.02));
  },
);

const weightedSet = { ...setOf(dense, oracle.labels), weights: oracle.weights };
const probabilitiesOf = (head) => dense.flatMap((row) => [...predict(head, row)]);

test("with class weights, the sparse method gives scikit-learn's probabilities", async () => {
  const { head } = await SPARSE_METHOD.solver(weightedSet, seededRandom(1), () => {}).fit(
    10,
    1e-10,
  );
  expect(probabilitiesOf(head)).toEqual(oracle.raw.map((share) => expect.closeTo(share, 3)));
});

test("with class weights, the dense method gives scikit-learn's probabilities on whitened rows", async () => {
  const head = await withMatrices(1, async (matrices) => {
    const method = denseMethod(matrices);
    const { set, restore } = await method.prepare(weightedSet);
    return restore((await method.solver(set, seededRandom(1), () => {}).fit(10, 1e-7)).head);
  });
  expect(probabilitiesOf(head)).toEqual(oracle.whitened.map((share) => expect.closeTo(share, 2)));
});

test('with 300 classes, pooling the tail gives nearly the probabilities of the exact solver', () => {
  const random = seededRandom(2);
  const labels = Array.from({ length: 900 }, (_, row) => row % 300);
  // A row has its class's own feature, one that ten classes share, and one at random.
  const rows = labels.map((label) => ({
    indices: Int32Array.of(label, 300 + (label % 30), 330 + Math.floor(50 * random())),
    values: Float32Array.of(0.6, 0.6, 0.5),
  }));
  const [exact, pooled] = [false, true].map((poolsTail) => {
    const set = { rows, labels, features: 380, classes: 300 };
    const { head } = new LogisticSolver(set, seededRandom(1), { poolsTail }).fit(30);
    return rows.map((row, at) => predict(head, row)[labels[at]]);
  });
  expect(Math.max(...exact.map((share, at) => Math.abs(share - pooled[at])))).toBeLessThan(0.05);
});
