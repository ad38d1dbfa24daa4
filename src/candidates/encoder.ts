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
import { denseIndices } from '../learn/linear.js';
import { fromBytes, toBytes } from '../learn/saved.js';
import { shotsFields } from '../learn/shots.js';
import { whiten } from '../learn/whiten.js';
import { embedderFields } from '../models/embedder-fields.js';
import type { Embedder } from '../models/embedder.js';
import { checkModel, modelFields, modelInputs, pinModel } from '../models/source.js';
import { InputError } from '../support/errors.js';
import type { Candidate, CandidateKind, Setting } from './contract.js';

const SAVED_FORMAT = 1;

const schema = z.strictObject({
  kind: z.literal('encoder'),
  ...modelFields,
  ...embedderFields,
  ...headFields,
  ...shotsFields,
});

export type EncoderConfig = z.infer<typeof schema>;

/** All that a trained candidate needs beside its embedder, as data that `serialise` can write. */
export interface EncoderModel {
  /** The key of the embedder whose vectors the heads were fitted to. */
  embedder: string;
  heads: QuestionHead[];
}

export function fitEncoder(
  embedder: Embedder,
  { c }: Pick<EncoderConfig, 'c'>,
  setting: Setting,
): Promise<EncoderModel> {
  const { key, size } = embedder;
  const texts = setting.train.map(({ state }) => stateText(state));
  const pool = setting.pool?.map(stateText) ?? texts;
  const report = (done: number): void =>
    setting.progress({ task: `${setting.name}: embedding`, done, total: pool.length });
  return cached('heads', [key, c, texts, pool, trainingInputs(setting)], async () => {
    const vectors = await cached('embeddings', [key, pool], () => embedder.embedAll(pool, report));
    const indices = denseIndices(size);
    const byText = new Map(pool.map((text, at) => [text, vectors[at]!]));
    const own = pool.length === texts.length ? vectors : texts.map((text) => byText.get(text)!);
    const rows = own.map((values) => ({ indices, values }));
    return {
      embedder: key,
      heads: fitHeads({ rows, features: size, prepare: whiten }, c, setting),
    };
  });
}

/** Closing the candidate closes the embedder. */
export function encoderCandidate(embedder: Embedder, model: EncoderModel): Candidate {
  if (model.embedder !== embedder.key) {
    throw new InputError({
      message: 'The heads were trained on another encoder, or with other settings.',
      hint: 'Use the same model files, pooling, prefix and max_tokens, or train again.',
    });
  }
  const indices = denseIndices(embedder.size);
  return {
    async decide({ state, questions }) {
      const { vector, truncated } = await embedder.embed(stateText(state));
      const answers = answerWith(model.heads, { indices, values: vector }, questions);
      return truncated ? { answers, truncated } : { answers };
    },
    details: { features: embedder.size, ...headDetails(model.heads) },
    close: () => embedder.close(),
  };
}

/** A frozen sentence encoder with logistic regression. */
export const encoder: CandidateKind<EncoderConfig> = {
  schema,
  runs: 'local',
  supervised: () => true,
  check: checkModel,
  pin: pinModel,
  inputs: modelInputs,
  create: (config, setting) =>
    withEmbedder(config, setting, async (embedder) =>
      encoderCandidate(embedder, await fitEncoder(embedder, config, setting)),
    ),
  save: (config, setting) =>
    withEmbedder(config, setting, async (embedder) => {
      const bytes = toBytes(SAVED_FORMAT, await fitEncoder(embedder, config, setting));
      await embedder.close();
      return { bytes };
    }),
  restore: (config, setting, bytes) =>
    withEmbedder(config, setting, (embedder) =>
      encoderCandidate(embedder, fromBytes(SAVED_FORMAT, bytes)),
    ),
};

/** The embedder is closed only if the work fails. */
async function withEmbedder<T>(
  config: EncoderConfig,
  setting: Setting,
  work: (embedder: Embedder) => T | Promise<T>,
): Promise<T> {
  const { loadEmbedder } = await import('../models/embedder.js');
  const embedder = await loadEmbedder(config, setting);
  try {
    return await work(embedder);
  } catch (error) {
    await embedder.close();
    throw error;
  }
}
