import type { Matrices } from '../onnx/matrices.js';
import { logPriors, type TrainingSet } from './heads.js';
import type { Method, Solver } from './method.js';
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
    prepare: (set) => whitened(set, matrices),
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

/** Returns a function's value at `point`, and writes its gradient there into `gradient`. */
export type Objective = (point: Float32Array, gradient: Float32Array) => Promise<number>;

const HISTORY = 8;
const MOST_STEPS = 500;
const MOST_HALVINGS = 20;
/** The share of the decrease that the slope predicts, which a step must achieve. */
const ARMIJO = 1e-4;

interface Correction {
  moved: Float32Array;
  /** The change of the gradient over that move. */
  turned: Float32Array;
  product: number;
}

/**
 * Minimises a convex function by L-BFGS (Liu and Nocedal, 1989), and moves `point` to the minimum.
 * It returns whether the squared length of the gradient fell to `enough`.
 */
async function minimise(
  objective: Objective,
  point: Float32Array,
  enough: number,
): Promise<boolean> {
  const history: Correction[] = [];
  let gradient = new Float32Array(point.length);
  let value = await objective(point, gradient);
  for (let steps = 0; dot(gradient, gradient) > enough; steps++) {
    if (steps === MOST_STEPS) return false;
    const moved = descent(gradient, history);
    const [next, nextGradient] = [new Float32Array(point.length), new Float32Array(point.length)];
    for (let halvings = 0; ; halvings++) {
      if (halvings === MOST_HALVINGS) return false;
      next.set(point);
      addTo(next, 1, moved);
      const nextValue = await objective(next, nextGradient);
      if (nextValue <= value + ARMIJO * dot(gradient, moved)) {
        value = nextValue;
        break;
      }
      addTo(moved, -0.5, moved);
    }
    const turned = nextGradient.slice();
    addTo(turned, -1, gradient);
    const product = dot(moved, turned);
    if (product > 0 && history.push({ moved, turned, product }) > HISTORY) history.shift();
    point.set(next);
    gradient = nextGradient;
  }
  return true;
}

/** The two-loop recursion, which applies an estimate of the inverse Hessian to minus the gradient. */
function descent(gradient: Float32Array, history: readonly Correction[]): Float32Array {
  const direction = new Float32Array(gradient.length);
  addTo(direction, -1, gradient);
  const shares = history.toReversed().map(({ moved, turned, product }) => {
    const share = dot(moved, direction) / product;
    addTo(direction, -share, turned);
    return share;
  });
  const last = history.at(-1);
  const scale = last
    ? last.product / dot(last.turned, last.turned)
    : 1 / Math.sqrt(dot(gradient, gradient));
  for (let at = 0; at < direction.length; at++) direction[at]! *= scale;
  for (const { moved, turned, product } of history)
    addTo(direction, shares.pop()! - dot(turned, direction) / product, moved);
  return direction;
}

function addTo(sum: Float32Array, times: number, vector: Float32Array): void {
  for (let at = 0; at < sum.length; at++) sum[at]! += times * vector[at]!;
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}
