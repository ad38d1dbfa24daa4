import type { Head, Row } from './linear.js';
import { narrowest, type Coded, type Integers } from './saved.js';

/** A linear model that lists only its non-zero weights, feature after feature. */
export interface SparseHead {
  classes: number;
  intercepts: Float32Array;
  /** Where each feature's weights start, and then where the last end. */
  starts: Integers;
  /** The class of each weight. */
  owners: Integers;
  weights: Coded;
}

/** The number of magnitudes that a weight can have. With the sign and 0, a weight is one byte. */
const STEPS = 127;
/** The smallest weights are dropped while their squares add up to at most this share of all. */
const DROPPED_SHARE = 0.01;
/** So many weights take 200 kB, so dropping any of them would gain little. */
const ALWAYS_KEPT = 100_000;
/** The median of so many classes stands for that of all. */
const MOST_SORTED = 127;

/**
 * Drops a head's smallest weights and rounds the others to a byte. The steps are even in the
 * square root, so small weights are rounded finely. It overwrites the head.
 */
export function compress({ classes, weights: all }: Head): SparseHead {
  const weights = all.subarray(0, -classes);
  let largest = Number.MIN_VALUE;
  for (let start = 0; start < weights.length; start += classes) {
    // A softmax ignores what all classes share, and without the median most weights are near 0.
    const sorted = weights.slice(start, start + Math.min(classes, MOST_SORTED)).sort();
    const median = sorted[sorted.length >> 1]!;
    for (let at = start; at < start + classes; at++)
      largest = Math.max(largest, Math.abs((weights[at]! -= median)));
  }
  const stepOf = (weight: number): number =>
    Math.round(STEPS * Math.sqrt(Math.abs(weight) / largest));
  const tally = new Array<number>(STEPS + 1).fill(0);
  for (let at = 0; at < weights.length; at++) tally[stepOf(weights[at]!)]!++;
  const least = leastKeptStep(tally);

  const [starts, owners, codes]: [number[], number[], number[]] = [[], [], []];
  for (let at = 0; at < weights.length; at++) {
    if (at % classes === 0) starts.push(codes.length);
    const step = stepOf(weights[at]!);
    if (step < least) continue;
    owners.push(at % classes);
    codes.push(STEPS + Math.sign(weights[at]!) * step);
  }
  const levels = new Float32Array(2 * STEPS + 1).map(
    (_, code) => largest * (code / STEPS - 1) * Math.abs(code / STEPS - 1),
  );
  return {
    classes,
    intercepts: all.slice(-classes),
    starts: narrowest([...starts, codes.length]),
    owners: narrowest(owners),
    weights: { levels, codes: narrowest(codes) },
  };
}

/** `tally` has the number of weights at each step. */
function leastKeptStep(tally: readonly number[]): number {
  const sumFrom = (least: number, power: number): number =>
    tally.reduce((sum, count, step) => (step < least ? sum : sum + count * step ** power), 0);
  const isEnough = (least: number): boolean =>
    sumFrom(least, 0) >= ALWAYS_KEPT && sumFrom(least, 4) >= (1 - DROPPED_SHARE) * sumFrom(0, 4);
  let least = 1;
  while (isEnough(least + 1)) least++;
  return least;
}

/** Returns a function that gives each class's score for a row. Each call overwrites the last result. */
export function sparseScorer(head: SparseHead): (row: Row) => Float64Array {
  const { intercepts, starts, owners } = head;
  const { levels, codes } = head.weights;
  const scores = new Float64Array(head.classes);
  return ({ indices, values }) => {
    scores.set(intercepts);
    for (let place = 0; place < values.length; place++) {
      const value = values[place]!;
      const end = starts[indices[place]! + 1]!;
      for (let at = starts[indices[place]!]!; at < end; at++)
        scores[owners[at]!]! += value * levels[codes[at]!]!;
    }
    return scores;
  };
}
