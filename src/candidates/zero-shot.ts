import { z } from 'zod';
import type { CandidateKind } from '../core/candidate.js';
import { pairSchema } from './fields/pair-schema.js';
import { checkAtHand, pinChecked } from './local/checked-model.js';
import { crossEncoderCandidate, headProblems } from './local/cross-encoder.js';
import { weakTexts } from './local/option-texts.js';
import { pairCandidate, pairProblems, similarityCandidate } from './local/pair-score.js';
import { embedderFields } from './onnx/embedder-fields.js';
import { checkEncoder, pinEncoder } from './onnx/pin-encoder.js';
import { languageWarnings } from './onnx/language.js';
import { modelFields, modelInputs, packModel } from './onnx/source.js';

const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const template = z.string().regex(/\{option\}/, 'it must hold {option}');

const schema = z.strictObject({
  kind: z.literal('zero-shot'),
  method: z
    .enum(['similarity', 'nli', 'reranker'])
    .default('similarity')
    .describe('How a state is compared with each option.'),
  ...modelFields,
  model: modelFields.model.default(DEFAULT_MODEL),
  ...embedderFields,
  pair: pairSchema
    .optional()
    .describe('[query, document]: a noul is answered by how well these two fields match.'),
  option_prefix: z
    .string()
    .optional()
    .describe('similarity: put before each option. The default is the prefix.'),
  scale: z
    .number()
    .positive()
    .default(20)
    .describe('similarity: cosines are multiplied by it before the softmax.'),
  template: template
    .default('This example is about {option}.')
    .describe("nli: makes a statement of a choice's option."),
  score_template: template
    .default('This example is {option}.')
    .describe("nli: makes a statement of a score's level."),
});

export type ZeroShotConfig = z.infer<typeof schema>;

/** Compares a state with the options' descriptions, without any training labels. */
export const zeroShot: CandidateKind<ZeroShotConfig> = {
  schema,
  runs: 'local',
  pathKeys: ['model'],
  pack: packModel,
  packages: ['onnxruntime-node'],
  async check(config, setting, states) {
    const { method, model } = config;
    if (method !== 'similarity' && model === DEFAULT_MODEL) {
      return [
        {
          path: ['method'],
          message: `the method ${method} needs a model of its own`,
          hint: `Set "model" to an ONNX export of ${method === 'nli' ? 'an NLI model' : 'a cross-encoder'}.`,
        },
      ];
    }
    return [
      ...(await (method === 'similarity'
        ? checkEncoder(config, setting)
        : checkAtHand(config, setting, (found) => headProblems(method, found)))),
      ...languageWarnings(config, states),
      ...(config.pair
        ? pairProblems(config, setting)
        : setting.questions.flatMap((question) => weakTexts(question, method !== 'nli'))),
    ];
  },
  async pin(config, setting) {
    if (config.method === 'similarity') return pinEncoder(config, setting);
    return pinChecked(config, setting, (found) => headProblems(config.method, found));
  },
  inputs: modelInputs,
  create: (config, setting) =>
    config.pair
      ? pairCandidate(config, config.pair, setting)
      : (config.method === 'similarity' ? similarityCandidate : crossEncoderCandidate)(
          config,
          setting,
        ),
};
