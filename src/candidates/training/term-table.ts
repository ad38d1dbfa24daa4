// A term is identified by two independent 32-bit hashes, so that looking one up needs no string.
// With 64 bits, the chance that an unknown term passes for one of a million known ones is 5e-14.

export const FIRST_SEED = 0x811c9dc5 | 0;
export const SECOND_SEED = 0x2545f491;

const LINE_BREAK = 10;

export function extendFirst(hash: number, code: number): number {
  const mixed = Math.imul(hash ^ code, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

export function extendSecond(hash: number, code: number): number {
  const mixed = Math.imul((hash + code) | 0, 0x85ebca6b);
  return mixed ^ (mixed >>> 13);
}

/** A hash table with open addressing, from a term's hashes to its place in a vocabulary. */
export class TermTable {
  /** Three numbers for each slot: the two hashes, and the place plus 1. An empty slot has 0. */
  private readonly slots: Int32Array;
  private readonly mask: number;

  /** `lines` holds `count` terms, one on each line. No term contains a line break. */
  constructor(lines: string, count: number) {
    const size = 2 ** Math.ceil(Math.log2(2 * count + 1));
    const slots = (this.slots = new Int32Array(3 * size));
    const mask = (this.mask = size - 1);
    for (let place = 0, at = 0; place < count; place++, at++) {
      let first = FIRST_SEED;
      let second = SECOND_SEED;
      for (let code; at < lines.length && (code = lines.charCodeAt(at)) !== LINE_BREAK; at++) {
        first = extendFirst(first, code);
        second = extendSecond(second, code);
      }
      let slot = first & mask;
      while (slots[3 * slot + 2] !== 0) slot = (slot + 1) & mask;
      slots[3 * slot] = first;
      slots[3 * slot + 1] = second;
      slots[3 * slot + 2] = place + 1;
    }
  }

  /** Returns -1 for an unknown term. */
  placeOf(first: number, second: number): number {
    const { slots, mask } = this;
    for (let slot = first & mask; ; slot = (slot + 1) & mask) {
      const place = slots[3 * slot + 2]! - 1;
      if (place < 0 || (slots[3 * slot] === first && slots[3 * slot + 1] === second)) return place;
    }
  }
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
