import { identifiersIn, partsOf } from './code-tokens.js';
import { narrowest, type Integers } from './saved.js';
import {
  alphabetPattern,
  termFinder,
  widespreadTerms,
  withHashes,
  type HashedTerms,
  type Visit,
} from './term-table.js';
import { rememberWords } from './terms.js';

/** The document frequency of each term that occurs in several training texts. */
export interface TermCounts {
  texts: number;
  terms: HashedTerms;
  counts: Integers;
}

const DEFINITION = alphabetPattern(
  ({ letter, digit }) =>
    `\\b(?:class|def|fn|func|function|interface|struct|enum|trait|type)\\s+([${letter}_][${letter}${digit}_]*)`,
);
const PATH = alphabetPattern(
  ({ letter, digit }) =>
    `^[${letter}${digit}_./-]*[${letter}${digit}_]\\.[${letter}][${letter}${digit}]{0,4}$`,
  'u',
);
const PATH_WORD = alphabetPattern(({ letter, digit }) => `[${letter}${digit}_./-]+`);
const FILE_WORD = alphabetPattern(({ letter, digit }) => `[${letter}${digit}_.-]+`);

/** One side of a pair. A field may be in several pairs, so each fact about it is computed once. */
export class PairText {
  readonly text: string;
  readonly identifiers: Set<string>;
  /** The parts of identifiers, and plain words. */
  readonly words = new Set<string>();
  /** Identifiers of several parts, which seldom match by chance. */
  readonly compounds = new Set<string>();
  private firstLine?: PairText;
  private firstPath?: string | null;

  constructor(text: string) {
    this.text = text;
    this.identifiers = new Set(identifiersIn(text));
    for (const identifier of this.identifiers) {
      const parts = partsOf(identifier);
      for (const part of parts) this.words.add(singular(part));
      if (parts.length > 1) this.compounds.add(parts.join('_'));
    }
  }

  get title(): PairText {
    if (!this.text.includes('\n')) return this;
    return (this.firstLine ??= new PairText(this.text.trimStart().split('\n', 1)[0]!));
  }

  /** The first file path in the text, or null. */
  get path(): string | null {
    if (this.firstPath !== undefined) return this.firstPath;
    const { text } = this;
    const whole = text.trim();
    // Without a slash, `self.name` could pass for a file.
    const isPath = (word: string): boolean =>
      (word.includes('/') || word === whole) && PATH(word).test(word);
    const words = text.includes('/') ? text.match(PATH_WORD(text))! : [whole];
    return (this.firstPath = words.find(isPath) ?? null);
  }
}

function singular(word: string): string {
  return word.length > 3 && word.endsWith('s') && !word.endsWith('ss') ? word.slice(0, -1) : word;
}

/** A query that comes with several documents counts once. */
export function countTerms(texts: readonly string[]): TermCounts {
  const distinct = [...new Set(texts)];
  const analyse = (text: string, visit: Visit): void => {
    const { words, compounds } = new PairText(text);
    for (const term of [...words, ...compounds]) withHashes(term, visit);
  };
  const { terms, counts } = widespreadTerms(distinct, analyse, { leastTexts: 2 });
  return { texts: distinct.length, terms, counts: narrowest(counts) };
}

/** Returns a function that gives, by name, numbers that say how well a document matches a query. */
export function pairMeasurer({
  texts,
  terms,
  counts,
}: TermCounts): (query: PairText, document: PairText) => Record<string, number> {
  const find = termFinder(terms);
  const idfOf = rememberWords((term) => {
    const place = withHashes(term, find);
    // An unseen term counts as seen once, as a training row's own rare terms do.
    return Math.log((1 + texts) / (place < 0 ? 1 : counts[place]!));
  });
  const coverage = (of: Set<string>, by: Set<string>): number => {
    let covered = 0;
    let total = 0;
    for (const term of of) {
      const idf = idfOf(term);
      total += idf;
      if (by.has(term)) covered += idf;
    }
    return covered / (total || 1);
  };
  const shared = (some: Iterable<string>, others: Set<string>): number =>
    Math.log1p([...some].filter((term) => others.has(term)).length);

  return (query, document) => {
    const definitions = document.text.matchAll(DEFINITION(document.text));
    return {
      query_covered: coverage(query.words, document.words),
      document_covered: coverage(document.words, query.words),
      title_covered: coverage(query.title.words, document.words),
      identifiers_covered: coverage(query.compounds, document.compounds),
      title_identifiers_covered: coverage(query.title.compounds, document.compounds),
      identifiers_shared: shared(query.compounds, document.compounds),
      definitions_named: shared(
        new Set(Array.from(definitions, (match) => match[1]!)),
        query.identifiers,
      ),
      ...pathsNamed(query, document.path),
    };
  };
}

/** Whether the query names a path: whole, as a module, or by its file. */
function pathsNamed({ text, words }: PairText, path: string | null): Record<string, number> {
  if (path === null) return { path_named: 0, basename_named: 0, stem_covered: 0 };
  const withoutExtension = (name: string): string => name.slice(0, name.lastIndexOf('.'));
  const basename = path.slice(path.lastIndexOf('/') + 1);
  const module = withoutExtension(path).split('/').slice(-2);
  const stem = [...new PairText(withoutExtension(basename)).words];
  const files = text.includes(basename) ? text.match(FILE_WORD(text))! : [];
  return {
    path_named: Number(['/', '\\', '.'].some((between) => text.includes(module.join(between)))),
    basename_named: Number(files.some((word) => word === basename || word === `${basename}.`)),
    stem_covered: stem.filter((part) => words.has(part)).length / (stem.length || 1),
  };
}
