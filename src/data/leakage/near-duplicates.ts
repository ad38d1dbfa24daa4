/** Texts at least this similar are near-duplicates. */
const NEAR = 0.8;

const BINS = 64;
/** A band is four bins of one byte each, so it is read as one 32-bit number. */
const BANDS = BINS / 4;
/**
 * Limits the comparisons per bucket. Templated rows share a bucket, so comparing all would be
 * quadratic.
 */
const MOST_PROBES = 12;
/** Three standard errors of a sketch below NEAR. */
const WORTH_COMPARING = 0.62;
const NONE = -1;

/**
 * For each text that has one, the place of a near-duplicate among the sources. Sketches only
 * propose pairs, and each is then compared in full: a pair may be missed, but none is false.
 * The work is linear in the length of all texts.
 */
export function nearDuplicates(
  texts: readonly string[],
  sources: readonly string[],
): Map<number, number> {
  const found = new Map<number, number>();
  if (texts.length === 0 || sources.length === 0) return found;
  const ownBands = sketches(texts);
  const theirBands = sketches(sources);
  // Compare in full only when a source's sketch is closer than every earlier one.
  const closest = new Float64Array(texts.length).fill(WORTH_COMPARING);
  const heads = new Int32Array(2 ** Math.ceil(Math.log2(2 * sources.length)));
  const next = new Int32Array(sources.length);
  const slotOf = (key: number): number => mixed(key) & (heads.length - 1);

  for (let band = 0; band < BANDS; band++) {
    heads.fill(NONE);
    for (let source = sources.length - 1; source >= 0; source--) {
      const slot = slotOf(theirBands[source * BANDS + band]!);
      next[source] = heads[slot]!;
      heads[slot] = source;
    }
    for (let row = 0; row < texts.length; row++) {
      const key = ownBands[row * BANDS + band]!;
      if (key === 0 || found.has(row)) continue;
      let source = heads[slotOf(key)]!;
      for (let probe = 0; probe < MOST_PROBES && source !== NONE; probe++, source = next[source]!) {
        if (theirBands[source * BANDS + band] !== key) continue;
        const guess = agreement(ownBands, row, theirBands, source);
        if (guess <= closest[row]!) continue;
        closest[row] = guess;
        if (similarity(texts[row]!, sources[source]!) < NEAR) continue;
        found.set(row, source);
        break;
      }
    }
  }
  return found;
}

/**
 * One-permutation MinHash (Li, Owen and Zhang, 2012): a shingle falls in one bin, and each bin
 * keeps a byte of its least hash, or 0 where it is empty.
 */
function sketches(texts: readonly string[]): Int32Array {
  const bytes = new Uint8Array(texts.length * BINS);
  const least = new Int32Array(BINS);
  const EMPTY = 1 << 26;
  const keep = (hash: number): void => {
    const bin = hash & (BINS - 1);
    const rank = hash >>> 6;
    if (rank < least[bin]!) least[bin] = rank;
  };
  texts.forEach((text, row) => {
    least.fill(EMPTY);
    eachShingle(text, keep);
    for (let bin = 0; bin < BINS; bin++)
      if (least[bin] !== EMPTY) bytes[row * BINS + bin] = 1 + (least[bin]! % 255);
  });
  return new Int32Array(bytes.buffer);
}

/** Estimates the similarity of two texts from their sketches. */
function agreement(own: Int32Array, row: number, theirs: Int32Array, source: number): number {
  let filled = 0;
  let unequal = 0;
  for (let band = 0; band < BANDS; band++) {
    const a = own[row * BANDS + band]!;
    const b = theirs[source * BANDS + band]!;
    filled += nonzeroBytes(a | b);
    unequal += nonzeroBytes(a ^ b);
  }
  return 1 - unequal / filled;
}

/** This is branch-free because it is the hot loop for templated rows. */
function nonzeroBytes(word: number): number {
  const flags = ((((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101;
  return Math.imul(flags, 0x01010101) >>> 24;
}

const LENGTH = 4;

/** Visits a 32-bit hash of each run of four characters. The text is padded, so short ones have some. */
function eachShingle(text: string, visit: (hash: number) => void): void {
  const padded = ` ${text} `.padEnd(text === '' ? 0 : LENGTH);
  for (let start = 0; start + LENGTH <= padded.length; start++) {
    let hash = 0;
    for (let at = start; at < start + LENGTH; at++) hash = mixed(hash ^ padded.charCodeAt(at));
    visit(hash);
  }
}

/** The share of all shingles of two texts that both have (Jaccard's index). */
export function similarity(a: string, b: string): number {
  const [first, second] = [new Set<number>(), new Set<number>()];
  eachShingle(a, (hash) => first.add(hash));
  eachShingle(b, (hash) => second.add(hash));
  let shared = 0;
  for (const hash of first) if (second.has(hash)) shared++;
  return shared / Math.max(1, first.size + second.size - shared);
}

/** The finaliser of MurmurHash3: every bit of the input moves every bit of the output. */
export function mixed(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
