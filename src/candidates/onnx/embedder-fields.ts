import { z } from 'zod';
import type { Problem } from '../../core/support/errors.js';
import type { ModelConfig } from './source.js';

/** The keys of every candidate that embeds text, beside `modelFields`. */
export const embedderFields = {
  pooling: z
    .enum(['mean', 'cls', 'max', 'last'])
    .optional()
    .describe("How token vectors become one vector. The default is the model's own, or mean."),
  max_tokens: z
    .int()
    .min(8)
    .default(256)
    .describe("The most tokens that are read at once. The model's own limit caps it."),
  prefix: z
    .string()
    .optional()
    .describe(`Put before each text, such as "query: " for E5. The default is the model's own.`),
  threads: z
    .int()
    .min(1)
    .max(256)
    .optional()
    .describe('CPU threads for inference. Left out, one a core, up to 4.'),
};

/** The keys that only the kind `encoder` has. */
export const encoderFields = {
  max_pieces: z
    .int()
    .min(1)
    .max(1000)
    .default(8)
    .describe('A long text is read in up to so many pieces of max_tokens, and the rest is cut.'),
  weights: z
    .enum(['onnx', 'safetensors'])
    .optional()
    .describe(
      'safetensors reads a BERT or MPNet checkpoint, as fp32, w8a8, q8 or int8. It is the default where a model has no ONNX file.',
    ),
  layers: z
    .array(z.int().min(0))
    .min(1)
    .optional()
    .describe('With safetensors: the layers to pool, side by side. Later ones are not run.'),
};

export type EmbedderConfig = ModelConfig &
  z.infer<z.ZodObject<typeof embedderFields>> &
  Partial<z.infer<z.ZodObject<typeof encoderFields>>>;

export type Pooling = NonNullable<EmbedderConfig['pooling']>;

export function checkpointProblems({ weights, layers, dtype }: EmbedderConfig): Problem[] {
  if (weights !== 'safetensors') {
    const hint = 'Set weights: safetensors, or remove "layers".';
    return layers ? [{ message: 'An ONNX file gives only its last layer.', hint }] : [];
  }
  if (['fp32', 'w8a8', 'q8', 'int8'].includes(dtype)) return [];
  return [{ message: `Safetensors cannot be run as ${dtype}.`, hint: 'Use dtype fp32 or w8a8.' }];
}
