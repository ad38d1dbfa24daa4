import { z } from 'zod';
import type { CandidateKind, Request } from '../core/candidate.js';
import type { Question } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { estimateUsage, priced, limitProblems, stateJson } from './decision-models/limits.js';
import { decisionsBody, decisionsQuestion, decisionsReply } from './decision-models/openai-wire.js';
import { remoteCall, type Outgoing } from './remote/call-fault.js';
import {
  aliasWarnings,
  disclose,
  isHosted,
  lacksKey,
  OPENAI,
  resolveEndpoint,
  secretsOf,
} from './remote/endpoint.js';
import { costOf, withCost } from './remote/price.js';
import { remoteFields } from './remote/remote-fields.js';

const schema = z.strictObject({ kind: z.literal('openai-decisions'), ...remoteFields });

export type OpenaiDecisionsConfig = z.infer<typeof schema>;

const LUNA = {
  model: 'gpt-6-luna',
  price: { input: 0.1, output: 0, cached_input: 0.01, cache_write: 0.125 },
};
const LIMITS = { of: 'the Decisions API', options: 255, levels: Infinity, questions: 400 };
/** This limit is reported by third parties and not by OpenAI's SDK, so exceeding it is only a warning. */
const REPORTED_LEVELS = 10;

function priceOf(config: OpenaiDecisionsConfig): OpenaiDecisionsConfig['price'] {
  const listed = isHosted(config, OPENAI) && config.model === LUNA.model;
  return config.price ?? (listed ? LUNA.price : undefined);
}

function doubts(config: OpenaiDecisionsConfig, questions: readonly Question[]): Problem[] {
  const messages = questions
    .filter(({ type, options }) => type === 'score' && options.length > REPORTED_LEVELS)
    .map(({ name }) => `question "${name}" has over ${REPORTED_LEVELS} levels, and may be refused`);
  if (isHosted(config, OPENAI) && config.model !== LUNA.model)
    messages.push(`the Decisions API is only known to serve ${LUNA.model}`);
  const hint = 'Try it with `prereg check --live` before you lock.';
  return messages.map((message) => ({ message, hint, warning: true }));
}

/** OpenAI's Decisions API. */
export const openaiDecisions: CandidateKind<OpenaiDecisionsConfig> = {
  schema,
  runs: 'remote',
  pathKeys: ['model'],
  check: (config, { questions }) =>
    Promise.resolve([
      ...limitProblems(questions, LIMITS),
      ...doubts(config, questions),
      ...aliasWarnings(config),
    ]),
  lacks: (config, setting) => lacksKey(config, OPENAI, setting),
  secrets: (config) => secretsOf(config, OPENAI),
  estimateCost: (config, { questions }, state) =>
    costOf(priceOf(config), estimateUsage(questions, state)),
  pin(config) {
    const price = priceOf(config);
    return Promise.resolve(price ? { ...config, price } : config);
  },
  async create(config, setting) {
    const endpoint = resolveEndpoint(config, OPENAI, setting);
    const price = priceOf(config);
    const call = await remoteCall(endpoint, '/decisions', decisionsBody, price);
    const outgoing = (request: Omit<Request, 'signal'>): Outgoing => {
      const asked = {
        model: config.model,
        input: stateJson(request.state),
        questions: request.questions.map(decisionsQuestion),
      };
      return priced(JSON.stringify(asked), request, price);
    };
    return {
      async decide(request) {
        const body = await call(outgoing(request), request);
        return withCost(decisionsReply(body, request.questions), price);
      },
      maxCost: (request) => price && outgoing(request).maxCost,
      details: disclose(config, endpoint),
    };
  },
};
