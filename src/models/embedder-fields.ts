import { z } from 'zod';
import type { ModelConfig } from './source.js';

/** The keys of every candidate that embeds text, beside `modelFields`. */
export const embedderFields = {
  pooling: z
    .enum(['mean', 'cls'])
    .default('mean')
    .describe("How token vectors become one vector. The model's card says which it needs."),
  max_tokens: z
    .int()
    .min(8)
    .default(256)
    .describe("A longer text is cut, as is one over the model's own limit."),
  prefix: z.string().default('').describe('Put before each text, such as "query: " for E5.'),
  threads: z
    .int()
    .min(1)
    .max(256)
    .optional()
    .describe('CPU threads for inference. Left out, one a core, up to 4.'),
};

export type EmbedderConfig = ModelConfig & z.infer<z.ZodObject<typeof embedderFields>>;
