/** The non-zero features of one item. Dense rows share one list of indices. */
export interface Row {
  indices: Int32Array;
  values: Float32Array;
}

export const denseIndices = (size: number): Int32Array =>
  new Int32Array(size).map((_, index) => index);

export function denseRows(vectors: readonly Float32Array[]): Row[] {
  const indices = denseIndices(vectors[0]?.length ?? 0);
  return vectors.map((values) => ({ indices, values }));
}

/** A linear model over a question's options. */
export interface Head {
  classes: number;
  /** At `feature * classes + class`. The intercepts follow the last feature. */
  weights: Float32Array;
}

/** Writes each class's score for a row into `scores`. */
export function scoreRow({ classes, weights }: Head, row: Row, scores: Float64Array): void {
  const { indices, values } = row;
  const intercepts = weights.length - classes;
  for (let k = 0; k < classes; k++) scores[k] = weights[intercepts + k]!;
  let at = 0;
  // Training spends most of its time here. Unrolling over features saves most reads and writes,
  // and 32-bit index arithmetic saves V8 its overflow checks.
  for (; at + 8 <= values.length; at += 8) {
    const a = Math.imul(indices[at]!, classes);
    const b = Math.imul(indices[at + 1]!, classes);
    const c = Math.imul(indices[at + 2]!, classes);
    const d = Math.imul(indices[at + 3]!, classes);
    const e = Math.imul(indices[at + 4]!, classes);
    const f = Math.imul(indices[at + 5]!, classes);
    const g = Math.imul(indices[at + 6]!, classes);
    const h = Math.imul(indices[at + 7]!, classes);
    const va = values[at]!;
    const vb = values[at + 1]!;
    const vc = values[at + 2]!;
    const vd = values[at + 3]!;
    const ve = values[at + 4]!;
    const vf = values[at + 5]!;
    const vg = values[at + 6]!;
    const vh = values[at + 7]!;
    for (let k = 0; k < classes; k++) {
      const first =
        va * weights[(a + k) | 0]! +
        vb * weights[(b + k) | 0]! +
        vc * weights[(c + k) | 0]! +
        vd * weights[(d + k) | 0]!;
      const second =
        ve * weights[(e + k) | 0]! +
        vf * weights[(f + k) | 0]! +
        vg * weights[(g + k) | 0]! +
        vh * weights[(h + k) | 0]!;
      scores[k] = scores[k]! + first + second;
    }
  }
  for (; at + 4 <= values.length; at += 4) {
    const a = indices[at]! * classes;
    const b = indices[at + 1]! * classes;
    const c = indices[at + 2]! * classes;
    const d = indices[at + 3]! * classes;
    const va = values[at]!;
    const vb = values[at + 1]!;
    const vc = values[at + 2]!;
    const vd = values[at + 3]!;
    for (let k = 0; k < classes; k++) {
      scores[k]! +=
        va * weights[a + k]! + vb * weights[b + k]! + vc * weights[c + k]! + vd * weights[d + k]!;
    }
  }
  for (; at < values.length; at++) {
    const start = indices[at]! * classes;
    const value = values[at]!;
    for (let k = 0; k < classes; k++) scores[k]! += value * weights[start + k]!;
  }
}

/** Turns scores into probabilities in place, and gives the log of the sum of their exponentials. */
export function softmax(scores: Float64Array): number {
  let top = -Infinity;
  for (let k = 0; k < scores.length; k++) if (scores[k]! > top) top = scores[k]!;
  let sum = 0;
  for (let k = 0; k < scores.length; k++) sum += scores[k] = Math.exp(scores[k]! - top);
  for (let k = 0; k < scores.length; k++) scores[k]! /= sum;
  return top + Math.log(sum);
}

/** The probability of each class. */
export function predict(head: Head, row: Row): Float64Array {
  const scores = new Float64Array(head.classes);
  scoreRow(head, row, scores);
  softmax(scores);
  return scores;
}

/** Of two vectors of length 1. */
export function cosine(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, at) => sum + value * b[at]!, 0);
}

/** Puts parts of one size side by side in a vector of length 1, of which each has an equal share. */
export function unitParts(parts: readonly Float32Array[]): Float32Array {
  const size = parts[0]!.length;
  const vector = new Float32Array(parts.length * size);
  parts.forEach((part, place) => {
    let squares = 0;
    for (let at = 0; at < size; at++) squares += part[at]! * part[at]!;
    const length = Math.sqrt(parts.length * squares) || 1;
    for (let at = 0; at < size; at++) vector[place * size + at] = part[at]! / length;
  });
  return vector;
}
