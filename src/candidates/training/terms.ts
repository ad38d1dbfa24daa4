import { codeTokens } from './code-tokens.js';
import {
  alphabetPattern,
  extendFirst,
  extendSecond,
  FIRST_SEED,
  isAscii,
  SECOND_SEED,
} from './term-table.js';

export interface TermSettings {
  /** The fewest and most words in a term. */
  word_ngrams: [number, number];
  /** The fewest and most characters in a term, which never spans two words. */
  char_ngrams: [number, number];
  /** What counts as a word. The default is `words`. */
  tokens?: 'words' | 'code';
}

/** The terms of a text, in order. They are valid only until the next text is analysed. */
export interface Terms {
  source: string;
  /** Four numbers for each term: its two hashes, and its start and end in `source`. */
  cells: Int32Array;
  count: number;
}

export type Analyser = (text: string, settings: TermSettings) => Terms;

const WORD = alphabetPattern(({ letter, mark, digit }) => `[${letter}${mark}${digit}_]+`);
const SPACE = 32;

/** Reused between texts, since allocating a typed array takes longer than analysing a short text. */
const SHARED_CELLS = new Int32Array(2 ** 18);
const cellsFor = (terms: number): Int32Array =>
  4 * terms <= SHARED_CELLS.length ? SHARED_CELLS : new Int32Array(4 * terms);

const normalise = (text: string): string =>
  (isAscii(text) ? text : text.normalize('NFKC')).toLowerCase();

export const wordTerms: Analyser = (text, { word_ngrams: [fewest, most], tokens }) => {
  const words = tokens === 'code' ? codeTokens(text) : wordsIn(normalise(text));
  const source = words.join(' ');
  const cells = cellsFor(words.length * (most - fewest + 1));
  let cell = 0;
  for (let word = 0, start = 0; word < words.length; start += words[word++]!.length + 1) {
    let first = FIRST_SEED;
    let second = SECOND_SEED;
    let at = start;
    for (let count = 1; count <= most && word + count <= words.length; count++) {
      const end = at + words[word + count - 1]!.length + (count > 1 ? 1 : 0);
      for (; at < end; at++) {
        const code = source.charCodeAt(at);
        first = extendFirst(first, code);
        second = extendSecond(second, code);
      }
      if (count < fewest) continue;
      cells[cell++] = first;
      cells[cell++] = second;
      cells[cell++] = start;
      cells[cell++] = end;
    }
  }
  return { source, cells, count: cell / 4 };
};

/** The character n-grams of each word with a space on either side, the shortest first. */
export const charTerms: Analyser = (text, settings) =>
  termsOfWords(spacedWords(text).join(' '), settings);

/** A text's normalised words, which are whatever lies between spaces. */
export const spacedWords = (text: string): string[] => normalise(text).match(/\S+/g) ?? [];

/** As `charTerms`, for words from `spacedWords` with one space between them. */
export const termsOfWords: Analyser = (words, { char_ngrams: [fewest, most] }) => {
  const source = words === '' ? '' : ` ${words} `;
  const cells = cellsFor(2 * source.length * (most - fewest + 1));
  let count = 0;
  for (let from = 0, to = 1; to < source.length; from = to++) {
    while (source.charCodeAt(to) !== SPACE) to++;
    const size = to - from + 1;
    for (let start = 0; start + fewest <= size; start++) {
      let first = FIRST_SEED;
      let second = SECOND_SEED;
      let term = count + start;
      for (let length = 1; length <= most && start + length <= size; length++) {
        const code = source.charCodeAt(from + start + length - 1);
        first = extendFirst(first, code);
        second = extendSecond(second, code);
        if (length < fewest) continue;
        cells[4 * term] = first;
        cells[4 * term + 1] = second;
        cells[4 * term + 2] = from + start;
        cells[4 * term + 3] = from + start + length;
        term += size - length + 1;
      }
    }
    for (let length = fewest; length <= most && length <= size; length++)
      count += size - length + 1;
  }
  return { source, cells, count };
};

const wordsIn = (text: string): string[] => text.match(WORD(text)) ?? [];

const MOST_WORDS = 20_000;
/** V8 stores a longer substring as a reference to its whole text, which would then stay in memory. */
const LONGEST_WORD = 12;

/** Remembers a function's results for short words, which make up most of any text. */
export function rememberWords<Result>(compute: (word: string) => Result): (word: string) => Result {
  const results = new Map<string, Result>();
  return (word) => {
    if (word.length > LONGEST_WORD) return compute(word);
    let result = results.get(word);
    if (result === undefined) {
      if (results.size === MOST_WORDS) results.clear();
      results.set(word, (result = compute(word)));
    }
    return result;
  };
}
