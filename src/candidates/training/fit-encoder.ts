import type { CandidateContext } from '../../core/candidate.js';
import { stateText } from '../../core/item.js';
import type { WithFields } from '../fields/fields-schema.js';
import type { Embedder } from '../onnx/embedder.js';
import type { QuestionHead } from './answer-heads.js';
import type { BlendConfig } from './blend/blend-fields.js';
import { fitBlends, type Blend } from './blend/fit-blend.js';
import { cached } from './cache.js';
import type { ClassWeight } from './class-weights.js';
import { denseMethod, type DenseMethod } from './dense-method.js';
import { fitEarlyHeads, type EarlyHead } from './early-exit.js';
import { embedCached } from './embedding-cache.js';
import { readsByField, type LayoutConfig } from './field-layout.js';
import { fitFieldVectors, type FieldVectors } from './field-vectors.js';
import { fitHeads, trainingInputs } from './heads.js';
import { denseRows, unitParts } from './linear.js';

/** All that a trained candidate needs beside its embedder, as data that `serialise` can write. */
export interface EncoderModel {
  /** The key of the embedder whose vectors the heads were fitted to. */
  embedder: string;
  /** Absent where the state is read as one text. */
  byField?: FieldVectors;
  heads: QuestionHead[];
  /** With `neighbours`, these replace the heads. */
  blends?: Blend[];
  /** With `early_exit`, these answer first where they are sure. */
  early?: EarlyHead[];
}

interface HeadSettings {
  c: number | 'auto';
  class_weight?: ClassWeight;
}

type FieldSettings = HeadSettings & LayoutConfig & WithFields;
type TextSettings = HeadSettings & BlendConfig & { early_exit?: number };

export function fitEncoder(
  embedder: Embedder,
  config: FieldSettings & TextSettings & { threads?: number },
  context: CandidateContext,
): Promise<EncoderModel> {
  const states = context.train.map(({ state }) => state);
  const fit = readsByField(config, states) ? fitOnFields : fitOnTexts;
  return fit(embedder, config, context);
}

function fitOnFields(
  embedder: Embedder,
  { c, class_weight, pair, fields }: FieldSettings,
  context: CandidateContext,
): Promise<EncoderModel> {
  const settings = { c, class_weight, pair, fields };
  const states = context.train.map(({ state }) => state);
  const inputs = [embedder.key, settings, states, context.pool, trainingInputs(context)];
  return cached('heads', inputs, async () => {
    const { fitted, ...features } = await fitFieldVectors(embedder, settings, context);
    const heads = await fitHeads({ ...features, class_weight }, c, context);
    return { embedder: embedder.key, byField: fitted, heads };
  });
}

function fitOnTexts(
  embedder: Embedder,
  config: TextSettings & { threads?: number },
  context: CandidateContext,
): Promise<EncoderModel> {
  const { c, class_weight, neighbours, shortlist, out_of_scope, false_out_of_scope } = config;
  const settings = { c, class_weight, neighbours, shortlist, out_of_scope, false_out_of_scope };
  // The early heads do not know the out-of-scope threshold, so they would overrule it.
  const early_exit = out_of_scope === undefined ? config.early_exit : undefined;
  const texts = context.train.map(({ state }) => stateText(state));
  const inputs = [embedder.key, { ...settings, early_exit }, texts, trainingInputs(context)];
  return cached('heads', inputs, async () => {
    const byText = await embedCached(
      embedder,
      context.pool?.map(stateText) ?? texts,
      (done, total) => context.progress({ task: `${context.name}: embedding`, done, total }),
    );
    const vectors = texts.map((text) => byText.get(text)!);
    const { withMatrices } = await import('../onnx/matrices.js');
    return withMatrices(config.threads, (matrices) =>
      fitOnVectors(embedder, vectors, { ...settings, early_exit }, denseMethod(matrices), context),
    );
  });
}

async function fitOnVectors(
  { key, size, inputSize }: Embedder,
  vectors: readonly Float32Array[],
  settings: TextSettings,
  method: DenseMethod,
  context: CandidateContext,
): Promise<EncoderModel> {
  const { c, class_weight, early_exit } = settings;
  const early =
    early_exit && inputSize
      ? await fitEarlyHeads(
          vectors.map((vector) => unitParts([vector.subarray(0, inputSize)])),
          { early_exit, class_weight },
          method,
          context,
        )
      : undefined;
  const features = { rows: denseRows(vectors), features: size, method, class_weight };
  return settings.neighbours
    ? { embedder: key, heads: [], blends: await fitBlends(features, settings, context), early }
    : { embedder: key, heads: await fitHeads(features, c, context), early };
}
