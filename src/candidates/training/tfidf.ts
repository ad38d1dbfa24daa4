import type { Row } from './linear.js';
import { TermTable } from './term-table.js';
import {
  charTerms,
  rememberWords,
  spacedWords,
  termsOfWords,
  wordTerms,
  type Analyser,
  type Terms,
  type TermSettings,
} from './terms.js';

export interface TfidfSettings extends TermSettings {
  /** How many word terms, and how many character terms, are kept. The most widespread are. */
  max_terms: number;
}

interface Vocabulary {
  /** One term on each line, since one text is parsed far faster than many. */
  terms: string;
  idf: Float32Array;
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
  const seen = new Map<string, { texts: number; last: number }>();
  texts.forEach((text, index) => {
    const { source, cells, count } = analyse(text, settings);
    for (let cell = 0; cell < 4 * count; cell += 4) {
      const term = source.slice(cells[cell + 2], cells[cell + 3]);
      const entry = seen.get(term);
      if (entry === undefined) seen.set(term, { texts: 1, last: index });
      else if (entry.last !== index) {
        entry.texts++;
        entry.last = index;
      }
    }
  });
  const kept = [...seen].sort(([, a], [, b]) => b.texts - a.texts).slice(0, settings.max_terms);
  return {
    terms: kept.map(([term]) => term).join('\n'),
    idf: Float32Array.from(kept, ([, term]) => 1 + Math.log((1 + texts.length) / (1 + term.texts))),
  };
}

export const featureCount = ({ words, chars }: Tfidf): number =>
  words.idf.length + chars.idf.length;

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
  const charPart = new Part(chars, words.idf.length, row);
  const charPlaces = rememberWords((word) => charPart.placesOf(termsOfWords(word, settings)));
  return (text) => {
    const middle = wordPart.write([wordPart.placesOf(wordTerms(text, settings))], 0);
    const end = charPart.write(spacedWords(text).map(charPlaces), middle);
    return { indices: row.indices.subarray(0, end), values: row.values.subarray(0, end) };
  };
}

/** 1 + ln count, for the usual counts. */
const DAMPED = Float64Array.from({ length: 256 }, (_, count) => 1 + Math.log(count));

/** Writes the features of one vocabulary into a row. */
class Part {
  private readonly table: TermTable;
  private readonly idf: Float32Array;
  private readonly offset: number;
  private readonly row: Row;
  /** Each term's count in the current text, and then its weight. It is all 0 between texts. */
  private readonly weights: Float64Array;

  constructor({ terms, idf }: Vocabulary, offset: number, row: Row) {
    this.table = new TermTable(terms, idf.length);
    this.idf = idf;
    this.offset = offset;
    this.row = row;
    this.weights = new Float64Array(idf.length);
  }

  /** The place in the vocabulary of each known term. */
  placesOf({ cells, count }: Terms): number[] {
    const places: number[] = [];
    for (let cell = 0; cell < 4 * count; cell += 4) {
      const place = this.table.placeOf(cells[cell]!, cells[cell + 1]!);
      if (place >= 0) places.push(place);
    }
    return places;
  }

  /** Writes from `start` on, and returns where the features end. */
  write(lists: readonly (readonly number[])[], start: number): number {
    const { idf, offset, weights } = this;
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
      const weight = (weights[place] = (DAMPED[times] ?? 1 + Math.log(times)) * idf[place]!);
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
