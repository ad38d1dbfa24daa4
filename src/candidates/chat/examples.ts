import type { CandidateContext, Example } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import { Masker } from '../../core/masking/masker.js';
import { groupBy } from '../../core/support/records.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { featureCount, fitTfidf, vectoriser, type TfidfSettings } from '../training/tfidf.js';
import type { ChatConfig } from './config.js';

type Training = Pick<CandidateContext, 'train' | 'seed' | 'questions'>;

/** Characters find a word's other forms, and work in scripts that have no spaces. */
const TERMS: TfidfSettings = { word_ngrams: [1, 1], char_ngrams: [2, 4], max_terms: 100_000 };

/** The training rows that a prompt may show. They go to a server and into a gate, so secrets are masked. */
export function examplePool(config: ChatConfig, training: Training): Example[] {
  const rows =
    config.examples_from === 'nearest' ? training.train : drawExamples(config.examples, training);
  const masker = new Masker();
  return rows.map(({ state, labels }) => ({ state: masker.json(state) as State, labels }));
}

/** A seeded draw that takes the first question's labels in turn, so that a few rows cover many labels. */
export function drawExamples(count: number, { train, seed, questions }: Training): Example[] {
  if (count === 0) return [];
  // The candidate's name is left out, so that all candidates see the same examples.
  const random = seededRandom(seed, 'chat examples');
  const byLabel = groupBy(shuffled(train, random), ({ labels }) => labels[questions[0]!.name]);
  const inTurn = [...byLabel.values()]
    .flatMap((rows) => rows.map((row, turn) => ({ row, turn })))
    .sort((a, b) => a.turn - b.turn);
  return shuffled(inTurn.slice(0, count), random).map(({ row }) => row);
}

/**
 * Returns a function that finds the `count` rows most like a state, by the cosine of their TF-IDF
 * vectors. The nearest comes last, next to the item. A tie goes to the earlier row.
 */
export function nearestExamples(
  pool: readonly Example[],
  count: number,
): (state: State) => Example[] {
  const texts = pool.map(({ state }) => stateText(state));
  const tfidf = fitTfidf(texts, TERMS);
  const vectorOf = vectoriser(tfidf);
  // For each term, the rows that have it and its weight in each.
  const postings = Array.from({ length: featureCount(tfidf) }, () => ({
    rows: [] as number[],
    weights: [] as number[],
  }));
  texts.forEach((text, row) => {
    const { indices, values } = vectorOf(text);
    indices.forEach((term, at) => {
      postings[term]!.rows.push(row);
      postings[term]!.weights.push(values[at]!);
    });
  });
  return (state) => {
    const { indices, values } = vectorOf(stateText(state));
    const similarities = new Float64Array(pool.length);
    indices.forEach((term, own) => {
      const [{ rows, weights }, weight] = [postings[term]!, values[own]!];
      for (let at = 0; at < rows.length; at++) similarities[rows[at]!]! += weight * weights[at]!;
    });
    const nearest: Example[] = [];
    while (nearest.length < Math.min(count, pool.length)) {
      let best = 0;
      for (let row = 1; row < pool.length; row++)
        if (similarities[row]! > similarities[best]!) best = row;
      similarities[best] = -1;
      nearest.unshift(pool[best]!);
    }
    return nearest;
  };
}
