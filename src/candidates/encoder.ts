import { z } from 'zod';
import type { CandidateContext, CandidateKind } from '../core/candidate.js';
import { stateText } from '../core/item.js';
import { encoderFields, checkpointProblems, embedderFields } from './onnx/embedder-fields.js';
import type { Embedder } from './onnx/embedder.js';
import { languageWarnings } from './onnx/language.js';
import { checkEncoder, pinEncoder } from './onnx/pin-encoder.js';
import { withPreset } from './onnx/presets.js';
import { modelFields, modelInputs, packModel } from './onnx/source.js';
import { blendFields, blendProblems } from './training/blend/blend-fields.js';
import { classWeightProblems } from './training/class-weights.js';
import { earlyExitFields } from './training/early-exit.js';
import { embedCached } from './training/embedding-cache.js';
import { encoderCandidate } from './training/encoder-candidate.js';
import { layoutFields, readsByField } from './training/field-layout.js';
import { fitEncoder } from './training/fit-encoder.js';
import { headFields } from './training/heads.js';
import { fromBytes, toBytes } from './training/saved.js';
import { shotsFields } from './training/shots.js';

const SAVED_FORMAT = 3;

const schema = z.strictObject({
  kind: z.literal('encoder'),
  ...modelFields,
  model: modelFields.model.describe(
    'fast, balanced, best or multilingual; a Hugging Face model, as owner/name; or a folder relative to the spec.',
  ),
  ...embedderFields,
  ...encoderFields,
  ...layoutFields,
  ...headFields,
  ...blendFields,
  ...earlyExitFields,
  ...shotsFields,
});

export type EncoderConfig = z.infer<typeof schema>;

/** A frozen sentence encoder with logistic regression. */
export const encoder: CandidateKind<EncoderConfig> = {
  schema,
  runs: 'local',
  pathKeys: ['model'],
  pack: packModel,
  packages: ['onnxruntime-node'],
  takesShots: true,
  ignores: ['questions'],
  supervised: () => true,
  check: async (config, context, states) => [
    ...checkpointProblems(config),
    ...blendProblems(config, context.questions, readsByField(config, states)),
    ...(await checkEncoder(config, context)),
    ...languageWarnings(config, states),
    ...classWeightProblems(config.class_weight, context.questions),
  ],
  withPreset,
  pin: pinEncoder,
  inputs: modelInputs,
  create: (config, context) =>
    withEmbedder(config, context, async (embedder) =>
      encoderCandidate(embedder, await fitEncoder(embedder, config, context)),
    ),
  embed: (config, context, states) =>
    withEmbedder(config, context, async (embedder) => {
      const texts = states.map(stateText);
      const byText = await embedCached(embedder, texts, (done, total) =>
        context.progress({ task: 'embedding', done, total }),
      );
      await embedder.close();
      return texts.map((text) => byText.get(text)!);
    }),
  save: (config, context) =>
    withEmbedder(config, context, async (embedder) => {
      const model = await fitEncoder(embedder, config, context);
      await embedder.close();
      const reveals = 'a vector of each training row, from which its words can be guessed';
      return { bytes: toBytes(SAVED_FORMAT, model), ...(model.blends && { reveals }) };
    }),
  restore: (config, context, bytes) =>
    withEmbedder(config, context, (embedder) =>
      encoderCandidate(embedder, fromBytes(SAVED_FORMAT, bytes)),
    ),
};

/** The embedder is closed only if the work fails. */
async function withEmbedder<T>(
  config: EncoderConfig,
  context: CandidateContext,
  work: (embedder: Embedder) => T | Promise<T>,
): Promise<T> {
  const { loadEmbedder } = await import('./onnx/embedder.js');
  const embedder = await loadEmbedder(config, context);
  try {
    return await work(embedder);
  } catch (error) {
    await embedder.close();
    throw error;
  }
}
