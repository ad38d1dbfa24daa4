import { z } from 'zod';
import type { CandidateContext } from '../../core/candidate.js';
import { usesRelease1Methods } from '../../core/methods.js';
import { stateText } from '../../core/state-text.js';
import type { WithFields } from '../fields/fields-schema.js';
import type { Embedder } from '../onnx/embedder.js';
import type { QuestionHead } from './answer-heads.js';
import { blendFields, type BlendConfig } from './blend/blend-fields.js';
import { SEARCH_MARGIN } from './blend/evidence.js';
import { fitBlends, type Blend } from './blend/fit-blend.js';
import { cached } from './cache.js';
import type { ClassWeight } from './class-weights.js';
import { matrixMethod, PLAIN_DENSE_METHOD, type DenseMethod } from './dense-method.js';
import { fitEarlyHeads, type EarlyHead } from './early-exit.js';
import { embedCached } from './embedding-cache.js';
import { readsByField, type LayoutConfig } from './field-layout.js';
import { fitFieldVectors, type FieldVectors } from './field-vectors.js';
import { fitHeads, trainingInputs } from './heads.js';
import { denseIndices } from './linear.js';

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

interface TrainingSettings {
  c: number | 'auto';
  class_weight?: ClassWeight;
  threads?: number;
  early_exit?: number;
}

export function fitEncoder(
  embedder: Embedder,
  config: TrainingSettings & Partial<BlendConfig> & LayoutConfig & WithFields,
  context: CandidateContext,
): Promise<EncoderModel> {
  const { key, size, inputLayer } = embedder;
  const { c, class_weight, pair, fields } = config;
  const states = context.train.map(({ state }) => state);
  if (readsByField(config, states)) {
    const inputs = [key, { c, class_weight, pair, fields }, states, context.pool];
    return cached('heads', [...inputs, trainingInputs(context)], async () => {
      const { fitted, ...features } = await fitFieldVectors(embedder, config, context);
      const heads = await fitHeads({ ...features, class_weight }, c, context);
      return { embedder: key, byField: fitted, heads };
    });
  }
  const texts = states.map(stateText);
  const pool = context.pool?.map(stateText) ?? texts;
  const report = (done: number, total: number): void =>
    context.progress({ task: `${context.name}: embedding`, done, total });
  const search = usesRelease1Methods(context) ? {} : { margin: SEARCH_MARGIN };
  const blend = config.neighbours
    ? { ...z.object(blendFields).parse(config), ...search }
    : undefined;
  // The early heads do not know the out-of-scope threshold, so they would overrule it.
  const early_exit = config.out_of_scope === undefined ? config.early_exit : undefined;
  const inputs = [key, { c, class_weight, early_exit, ...blend }, texts, trainingInputs(context)];
  return cached('heads', inputs, async () => {
    const byText = await embedCached(embedder, pool, report);
    const vectors = texts.map((text) => byText.get(text)!);
    const fit = async (method: DenseMethod): Promise<EncoderModel> => {
      const early =
        early_exit && inputLayer
          ? await fitEarlyHeads(
              vectors.map(inputLayer.partOf),
              { early_exit, class_weight },
              method,
              context,
            )
          : undefined;
      if (blend) {
        const blends = await fitBlends(vectors, { ...blend, c, class_weight }, method, context);
        return { embedder: key, heads: [], blends, early };
      }
      const indices = denseIndices(size);
      const rows = vectors.map((values) => ({ indices, values }));
      return {
        embedder: key,
        heads: await fitHeads({ rows, features: size, method, class_weight }, c, context),
        early,
      };
    };
    if (usesRelease1Methods(context)) return fit(PLAIN_DENSE_METHOD);
    const { withMatrices } = await import('../onnx/matrices.js');
    return withMatrices(config.threads, (matrices) => fit(matrixMethod(matrices)));
  });
}
