import { z } from 'zod';
import { stateText } from '../data/state-text.js';
import { cached } from '../learn/cache.js';
import {
  answerWith,
  fitHeads,
  headDetails,
  headFields,
  trainingInputs,
  type QuestionHead,
} from '../learn/heads.js';
import { fromBytes, toBytes } from '../learn/saved.js';
import { shotsFields } from '../learn/shots.js';
import { featureCount, fitTfidf, vectoriser, type Tfidf } from '../learn/tfidf.js';
import type { Candidate, CandidateKind, Setting } from './contract.js';

const SAVED_FORMAT = 1;

const length = z.int().min(1).max(10);
const range = z
  .tuple([length, length])
  .refine(([fewest, most]) => fewest <= most, 'expected the smaller number first');

const schema = z.strictObject({
  kind: z.literal('lexical'),
  word_ngrams: range.default([1, 2]).describe('The fewest and most words in a term.'),
  char_ngrams: range.default([2, 5]).describe('The fewest and most characters in a term.'),
  max_terms: z
    .int()
    .min(1)
    .default(100_000)
    .describe('How many word terms, and how many character terms, are kept.'),
  ...headFields,
  ...shotsFields,
});

export type LexicalConfig = z.infer<typeof schema>;

/** All that a trained candidate needs, as data that `serialise` can write. */
export interface LexicalModel {
  tfidf: Tfidf;
  heads: QuestionHead[];
}

export function fitLexical(config: LexicalConfig, setting: Setting): Promise<LexicalModel> {
  const { word_ngrams, char_ngrams, max_terms, c } = config;
  const texts = setting.train.map(({ state }) => stateText(state));
  return cached('heads', [config, texts, trainingInputs(setting)], () => {
    setting.progress({ task: `${setting.name}: counting terms` });
    const tfidf = fitTfidf(texts, { word_ngrams, char_ngrams, max_terms });
    const rows = texts.map(vectoriser(tfidf));
    return { tfidf, heads: fitHeads({ rows, features: featureCount(tfidf) }, c, setting) };
  });
}

export function lexicalCandidate({ tfidf, heads }: LexicalModel): Candidate {
  const vectorise = vectoriser(tfidf);
  return {
    decide: ({ state, questions }) =>
      Promise.resolve({ answers: answerWith(heads, vectorise(stateText(state)), questions) }),
    details: { features: featureCount(tfidf), ...headDetails(heads) },
  };
}

/** Word and character TF-IDF with logistic regression. */
export const lexical: CandidateKind<LexicalConfig> = {
  schema,
  runs: 'local',
  supervised: () => true,
  create: async (config, setting) => lexicalCandidate(await fitLexical(config, setting)),
  save: async (config, setting) => ({
    bytes: toBytes(SAVED_FORMAT, await fitLexical(config, setting)),
    reveals: 'the words and phrases of the training rows, as a vocabulary',
  }),
  restore: (_config, _setting, bytes) =>
    Promise.resolve(lexicalCandidate(fromBytes(SAVED_FORMAT, bytes))),
};
