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
    .describe("A longer text is cut, as is one over the model's own limit."),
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

/** The keys that load a BERT or MPNet checkpoint, which needs no ONNX export. */
export const checkpointFields = {
  weights: z
    .enum(['onnx', 'safetensors'])
    .optional()
    .describe(
      'safetensors reads a BERT or MPNet checkpoint, as fp32, q8 or int8. It is the default where a model has no ONNX file.',
    ),
  layers: z
    .array(z.int().min(0))
    .min(1)
    .optional()
    .describe('With safetensors: the layers to pool, side by side. Later ones are not run.'),
};

export type EmbedderConfig = ModelConfig &
  z.infer<z.ZodObject<typeof embedderFields & typeof checkpointFields>>;

export type Pooling = NonNullable<EmbedderConfig['pooling']>;

export function checkpointProblems({ weights, layers, dtype }: EmbedderConfig): Problem[] {
  if (weights !== 'safetensors') {
    const hint = 'Set weights: safetensors, or remove "layers".';
    return layers ? [{ message: 'An ONNX file gives only its last layer.', hint }] : [];
  }
  if (dtype === 'fp32' || dtype === 'q8' || dtype === 'int8') return [];
  return [
    { message: `Safetensors cannot be run as ${dtype}.`, hint: 'Use dtype fp32, q8 or int8.' },
  ];
}
