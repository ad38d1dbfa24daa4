import { codeTokens } from './code-tokens.js';
import {
  alphabetPattern,
  extendFirst,
  extendSecond,
  FIRST_SEED,
  isAscii,
  SECOND_SEED,
  type Visit,
} from './term-table.js';

export interface TermSettings {
  /** The fewest and most words in a term. */
  word_ngrams: [number, number];
  /** The fewest and most characters in a term, which never spans two words. */
  char_ngrams: [number, number];
  /** What counts as a word. The default is `words`. */
  tokens?: 'words' | 'code';
}

/** Visits each term of a text. */
export type Analyser = (text: string, settings: TermSettings, visit: Visit) => void;

const WORD = alphabetPattern(({ letter, mark, digit }) => `[${letter}${mark}${digit}_]+`);
const SPACE = 32;

const normalise = (text: string): string =>
  (isAscii(text) ? text : text.normalize('NFKC')).toLowerCase();

/** A term is some words in a row, with a space between them. */
export const wordTerms: Analyser = (text, { word_ngrams: [fewest, most], tokens }, visit) => {
  const words = tokens === 'code' ? codeTokens(text) : wordsIn(normalise(text));
  for (let start = 0; start < words.length; start++) {
    let first = FIRST_SEED;
    let second = SECOND_SEED;
    for (let count = 1; count <= most && start + count <= words.length; count++) {
      const word = words[start + count - 1]!;
      for (let at = count > 1 ? -1 : 0; at < word.length; at++) {
        const code = at < 0 ? SPACE : word.charCodeAt(at);
        first = extendFirst(first, code);
        second = extendSecond(second, code);
      }
      if (count >= fewest) visit(first, second);
    }
  }
};

export const charTerms: Analyser = (text, settings, visit) => {
  for (const word of spacedWords(text)) termsOfWord(word, settings, visit);
};

/** A text's normalised words, which are whatever lies between spaces. */
export const spacedWords = (text: string): string[] => normalise(text).match(/\S+/g) ?? [];

/** The character n-grams of one word with a space on either side. */
export const termsOfWord: Analyser = (word, { char_ngrams: [fewest, most] }, visit) => {
  const source = ` ${word} `;
  for (let start = 0; start + fewest <= source.length; start++) {
    let first = FIRST_SEED;
    let second = SECOND_SEED;
    for (let length = 1; length <= most && start + length <= source.length; length++) {
      const code = source.charCodeAt(start + length - 1);
      first = extendFirst(first, code);
      second = extendSecond(second, code);
      if (length >= fewest) visit(first, second);
    }
  }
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
