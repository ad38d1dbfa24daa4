import { z } from 'zod';
import { CallError } from '../../core/call-error.js';
import type { Request } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import type { Outgoing, RemoteCall } from '../remote/call-fault.js';
import { readUsage } from '../remote/usage.js';
import { hasDefaultCap, type ChatConfig } from './config.js';
import { logprobsSchema } from './tokens.js';

const parts = z
  .array(z.object({ type: z.string(), text: z.string().optional() }))
  .transform((all) => all.map(({ type, text }) => (type === 'text' ? text : '')).join(''));
const text = z.string().optional().catch(undefined);
const toolCalls = z.array(z.object({ function: z.object({ arguments: z.string() }) }));

const choiceSchema = z
  .object({
    message: z
      .object({
        content: z.string().or(parts).nullish(),
        refusal: z.string().nullish(),
        reasoning_content: text,
        reasoning: text,
        tool_calls: toolCalls.optional().catch(undefined),
      })
      .nullish(),
    text,
    finish_reason: z.string().nullish(),
    logprobs: z.object({ content: logprobsSchema }).optional().catch(undefined),
  })
  .refine(({ message, text, finish_reason }) => message ?? text ?? finish_reason);

export const completionSchema = z.object({
  choices: z.array(choiceSchema).min(1),
  model: text,
  usage: z.unknown().optional().transform(readUsage),
});

export type Completion = z.infer<typeof completionSchema>;
export type Choice = z.infer<typeof choiceSchema>;

/** OpenAI sends a 400, instead of a cut reply, if the cap is reached before any output. */
const CAP_REACHED = /output limit was reached/i;

export async function complete(
  call: RemoteCall<Completion>,
  outgoing: Outgoing,
  config: ChatConfig,
  request: Request,
): Promise<Completion> {
  try {
    return await call(outgoing, request);
  } catch (error) {
    if (error instanceof CallError && CAP_REACHED.test(error.message) && hasDefaultCap(config))
      return { choices: [{ finish_reason: 'length' }], usage: {} };
    throw error;
  }
}

/** Every field of the request but its messages. */
export function requestBody(config: ChatConfig, questions: readonly Question[]): object {
  return {
    model: config.model,
    temperature: config.temperature ?? undefined,
    // Some servers know only the older name, and some refuse the two together.
    max_completion_tokens: config.extra_body?.max_tokens ? undefined : config.max_tokens,
    reasoning_effort: config.reasoning_effort,
    response_format: responseFormat(config, questions),
    ...(config.confidence === 'logprobs' && { logprobs: true, top_logprobs: config.top_logprobs }),
    ...config.extra_body,
  };
}

function responseFormat(config: ChatConfig, questions: readonly Question[]): object | undefined {
  if (config.output === 'text') return undefined;
  if (config.output === 'json_object') return { type: 'json_object' };
  const fields = questions.map(({ name, options }): [string, object] => {
    const answer = { type: 'string', enum: options };
    if (config.confidence !== 'verbalized') return [name, answer];
    // Several servers refuse bounds on a number, so the range is checked in the reply.
    return [name, strictObject({ answer, confidence: { type: 'number' } })];
  });
  const schema = strictObject(Object.fromEntries(fields));
  return { type: 'json_schema', json_schema: { name: 'answers', strict: true, schema } };
}

function strictObject(properties: Record<string, object>): object {
  const required = Object.keys(properties);
  return { type: 'object', properties, required, additionalProperties: false };
}
