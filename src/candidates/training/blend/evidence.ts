import { seededRandom } from '../../../stats/random.js';
import type { DenseMethod } from '../dense-method.js';
import type { TrainingSet } from '../heads.js';
import { denseIndices, scoreRow, type Head } from '../linear.js';
import type { Fitting } from '../method.js';
import { storedWhitening, whitener, type Whitening } from '../whiten.js';

/** Puts cosines on about the scale of logits, so that one penalty suits the weights of both. */
export const COSINE_SCALE = 10;

/** A head and the rows of each class, both in whitened coordinates, as plain data. */
export interface Evidence {
  whitening: Whitening;
  head: Head;
  converged: boolean;
  memories: Memory[];
}

export interface Search {
  neighbours: number;
  shortlist: number;
  /** A class whose logit is further than this below the best is not searched. */
  margin: number;
}

/** On folds of Banking77's train, this searches four classes on average and is as accurate as ten. */
export const SEARCH_MARGIN = 5;
const ALWAYS_SEARCHED = 3;

export type DenseFitting = Fitting & { method: DenseMethod };

export async function fitEvidence(
  set: TrainingSet,
  c: number,
  { method, seed, onPass }: DenseFitting,
): Promise<Evidence> {
  const fitted = await method.whiten(set);
  const { rows } = fitted;
  const { head, converged } = await method
    .solver({ ...set, rows }, seededRandom(seed, 'order'), onPass)
    .fit(c);
  const memories = Array.from({ length: set.classes }, (_, k) =>
    memorise(rows.filter((_, row) => set.labels[row] === k).map(({ values }) => values)),
  );
  return { whitening: storedWhitening(fitted), head, converged, memories };
}

/**
 * Gives two terms for each class: the head's logit, and how near its nearest rows are. Only the
 * head's top classes are searched, and every other class counts as the farthest of those.
 */
export function evidenceReader(
  { whitening, head, memories }: Evidence,
  { neighbours, shortlist, margin }: Search,
): (vector: Float32Array) => { whitened: Float32Array; terms: Float64Array[] } {
  const whiten = whitener(whitening);
  const indices = denseIndices(whitening.centre.length);
  const searches = memories.map(cosines);
  const known = [...memories.keys()].filter((k) => memories[k]!.scales.length > 0);
  return (vector) => {
    const whitened = whiten(vector);
    const logits = new Float64Array(head.classes);
    scoreRow(head, { indices, values: whitened }, logits);
    const ranked = known.toSorted((a, b) => logits[b]! - logits[a]!).slice(0, shortlist);
    const favourites = ranked.filter(
      (k, rank) => rank < ALWAYS_SEARCHED || logits[ranked[0]!]! - logits[k]! <= margin,
    );
    const found = favourites.map(
      (k) => COSINE_SCALE * nearness(searches[k]!(whitened), neighbours),
    );
    const near = new Float64Array(head.classes).fill(found.length > 0 ? Math.min(...found) : 0);
    favourites.forEach((k, at) => (near[k] = found[at]!));
    return { whitened, terms: [logits, near] };
  };
}

/** Normalised vectors, quantised to one byte per number to keep a gate small. */
export interface Memory {
  /** Row after row. */
  bytes: Int8Array;
  /** The factor that scales each row to length 1. */
  scales: Float32Array;
}

export function memorise(vectors: readonly Float32Array[]): Memory {
  const size = vectors[0]?.length ?? 0;
  const bytes = new Int8Array(vectors.length * size);
  const scales = Float32Array.from(vectors, (vector, row) => {
    let largest = 0;
    for (let at = 0; at < size; at++) largest = Math.max(largest, Math.abs(vector[at]!));
    if (largest === 0) return 0;
    let squares = 0;
    for (let at = 0; at < size; at++) {
      squares += (bytes[row * size + at] = Math.round((127 * vector[at]!) / largest)) ** 2;
    }
    return 1 / Math.sqrt(squares);
  });
  return { bytes, scales };
}

/** Returns the cosine of a vector with each row. */
export function cosines({ bytes: rows, scales }: Memory): (vector: Float32Array) => Float64Array {
  const last = scales.length - 1;
  return (vector) => {
    const size = vector.length;
    let squares = 0;
    for (let at = 0; at < size; at++) squares += vector[at]! * vector[at]!;
    const length = Math.sqrt(squares) || 1;
    // Each pass handles four rows, to share reads of the vector. The last pass may repeat a row.
    const sums = new Float64Array(scales.length + 3);
    for (let row = 0; row <= last; row += 4) {
      const a = row * size;
      const b = Math.min(row + 1, last) * size;
      const c = Math.min(row + 2, last) * size;
      const d = Math.min(row + 3, last) * size;
      let sumA = 0;
      let sumB = 0;
      let sumC = 0;
      let sumD = 0;
      for (let at = 0; at < size; at++) {
        const value = vector[at]!;
        sumA += value * rows[(a + at) | 0]!;
        sumB += value * rows[(b + at) | 0]!;
        sumC += value * rows[(c + at) | 0]!;
        sumD += value * rows[(d + at) | 0]!;
      }
      sums[row] = sumA;
      sums[row + 1] = sumB;
      sums[row + 2] = sumC;
      sums[row + 3] = sumD;
    }
    for (let row = 0; row <= last; row++) sums[row]! *= scales[row]! / length;
    return sums.subarray(0, scales.length);
  };
}

/** The mean of the largest `count` cosines, or of all where there are fewer; 0 for none. */
export function nearness(values: Float64Array, count: number): number {
  const nearest = values.toSorted().subarray(-count);
  return nearest.reduce((sum, value) => sum + value / nearest.length, 0);
}
