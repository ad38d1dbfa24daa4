import type { TrainingSet } from './heads.js';
import type { Head, Row } from './linear.js';

// The solver's inner loops, on the first `size` classes of a block. As in `scoreRow`, they are
// unrolled and keep their index arithmetic to 32 bits.

/** Writes the score of each of the block's classes into `scores`, in the block's order. */
export function scoreClasses(
  { classes, weights }: Head,
  { indices, values }: Row,
  block: Int32Array,
  scores: Float64Array,
  size: number,
): void {
  const intercepts = weights.length - classes;
  for (let member = 0; member < size; member += 2) {
    // An odd class out is paired with itself.
    const next = Math.min(member + 1, size - 1);
    const j = block[member]!;
    const k = block[next]!;
    let first = weights[intercepts + j]!;
    let second = weights[intercepts + k]!;
    for (let at = 0; at < values.length; at++) {
      const start = Math.imul(indices[at]!, classes);
      const value = values[at]!;
      first += value * weights[(start + j) | 0]!;
      second += value * weights[(start + k) | 0]!;
    }
    scores[member] = first;
    scores[next] = second;
  }
}

/** Adds the row, with its intercept, to the weights of each of the block's classes, `times` over. */
export function addRow(
  { classes, weights }: Head,
  { indices, values }: Row,
  block: Int32Array,
  times: Float64Array,
  size: number,
): void {
  const intercepts = weights.length - classes;
  for (let member = 0; member < size; member++)
    weights[intercepts + block[member]!]! += times[member]!;
  let at = 0;
  for (; at + 4 <= values.length; at += 4) {
    const a = Math.imul(indices[at]!, classes);
    const b = Math.imul(indices[at + 1]!, classes);
    const c = Math.imul(indices[at + 2]!, classes);
    const d = Math.imul(indices[at + 3]!, classes);
    const va = values[at]!;
    const vb = values[at + 1]!;
    const vc = values[at + 2]!;
    const vd = values[at + 3]!;
    for (let member = 0; member < size; member++) {
      const k = block[member]!;
      const change = times[member]!;
      weights[(a + k) | 0]! += change * va;
      weights[(b + k) | 0]! += change * vb;
      weights[(c + k) | 0]! += change * vc;
      weights[(d + k) | 0]! += change * vd;
    }
  }
  for (; at < values.length; at++) {
    const start = indices[at]! * classes;
    for (let member = 0; member < size; member++)
      weights[start + block[member]!]! += times[member]! * values[at]!;
  }
}

const ONLY_CLASS = Int32Array.of(0);

/** For each row, its improbable classes taken as one. See `LogisticSolver`. */
export class PooledTails {
  /** The q of each row's tail. */
  readonly masses: Float64Array;
  private readonly rows: readonly Row[];
  private readonly classes: number;
  /** The mean weights of all classes. A tail's score follows them between full passes. */
  private readonly mean: Head;
  /** Each tail's score, less the row's score under the mean weights. */
  private readonly offsets: Float64Array;
  private readonly cell = new Float64Array(1);

  constructor({ rows, features, classes }: TrainingSet) {
    this.rows = rows;
    this.classes = classes;
    this.masses = new Float64Array(rows.length);
    this.offsets = new Float64Array(rows.length);
    this.mean = { classes: 1, weights: new Float32Array(features + 1) };
  }

  score(row: number): number {
    return this.offsets[row]! + this.meanScore(row);
  }

  setScore(row: number, score: number): void {
    this.offsets[row] = score - this.meanScore(row);
  }

  /** Mass that moves to the tail leaves the other classes, whose weights then rise by c times it. */
  setMass(row: number, mass: number, c: number): void {
    this.cell[0] = (c * (mass - this.masses[row]!)) / this.classes;
    addRow(this.mean, this.rows[row]!, ONLY_CLASS, this.cell, 1);
    this.masses[row] = mass;
  }

  private meanScore(row: number): number {
    scoreClasses(this.mean, this.rows[row]!, ONLY_CLASS, this.cell, 1);
    return this.cell[0]!;
  }
}
