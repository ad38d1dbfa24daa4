import { z } from 'zod';
import { remoteFields } from '../remote/remote-fields.js';

export const DEFAULT_PROMPT = `Read the item and answer each question with exactly one of its options.

{{questions}}

{{format}}

{{examples}}Item:
{{state}}`;

/** Fields of the request that other settings own, or that would change the shape of the reply. */
const OWNED = [
  ...['model', 'messages', 'response_format', 'logprobs', 'top_logprobs', 'temperature'],
  ...['reasoning_effort', 'max_completion_tokens', 'n', 'stream'],
];

const written = z.strictObject({
  kind: z.literal('chat'),
  ...remoteFields,
  confidence: z.enum(['verbalized', 'logprobs', 'votes']).default('verbalized'),
  votes: z.int().min(2).max(100).optional().describe('Replies per item, for `confidence: votes`.'),
  top_logprobs: z.int().min(1).max(1000).optional().describe('For `confidence: logprobs`.'),
  output: z
    .enum(['json_schema', 'json_object', 'text'])
    .default('json_schema')
    .describe('How the server is asked to constrain the reply.'),
  temperature: z.number().min(0).max(2).nullable().optional().describe('null sends none.'),
  max_tokens: z.int().min(1).optional().describe('For one reply, reasoning included.'),
  reasoning_effort: z.string().min(1).optional(),
  extra_body: z
    .record(z.string(), z.json())
    .refine(
      (body) => !OWNED.some((field) => field in body),
      `It may not set ${OWNED.join(', ')}. Use the candidate's own settings.`,
    )
    .optional()
    .describe('Further fields of the request.'),
  examples: z.int().min(0).default(0).describe('Training rows to show in the prompt.'),
  examples_from: z
    .enum(['random', 'nearest'])
    .optional()
    .describe('The same rows for every item (the default), or the rows most like each item.'),
  prompt: z.string().min(1).optional().describe('The prompt, with placeholders such as {{state}}.'),
  prompt_file: z.string().min(1).optional(),
});

export type ChatConfig = z.infer<typeof written>;

export const chatSchema = written.overwrite(withDefaults);

export function reasons({ reasoning_effort }: ChatConfig): boolean {
  return reasoning_effort !== undefined && reasoning_effort !== 'none';
}

const defaultCap = (config: ChatConfig): number => (reasons(config) ? 8192 : 1024);

/** Whether replies are capped by our default, and not by a limit that the user chose. */
export function hasDefaultCap(config: ChatConfig): boolean {
  return config.max_tokens === defaultCap(config) && !config.extra_body?.max_tokens;
}

/** The most output tokens that a request allows. Some servers take -1 for no limit. */
export function outputLimit({ extra_body, max_tokens }: ChatConfig): number {
  const limit = extra_body?.max_tokens || max_tokens;
  return typeof limit === 'number' && limit > 0 ? limit : Infinity;
}

/** Defaults that depend on other settings. They are filled in here so that the lock stores them. */
function withDefaults(config: ChatConfig): ChatConfig {
  const voting = config.confidence === 'votes';
  return {
    ...(config.prompt_file === undefined && { prompt: DEFAULT_PROMPT }),
    ...(voting && { votes: 5 }),
    ...(config.confidence === 'logprobs' && { top_logprobs: 20 }),
    temperature: reasons(config) ? null : Number(voting),
    max_tokens: defaultCap(config),
    ...config,
  };
}
