import { z } from 'zod';
import type { State } from '../data/item.js';
import { stateText } from '../data/state-text.js';
import { cached } from '../learn/cache.js';
import { classWeightProblems } from '../learn/class-weights.js';
import { layoutFields, readsByField, type LayoutConfig } from '../learn/field-layout.js';
import {
  embedFields,
  fitFieldVectors,
  vectorFeaturiser,
  type FieldVectors,
} from '../learn/field-vectors.js';
import {
  answerWith,
  fitHeads,
  headDetails,
  headFields,
  trainingInputs,
  type QuestionHead,
} from '../learn/heads.js';
import { denseIndices, type Row } from '../learn/linear.js';
import { fromBytes, toBytes } from '../learn/saved.js';
import { shotsFields } from '../learn/shots.js';
import { whiten } from '../learn/whiten.js';
import { embedderFields } from '../models/embedder-fields.js';
import type { Embedder } from '../models/embedder.js';
import { checkModel, modelFields, modelInputs, pinModel } from '../models/source.js';
import type { WithFields } from '../state/fields-schema.js';
import { InputError } from '../support/errors.js';
import type { Candidate, CandidateKind, Setting } from './contract.js';

const SAVED_FORMAT = 1;

const schema = z.strictObject({
  kind: z.literal('encoder'),
  ...modelFields,
  ...embedderFields,
  ...layoutFields,
  ...headFields,
  ...shotsFields,
});

export type EncoderConfig = z.infer<typeof schema>;

/** All that a trained candidate needs beside its embedder, as data that `serialise` can write. */
export interface EncoderModel {
  /** The key of the embedder whose vectors the heads were fitted to. */
  embedder: string;
  /** Absent where the state is read as one text. */
  byField?: FieldVectors;
  heads: QuestionHead[];
}

export function fitEncoder(
  embedder: Embedder,
  config: Pick<EncoderConfig, 'c' | 'class_weight'> & LayoutConfig & WithFields,
  setting: Setting,
): Promise<EncoderModel> {
  const { key, size } = embedder;
  const { c, class_weight, pair, fields } = config;
  const states = setting.train.map(({ state }) => state);
  if (readsByField(config, states)) {
    const inputs = [key, { c, class_weight, pair, fields }, states, setting.pool];
    return cached('heads', [...inputs, trainingInputs(setting)], async () => {
      const { fitted, ...features } = await fitFieldVectors(embedder, config, setting);
      const heads = fitHeads({ ...features, class_weight }, c, setting);
      return { embedder: key, byField: fitted, heads };
    });
  }
  const texts = states.map(stateText);
  const pool = setting.pool?.map(stateText) ?? texts;
  const report = (done: number): void =>
    setting.progress({ task: `${setting.name}: embedding`, done, total: pool.length });
  return cached(
    'heads',
    [key, { c, class_weight }, texts, pool, trainingInputs(setting)],
    async () => {
      const vectors = await cached('embeddings', [key, pool], () =>
        embedder.embedAll(pool, report),
      );
      const indices = denseIndices(size);
      const byText = new Map(pool.map((text, at) => [text, vectors[at]!]));
      const own = pool.length === texts.length ? vectors : texts.map((text) => byText.get(text)!);
      const rows = own.map((values) => ({ indices, values }));
      return {
        embedder: key,
        heads: fitHeads({ rows, features: size, prepare: whiten, class_weight }, c, setting),
      };
    },
  );
}

/** Closing the candidate closes the embedder. */
export function encoderCandidate(embedder: Embedder, model: EncoderModel): Candidate {
  if (model.embedder !== embedder.key) {
    throw new InputError({
      message: 'The heads were trained on another encoder, or with other settings.',
      hint: 'Use the same model files, pooling, prefix and max_tokens, or train again.',
    });
  }
  const { features, read } = reader(embedder, model);
  return {
    async decide({ state, questions }) {
      const { row, truncated } = await read(state);
      const answers = answerWith(model.heads, row, questions);
      return truncated ? { answers, truncated } : { answers };
    },
    details: { features, ...headDetails(model.heads) },
    close: () => embedder.close(),
  };
}

function reader(
  embedder: Embedder,
  { byField }: EncoderModel,
): { features: number; read: (state: State) => Promise<{ row: Row; truncated: boolean }> } {
  if (byField) {
    const { features, rowOf } = vectorFeaturiser(byField);
    return {
      features,
      async read(state) {
        const embedded = await embedFields(embedder, byField, state);
        return { row: rowOf(embedded), truncated: embedded.truncated };
      },
    };
  }
  const indices = denseIndices(embedder.size);
  return {
    features: embedder.size,
    async read(state) {
      const { vector, truncated } = await embedder.embed(stateText(state));
      return { row: { indices, values: vector }, truncated };
    },
  };
}

/** A frozen sentence encoder with logistic regression. */
export const encoder: CandidateKind<EncoderConfig> = {
  schema,
  runs: 'local',
  ignores: ['questions'],
  supervised: () => true,
  check: async (config, setting) => [
    ...(await checkModel(config, setting)),
    ...classWeightProblems(config.class_weight, setting.questions),
  ],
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
