// Upgrades the learnt.bin of an older gate in memory, after its hash was checked as stored.
// Nothing is rounded or dropped, so the gate gives the same answers.

import type { Head } from '../candidates/training/linear.js';
import { coded, narrowest, toBytes } from '../candidates/training/saved.js';
import type { SparseHead } from '../candidates/training/sparse-head.js';
import { withHashes, type HashedTerms } from '../candidates/training/term-table.js';
import { isRecord } from '../core/support/json.js';

const OLD_FORMAT = /^\{"format":[12],/;

interface Vocabulary {
  /** A list in format 1, and one term on each line in format 2. */
  terms: string | string[];
  idf: Float32Array;
}
type Tfidf = Record<'words' | 'chars', Vocabulary>;

interface Memory {
  bytes: string;
}

/** The parts of a lexical model or an encoder's heads that have changed since formats 1 and 2. */
interface OldModel {
  tfidf?: Tfidf;
  byField?: { tfidfs?: Tfidf[]; layout: { pairs: { terms: { counts: [string, number][] } }[] } };
  heads: Head[];
  blends?: { margin?: number; memories: Memory[]; scope?: { memory: Memory } }[];
}

/** Returns the contents of a gate's learnt.bin in the format that its kind reads today. */
export function migrateLearnt(kind: string, bytes: Buffer): Uint8Array {
  const isOld = OLD_FORMAT.test(bytes.toString('latin1', 0, 16));
  if (!isOld || !['lexical', 'shell', 'encoder'].includes(kind)) return bytes;
  const { model } = JSON.parse(bytes.toString(), (_, part: unknown) =>
    isRecord(part) && typeof part.$float32 === 'string'
      ? new Float32Array(fromBase64(part.$float32))
      : part,
  ) as { model: OldModel };

  // Terms are now in the order of their hashes. This holds the old place of each feature.
  const moved: number[] = [];
  for (const { words, chars } of model.tfidf ? [model.tfidf] : (model.byField?.tfidfs ?? [])) {
    for (const vocabulary of [words, chars]) {
      const { terms: old, idf } = vocabulary;
      const { terms, places } = hashed(typeof old === 'string' ? old.split('\n', idf.length) : old);
      const offset = moved.length;
      for (const place of places) moved.push(offset + place);
      Object.assign(vocabulary, { terms, idf: coded(places.map((place) => idf[place]!)) });
    }
  }
  for (const { terms: pair } of model.byField?.layout.pairs ?? []) {
    const { terms, places } = hashed(pair.counts.map(([term]) => term));
    Object.assign(pair, { terms, counts: narrowest(places.map((at) => pair.counts[at]![1])) });
  }
  for (const blend of model.blends ?? []) {
    // A blend with no margin searched its whole shortlist. JSON cannot hold Infinity.
    blend.margin ??= Number.MAX_VALUE;
    for (const memory of [...blend.memories, ...(blend.scope ? [blend.scope.memory] : [])])
      Object.assign(memory, { bytes: new Int8Array(fromBase64(memory.bytes)) });
  }
  if (kind !== 'encoder')
    for (const head of model.heads) Object.assign(head, everyWeight(head, moved));
  return toBytes(3, model);
}

const fromBase64 = (text: string): ArrayBuffer =>
  new Uint8Array(Buffer.from(text, 'base64')).buffer;

/** Keeps both hashes whole, as older versions compared them. */
function hashed(listed: readonly string[]): { terms: HashedTerms; places: number[] } {
  const sorted = listed
    .map((term, place) => withHashes(term, (first, second) => ({ first, second, place })))
    .sort((a, b) => a.first - b.first);
  const hashes = Int32Array.from(sorted, ({ first }) => first);
  const checks = Uint32Array.from(sorted, ({ second }) => second);
  return { terms: { hashes, checks, checkMask: ~0 }, places: sorted.map(({ place }) => place) };
}

/** The features after those in `moved` are numbers, which keep their places. */
function everyWeight({ classes, weights }: Head, moved: readonly number[]): SparseHead {
  const places = new Uint32Array(weights.length - classes);
  const codes = places.map((_, at) => {
    const feature = Math.floor(at / classes);
    return (moved[feature] ?? feature) * classes + (at % classes);
  });
  return {
    classes,
    intercepts: weights.subarray(-classes),
    starts: new Uint32Array(weights.length / classes).map((_, feature) => feature * classes),
    owners: narrowest(places.map((_, at) => at % classes)),
    weights: { levels: weights, codes },
  };
}
