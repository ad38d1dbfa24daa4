import { z } from 'zod';
import type { CandidateContext, CandidateKind } from '../core/candidate.js';
import { stateText, type State } from '../core/item.js';
import { renderState } from './fields/render-state.js';
import { cached } from './training/cache.js';
import { classWeightProblems } from './training/class-weights.js';
import {
  fitFieldTerms,
  layoutFields,
  readsByField,
  withoutSecrets,
} from './training/field-layout.js';
import { fitHeads, headFields, trainingInputs } from './training/heads.js';
import {
  holdsCommands,
  LEXICAL_FORMAT,
  lexicalCandidate,
  lexicalFeaturiser,
  restoreLexical,
  type LexicalModel,
} from './training/lexical-model.js';
import { toBytes } from './training/saved.js';
import { shotsFields } from './training/shots.js';
import { compress } from './training/sparse-head.js';
import { fitTfidf } from './training/tfidf.js';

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
  tokens: z
    .enum(['words', 'code'])
    .optional()
    .describe(
      'code keeps flags and punctuation, and splits identifiers. It is the default for commands.',
    ),
  ...layoutFields,
  ...headFields,
  ...shotsFields,
});

export type LexicalConfig = z.infer<typeof schema>;

export function fitLexical(
  config: LexicalConfig,
  context: CandidateContext,
): Promise<LexicalModel> {
  const { word_ngrams, char_ngrams, max_terms, tokens, c, class_weight } = config;
  const settings = { word_ngrams, char_ngrams, max_terms, tokens };
  const states = context.train.map(({ state }) => state);
  const texts = states.map(stateText);
  const byField = readsByField(config, states);
  return cached(
    'heads',
    [LEXICAL_FORMAT, config, byField ? states : texts, trainingInputs(context)],
    async () => {
      context.progress({ task: `${context.name}: counting terms` });
      const terms = byField
        ? { byField: fitFieldTerms(states, config, settings) }
        : { tfidf: fitTfidf(withoutSecrets(states).map(stateText), settings) };
      const { rowOf, features } = lexicalFeaturiser(terms);
      const rows = states.map(rowOf);
      const heads: LexicalModel['heads'] = [];
      // A head is large until it is compressed, so only one is fitted at a time.
      for (const question of context.questions) {
        const own = { ...context, questions: [question] };
        const [head] = await fitHeads({ rows, features, class_weight }, c, own);
        heads.push({ ...head!, ...compress(head!) });
      }
      return { ...terms, heads };
    },
  );
}

function shownStates(config: LexicalConfig, { train }: CandidateContext): State[] {
  return train.flatMap(({ state }) => renderState(state, config));
}

/** Word and character TF-IDF with logistic regression. */
export const lexical: CandidateKind<LexicalConfig> = {
  schema,
  runs: 'local',
  takesShots: true,
  ignores: ['questions'],
  supervised: () => true,
  check: ({ class_weight }, { questions }) =>
    Promise.resolve(classWeightProblems(class_weight, questions)),
  pin(config, context) {
    const tokens =
      config.tokens ?? (holdsCommands(shownStates(config, context)) ? 'code' : 'words');
    return Promise.resolve({ ...config, tokens });
  },
  create: async (config, context) => lexicalCandidate(await fitLexical(config, context)),
  save: async (config, context) => ({
    bytes: toBytes(LEXICAL_FORMAT, await fitLexical(config, context)),
    reveals: "hashes of the training rows' vocabulary, against which a guessed word can be checked",
  }),
  restore: (_config, _setting, bytes) => Promise.resolve(restoreLexical(bytes)),
};
