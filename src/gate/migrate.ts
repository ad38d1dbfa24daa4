// Upgrades the files of older gates in memory, after their hashes were checked as stored.
// gate.json needs no upgrade: format 2 only added keys, such as `fallback` and `point`, and raised
// the number because a reader of format 1 would ignore them.

interface Vocabulary {
  terms: string | string[];
}
type Tfidf = Record<'words' | 'chars', Vocabulary>;

/** The parts of a trained model of format 1 that have changed since. */
interface FirstModel {
  tfidf?: Tfidf;
  byField?: { tfidfs: Tfidf[] };
  blends?: { margin?: number }[];
}

const FIRST_FORMAT = Buffer.from('{"format":1,');

/** By kind, what turns a trained model of format 1 into one of format 2. */
const UPGRADES = new Map([
  ['lexical', joinTerms],
  ['encoder', addSearchMargin],
]);

/** Returns the contents of a gate's learnt.bin in the format that its kind reads today. */
export function migrateLearnt(kind: string, bytes: Buffer): Buffer {
  const upgrade = UPGRADES.get(kind);
  if (!upgrade || !bytes.subarray(0, FIRST_FORMAT.length).equals(FIRST_FORMAT)) return bytes;
  const { model } = JSON.parse(bytes.toString()) as { model: FirstModel };
  upgrade(model);
  return Buffer.from(JSON.stringify({ format: 2, model }));
}

/** A vocabulary was a list of terms, and is now one text with a term on each line. */
function joinTerms({ tfidf, byField }: FirstModel): void {
  for (const { words, chars } of byField?.tfidfs ?? [tfidf!])
    for (const vocabulary of [words, chars])
      vocabulary.terms = (vocabulary.terms as string[]).join('\n');
}

/** A blend with no margin searched its whole shortlist. JSON cannot hold Infinity. */
function addSearchMargin({ blends = [] }: FirstModel): void {
  for (const blend of blends) blend.margin ??= Number.MAX_VALUE;
}
