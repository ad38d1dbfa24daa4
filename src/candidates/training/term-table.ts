import { narrowest, type Integers } from './saved.js';

// A term is known only by two independent hashes, so a trained model holds no text.

export const FIRST_SEED = 0x811c9dc5 | 0;
export const SECOND_SEED = 0x2545f491;
/** With 40 bits in all, an unknown term passes for one of 100,000 known ones once in ten million. */
const CHECK_MASK = 0xff;

export function extendFirst(hash: number, code: number): number {
  const mixed = Math.imul(hash ^ code, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

export function extendSecond(hash: number, code: number): number {
  const mixed = Math.imul((hash + code) | 0, 0x85ebca6b);
  return mixed ^ (mixed >>> 13);
}

/** Receives the two hashes of a term. */
export type Visit<Result = void> = (first: number, second: number) => Result;

export function withHashes<Result>(term: string, visit: Visit<Result>): Result {
  let first = FIRST_SEED;
  let second = SECOND_SEED;
  for (let at = 0; at < term.length; at++) {
    first = extendFirst(first, term.charCodeAt(at));
    second = extendSecond(second, term.charCodeAt(at));
  }
  return visit(first, second);
}

/** A list of terms, as plain data. */
export interface HashedTerms {
  /** The first hashes, in rising order. The order in which terms were met would spell out a text. */
  hashes: Int32Array;
  /** The bits of each term's second hash that are in `checkMask`. */
  checks: Integers;
  checkMask: number;
}

/** Finds the terms of some texts, and how many of the texts hold each. At `most`, the most widespread are kept. */
export function widespreadTerms(
  texts: readonly string[],
  analyse: (text: string, visit: Visit) => void,
  { most = Infinity, leastTexts = 1 },
): { terms: HashedTerms; counts: number[] } {
  const seen = new Map<number, { count: number; last: number }>();
  texts.forEach((text, index) =>
    analyse(text, (first, second) => {
      const key = first * (CHECK_MASK + 1) + (second & CHECK_MASK);
      const entry = seen.get(key);
      if (entry === undefined) seen.set(key, { count: 1, last: index });
      else if (entry.last !== index) [entry.count, entry.last] = [entry.count + 1, index];
    }),
  );
  const kept = [...seen]
    .filter(([, { count }]) => count >= leastTexts)
    .sort((a, b) => b[1].count - a[1].count || a[0] - b[0])
    .slice(0, most)
    .sort((a, b) => a[0] - b[0]);
  return {
    terms: {
      hashes: Int32Array.from(kept, ([key]) => Math.floor(key / (CHECK_MASK + 1))),
      checks: narrowest(kept.map(([key]) => key & CHECK_MASK)),
      checkMask: CHECK_MASK,
    },
    counts: kept.map(([, { count }]) => count),
  };
}

/** Returns a function that gives a term's place in the list, or -1. It needs no table to be built. */
export function termFinder({ hashes, checks, checkMask }: HashedTerms): Visit<number> {
  return (first, second) => {
    let place = 0;
    // This binary search has no branch that the processor could mispredict.
    for (let size = hashes.length; size > 1; size -= size >> 1)
      place += (size >> 1) & -Number(hashes[place + (size >> 1) - 1]! < first);
    for (; place < hashes.length && hashes[place] === first; place++)
      if (((checks[place]! ^ second) & checkMask) === 0) return place;
    return -1;
  };
}

/** The contents of regular expression character classes. */
export interface Alphabet {
  letter: string;
  upper: string;
  lower: string;
  /** Letters that have no case. */
  uncased: string;
  mark: string;
  digit: string;
}

const ASCII: Alphabet = {
  letter: 'A-Za-z',
  upper: 'A-Z',
  lower: 'a-z',
  uncased: '',
  mark: '',
  digit: '0-9',
};
const UNICODE: Alphabet = {
  letter: '\\p{L}',
  upper: '\\p{Lu}',
  lower: '\\p{Ll}',
  uncased: '\\p{Lo}\\p{Lm}',
  mark: '\\p{M}',
  digit: '\\p{N}',
};

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

/**
 * Returns a function that gives the regular expression to use on a text. Unicode classes take
 * milliseconds to compile, which a gate that starts for each decision would pay every time, so
 * ASCII text gets an equivalent pattern without them.
 */
export function alphabetPattern(
  source: (alphabet: Alphabet) => string,
  flags = 'gu',
): (text: string) => RegExp {
  let [ascii, unicode]: (RegExp | undefined)[] = [];
  return (text) =>
    isAscii(text)
      ? (ascii ??= new RegExp(source(ASCII), flags))
      : (unicode ??= new RegExp(source(UNICODE), flags));
}
