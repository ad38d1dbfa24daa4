import { seededRandom } from '../../../stats/random.js';
import type { DenseMethod } from '../dense-method.js';
import { denseIndices, scoreRow, type Head } from '../linear.js';
import type { Fitting } from '../method.js';
import type { TrainingSet } from '../training-set.js';
import { storedWhitening, whitener, type Whitening } from '../whiten.js';
import { cosines, memorise, nearness, type Memory } from './memory.js';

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
