import type { Row } from './linear.js';
import { coded, type Coded } from './saved.js';
import { termFinder, widespreadTerms, type HashedTerms, type Visit } from './term-table.js';
import {
  charTerms,
  rememberWords,
  spacedWords,
  termsOfWord,
  wordTerms,
  type Analyser,
  type TermSettings,
} from './terms.js';

export interface TfidfSettings extends TermSettings {
  /** How many word terms, and how many character terms, are kept. The most widespread are. */
  max_terms: number;
}

export interface Vocabulary {
  terms: HashedTerms;
  idf: Coded;
}

/** A fitted vectoriser, as plain data. */
export interface Tfidf {
  settings: TfidfSettings;
  words: Vocabulary;
  chars: Vocabulary;
}

export function fitTfidf(texts: readonly string[], settings: TfidfSettings): Tfidf {
  return {
    settings,
    words: fitVocabulary(texts, settings, wordTerms),
    chars: fitVocabulary(texts, settings, charTerms),
  };
}

function fitVocabulary(
  texts: readonly string[],
  settings: TfidfSettings,
  analyse: Analyser,
): Vocabulary {
  const { terms, counts } = widespreadTerms(
    texts,
    (text, visit) => analyse(text, settings, visit),
    { most: settings.max_terms },
  );
  return {
    terms,
    idf: coded(counts.map((count) => 1 + Math.log((1 + texts.length) / (1 + count)))),
  };
}

export const featureCount = ({ words, chars }: Tfidf): number =>
  words.idf.codes.length + chars.idf.codes.length;

/** Weighs a term by (1 + ln count) · idf, and scales words and characters to unit length each. */
export function vectoriser(tfidf: Tfidf): (text: string) => Row {
  const vectorise = overwritingVectoriser(tfidf);
  return (text) => {
    const { indices, values } = vectorise(text);
    return { indices: indices.slice(), values: values.slice() };
  };
}

/** As `vectoriser`, but each call overwrites the last row. That saves time in a single decision. */
export function overwritingVectoriser(tfidf: Tfidf): (text: string) => Row {
  const { settings, words, chars } = tfidf;
  const row = {
    indices: new Int32Array(featureCount(tfidf)),
    values: new Float32Array(featureCount(tfidf)),
  };
  const wordPart = new Part(words, 0, row);
  const charPart = new Part(chars, words.idf.codes.length, row);
  const charPlaces = rememberWords((word) => charPart.placesOf(termsOfWord, word, settings));
  return (text) => {
    const middle = wordPart.write([wordPart.placesOf(wordTerms, text, settings)], 0);
    const end = charPart.write(spacedWords(text).map(charPlaces), middle);
    return { indices: row.indices.subarray(0, end), values: row.values.subarray(0, end) };
  };
}

/** 1 + ln count, for the usual counts. */
const DAMPED = Float64Array.from({ length: 256 }, (_, count) => 1 + Math.log(count));

/** Writes the features of one vocabulary into a row. */
class Part {
  private readonly find: Visit<number>;
  private readonly idf: Coded;
  private readonly offset: number;
  private readonly row: Row;
  /** Each term's count in the current text, and then its weight. It is all 0 between texts. */
  private readonly weights: Float64Array;

  constructor({ terms, idf }: Vocabulary, offset: number, row: Row) {
    this.find = termFinder(terms);
    this.idf = idf;
    this.offset = offset;
    this.row = row;
    this.weights = new Float64Array(idf.codes.length);
  }

  /** The place in the vocabulary of each known term. */
  placesOf(analyse: Analyser, text: string, settings: TermSettings): number[] {
    const places: number[] = [];
    analyse(text, settings, (first, second) => {
      const place = this.find(first, second);
      if (place >= 0) places.push(place);
    });
    return places;
  }

  /** Writes from `start` on, and returns where the features end. */
  write(lists: readonly (readonly number[])[], start: number): number {
    const { offset, weights } = this;
    const { levels, codes } = this.idf;
    const { indices, values } = this.row;
    let end = start;
    for (let list = 0; list < lists.length; list++) {
      const places = lists[list]!;
      for (let at = 0; at < places.length; at++) {
        // Writing every time avoids a branch that the processor cannot predict.
        const place = (indices[end] = places[at]!);
        end += +(weights[place]!++ === 0);
      }
    }
    let squares = 0;
    for (let at = start; at < end; at++) {
      const place = indices[at]!;
      const times = weights[place]!;
      const weight = (weights[place] =
        (DAMPED[times] ?? 1 + Math.log(times)) * levels[codes[place]!]!);
      squares += weight * weight;
    }
    const length = Math.sqrt(squares);
    for (let at = start; at < end; at++) {
      const place = indices[at]!;
      values[at] = weights[place]! / length;
      weights[place] = 0;
      indices[at] = offset + place;
    }
    return end;
  }
}
