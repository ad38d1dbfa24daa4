import type { Matrices, Matrix } from '../onnx/matrices.js';
import type { TrainingSet } from './heads.js';
import type { Head, Row } from './linear.js';
import type { Prepared } from './method.js';

/**
 * Centres dense rows, and damps the directions in which rows of one class differ, such as style.
 * That is within-class covariance normalisation (Hatch, Kajarekar and Stolcke, 2006). The map is
 * linear, so it folds into the head and a decision pays nothing for it.
 */
export async function fitWhitening(set: TrainingSet, matrices: Matrices): Promise<FittedWhitening> {
  const size = set.features;
  const centre = meanOf(set.rows, size);
  const factor = cholesky(shrunk(await scatter(set, matrices), set), size);
  const map = invertedTranspose(factor, size);
  const solved = await matrices.multiply(
    stacked(set.rows, size, () => centre),
    map,
  );
  let squares = 0;
  for (let at = 0; at < solved.length; at++) squares += solved[at]! * solved[at]!;
  // A mean squared length of 1 lets c mean the same for every encoder.
  const scale = squares > 0 ? Math.sqrt(set.rows.length / squares) : 1;
  const rows = set.rows.map(({ indices }, row) => ({
    indices,
    values: scaled(solved.subarray(row * size, (row + 1) * size), scale),
  }));
  return { centre, factor, map, scale, rows };
}

export interface FittedWhitening {
  centre: Float64Array;
  /** The Cholesky factor L of the within-class scatter. */
  factor: Float64Array;
  /** A centred row times this, and times `scale`, is whitened. */
  map: Matrix;
  scale: number;
  /** The whitened training rows. */
  rows: Row[];
}

/** The whitened set, and a function that folds the whitening into a head that was fitted to it. */
export async function whitened(set: TrainingSet, matrices: Matrices): Promise<Prepared> {
  const { centre, map, scale, rows } = await fitWhitening(set, matrices);
  const restore = async ({ classes, weights: fitted }: Head): Promise<Head> => {
    const values = fitted.subarray(0, -classes);
    const weights = fitted.slice();
    weights.set(scaled(await matrices.multiply(map, { values, columns: classes }), scale));
    for (let at = 0; at < values.length; at++)
      weights[values.length + (at % classes)]! -= weights[at]! * centre[Math.floor(at / classes)]!;
    return { classes, weights };
  };
  return { set: { ...set, rows }, restore };
}

/** The map of a fitted whitening, as plain data. */
export interface Whitening {
  centre: Float32Array;
  factor: Float32Array;
  scale: number;
}

export function storedWhitening({ centre, factor, scale }: FittedWhitening): Whitening {
  return { centre: new Float32Array(centre), factor: new Float32Array(factor), scale };
}

export function whitener({ centre, factor, scale }: Whitening): (x: Float32Array) => Float32Array {
  const apply = substitution(centre, factor);
  return (vector) => scaled(new Float32Array(apply(vector)), scale);
}

/** Solves L z = x − centre. Each call overwrites the last z. */
function substitution(
  centre: Float32Array,
  factor: Float32Array,
): (values: Float32Array) => Float64Array {
  const size = centre.length;
  const solved = new Float64Array(size);
  const known = new Float64Array(4);
  return (values) => {
    // Each pass handles four rows, to share reads of z. The last pass may repeat a row.
    for (let first = 0; first < size; first += 4) {
      const a = first * size;
      const b = Math.min(first + 1, size - 1) * size;
      const c = Math.min(first + 2, size - 1) * size;
      const d = Math.min(first + 3, size - 1) * size;
      let sumA = 0;
      let sumB = 0;
      let sumC = 0;
      let sumD = 0;
      for (let j = 0; j < first; j++) {
        const z = solved[j]!;
        sumA += z * factor[(a + j) | 0]!;
        sumB += z * factor[(b + j) | 0]!;
        sumC += z * factor[(c + j) | 0]!;
        sumD += z * factor[(d + j) | 0]!;
      }
      known[0] = sumA;
      known[1] = sumB;
      known[2] = sumC;
      known[3] = sumD;
      for (let i = first; i < first + 4 && i < size; i++) {
        let rest = values[i]! - centre[i]! - known[i - first]!;
        for (let j = first; j < i; j++) rest -= factor[i * size + j]! * solved[j]!;
        solved[i] = rest / factor[i * size + i]!;
      }
    }
    return solved;
  };
}

function scaled(values: Float32Array, scale: number): Float32Array {
  for (let i = 0; i < values.length; i++) values[i]! *= scale;
  return values;
}

/** The within-class scatter. */
async function scatter(set: TrainingSet, matrices: Matrices): Promise<Float64Array> {
  const { rows, labels, features, classes } = set;
  const means = Array.from({ length: classes }, (_, k) =>
    meanOf(
      rows.filter((_, row) => labels[row] === k),
      features,
    ),
  );
  const residuals = stacked(rows, features, (row) => means[labels[row]!]!);
  return new Float64Array(await matrices.columnProducts(residuals, residuals));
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

/** Shrinks the scatter towards a multiple of the identity, in place. */
function shrunk(scatter: Float64Array, { rows, features: size }: TrainingSet): Float64Array {
  let trace = 0;
  for (let i = 0; i < size; i++) trace += scatter[i * size + i]!;
  // A covariance estimated from few rows is shrunk more.
  const ridge = trace > 0 ? (trace / size) * (1 + (10 * size) / rows.length) : 1;
  for (let i = 0; i < size; i++) scatter[i * size + i]! += ridge;
  return scatter;
}

/** Overwrites the lower triangle of a positive definite A with L, where A = L Lᵀ. */
function cholesky(matrix: Float64Array, size: number): Float64Array {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      const rest = matrix[i * size + j]! - dot(matrix, i * size, matrix, j * size, j);
      matrix[i * size + j] = i === j ? Math.sqrt(rest) : rest / matrix[j * size + j]!;
    }
  }
  return matrix;
}

function meanOf(rows: readonly Row[], size: number): Float64Array {
  const sum = new Float64Array(size);
  for (const { values } of rows) for (let i = 0; i < size; i++) sum[i]! += values[i]!;
  return sum.map((total) => total / Math.max(1, rows.length));
}

function dot(a: Float64Array, fromA: number, b: Float64Array, fromB: number, n: number): number {
  let sum = 0;
  let at = 0;
  // Four products a step keep each addition from waiting for the one before.
  for (; at + 4 <= n; at += 4) {
    const i = fromA + at;
    const j = fromB + at;
    sum += a[i]! * b[j]! + a[i + 1]! * b[j + 1]! + (a[i + 2]! * b[j + 2]! + a[i + 3]! * b[j + 3]!);
  }
  for (; at < n; at++) sum += a[fromA + at]! * b[fromB + at]!;
  return sum;
}
