import { expect, test } from 'vitest';
import { termFinder, withHashes } from '../../../src/candidates/training/term-table.js';
import { fitTfidf, vectoriser } from '../../../src/candidates/training/tfidf.js';

const TEXTS = ['My card is late', 'card card lost!', 'Is a top-up late?'];
const SETTINGS = { word_ngrams: [1, 2], char_ngrams: [2, 3], max_terms: 1000 };

test('weights agree with scikit-learn', () => {
  // TfidfVectorizer(sublinear_tf=True), with token_pattern=r'\w+' and with analyzer='char_wb'.
  const expected = {
    words: { a: 0.437, card: 0.56271, 'card card': 0.437, 'card is': 0.437, is: 0.33235 },
    chars: {
      ' a': 0.23152,
      ' a ': 0.23152,
      ' c': 0.29813,
      ' ca': 0.29813,
      ' i': 0.17608,
      ' is': 0.17608,
      'a ': 0.23152,
      ar: 0.29813,
      ard: 0.29813,
      ca: 0.29813,
      car: 0.29813,
      'd ': 0.17608,
      is: 0.17608,
      'is ': 0.17608,
      rd: 0.29813,
      'rd ': 0.17608,
      's ': 0.17608,
    },
  };
  const tfidf = fitTfidf(TEXTS, SETTINGS);
  const { indices, values } = vectoriser(tfidf)('A card, CARD is new');
  const found = { words: {}, chars: {} };
  for (const [part, offset] of [
    ['words', 0],
    ['chars', tfidf.words.terms.hashes.length],
  ]) {
    for (const term of Object.keys(expected[part])) {
      const at = indices.indexOf(offset + withHashes(term, termFinder(tfidf[part].terms)));
      found[part][term] = Number(values[at].toFixed(5));
    }
  }
  expect(indices).toHaveLength(5 + 17);
  expect(found).toEqual(expected);
});

test('max_terms keeps the terms that most texts hold', () => {
  const { words } = fitTfidf(TEXTS, { ...SETTINGS, max_terms: 3 });
  const places = ['card', 'is', 'late'].map((term) => withHashes(term, termFinder(words.terms)));
  expect(places.sort()).toEqual([0, 1, 2]);
  expect(words.terms.hashes).toHaveLength(3);
});

test('a row is not overwritten by the next', () => {
  const settings = { word_ngrams: [1, 1], char_ngrams: [2, 3], max_terms: 99 };
  const vectorise = vectoriser(fitTfidf(['card', 'loan'], settings));
  const first = vectorise('card');
  const copy = [...first.indices];
  vectorise('loan');
  expect([...first.indices]).toEqual(copy);
});
