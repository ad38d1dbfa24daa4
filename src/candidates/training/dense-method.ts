import type { Matrices } from '../onnx/matrices.js';
import { minimise, type Objective } from './lbfgs.js';
import type { Method, Solver } from './method.js';
import { logPriors, type TrainingSet } from './training-set.js';
import { fitWhitening, whitened, type FittedWhitening } from './whiten.js';

export interface DenseMethod extends Method {
  whiten(set: TrainingSet): Promise<FittedWhitening>;
}

const TOLERANCE = 1e-3;
/**
 * The value of the intercept's column, which is about that of a whitened feature. With 1, the
 * intercepts would have far more curvature than the other weights, and L-BFGS would be slower.
 */
const INTERCEPT = 1 / 16;

/** Whitens embeddings and fits a head to them, with the large matrix products in ONNX Runtime. */
export function denseMethod(matrices: Matrices): DenseMethod {
  return {
    whiten: (set) => fitWhitening(set, matrices),
    prepare: async (set) => whitened(set, await fitWhitening(set, matrices)),
    solver: (set, _random, onPass) => matrixSolver(matrices, set, onPass),
  };
}

/** Minimises the objective of `LogisticSolver` by L-BFGS, and stops at the same duality gap. */
function matrixSolver(matrices: Matrices, set: TrainingSet, onPass: () => void): Solver {
  const { rows, labels, features, classes } = set;
  const inputs = {
    values: new Float32Array(rows.length * (features + 1)).fill(INTERCEPT),
    columns: features + 1,
  };
  rows.forEach(({ values }, row) => inputs.values.set(values, row * inputs.columns));
  const prior = new Float32Array(inputs.columns * classes);
  const intercepts = features * classes;
  prior.set(
    logPriors(set).map((log) => log / INTERCEPT),
    intercepts,
  );
  const point = prior.slice();

  const objectiveAt =
    (c: number): Objective =>
    async (weights, gradient) => {
      const { logShares, shares } = await matrices.softmax(inputs, {
        values: weights,
        columns: classes,
      });
      let loss = 0;
      labels.forEach((label, row) => {
        const weight = c * (set.weights?.[label] ?? 1);
        loss -= weight * logShares[row * classes + label]!;
        shares[row * classes + label]! -= 1;
        for (let at = row * classes; at < (row + 1) * classes; at++) shares[at]! *= weight;
      });
      gradient.set(await matrices.columnProducts(inputs, { values: shares, columns: classes }));
      for (let at = 0; at < weights.length; at++) {
        const penalty = at < intercepts ? 1 : INTERCEPT ** 2;
        const distance = weights[at]! - prior[at]!;
        gradient[at]! += penalty * distance;
        loss += (penalty * distance * distance) / 2;
      }
      onPass();
      return loss;
    };

  return {
    async fit(c, tolerance = TOLERANCE) {
      // The duality gap is about half the squared length of the gradient.
      const converged = await minimise(objectiveAt(c), point, 2 * c * tolerance * rows.length);
      const weights = point.map((weight, at) => (at < intercepts ? weight : INTERCEPT * weight));
      return { head: { classes, weights }, converged };
    },
  };
}
