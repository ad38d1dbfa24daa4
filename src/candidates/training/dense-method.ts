import type { Matrices, Matrix } from '../onnx/matrices.js';
import { minimise, type Objective } from './lbfgs.js';
import type { Row } from './linear.js';
import { DUAL_ASCENT, type Method, type Solver } from './method.js';
import { logPriors, type TrainingSet } from './training-set.js';
import {
  classMeans,
  dot,
  fitWhitening,
  PLAIN_PRODUCTS,
  whitened,
  type Products,
} from './whiten.js';

/** How heads are fitted to embeddings, which are whitened first. */
export interface DenseMethod extends Method {
  products: Products;
}

const TOLERANCE = 1e-3;
/**
 * The value of the intercept's column, which is about that of a whitened feature. With 1, the
 * intercepts would have far more curvature than the other weights, and L-BFGS would be slower.
 */
const INTERCEPT = 1 / 16;

function denseMethod(products: Products, solver: Method['solver']): DenseMethod {
  return {
    products,
    solver,
    prepare: async (set) => whitened(set, await fitWhitening(set, products)),
  };
}

/** The method of locks that release 1 wrote. It runs in JavaScript alone. */
export const PLAIN_DENSE_METHOD = denseMethod(PLAIN_PRODUCTS, (...given) =>
  DUAL_ASCENT.solver(...given),
);

/** Fits the same model, but leaves the large matrix products to ONNX Runtime. */
export function matrixMethod(matrices: Matrices): DenseMethod {
  const products: Products = {
    async scatter(set) {
      const means = classMeans(set);
      const residuals = stacked(set.rows, set.features, (row) => means[set.labels[row]!]!);
      return new Float64Array(await matrices.columnProducts(residuals, residuals));
    },
    async solveRows(rows, centre, factor) {
      const size = centre.length;
      const solved = await matrices.multiply(
        stacked(rows, size, () => centre),
        invertedTranspose(factor, size),
      );
      let squares = 0;
      for (let at = 0; at < solved.length; at++) squares += solved[at]! * solved[at]!;
      return {
        squares,
        vectors: rows.map((_, row) => solved.subarray(row * size, (row + 1) * size)),
      };
    },
  };
  return denseMethod(products, (set, _random, onPass) => matrixSolver(matrices, set, onPass));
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

/** One matrix of all rows, with a centre taken from each. */
function stacked(
  rows: readonly Row[],
  columns: number,
  centreOf: (row: number) => Float64Array,
): Matrix {
  const stack = new Float32Array(rows.length * columns);
  rows.forEach(({ values }, row) => {
    const centre = centreOf(row);
    for (let at = 0; at < columns; at++) stack[row * columns + at] = values[at]! - centre[at]!;
  });
  return { values: stack, columns };
}

/** The transposed inverse of a lower triangular matrix. Its row j solves L z = e_j. */
function invertedTranspose(factor: Float64Array, size: number): Matrix {
  const inverse = new Float32Array(size * size);
  const solved = new Float64Array(size);
  for (let j = 0; j < size; j++) {
    for (let i = j; i < size; i++) {
      const known = dot(factor, i * size + j, solved, j, i - j);
      inverse[j * size + i] = solved[i] = (Number(i === j) - known) / factor[i * size + i]!;
    }
  }
  return { values: inverse, columns: size };
}
