import { z } from 'zod';
import type { CandidateKind, Request } from '../core/candidate.js';
import type { Problem } from '../core/support/errors.js';
import { LAYA_CHECKPOINTS, layaProblems } from './decision-models/laya-limits.js';
import { estimateUsage, priced, jevProblems } from './decision-models/limits.js';
import {
  systemoneBody,
  systemoneReply,
  systemoneRequest,
} from './decision-models/systemone-wire.js';
import { remoteCall, type Outgoing } from './remote/call-fault.js';
import {
  aliasWarnings,
  disclose,
  isHosted,
  lacksKey,
  resolveEndpoint,
  secretsOf,
  TYPESAFE,
} from './remote/endpoint.js';
import { costOf, withCost } from './remote/price.js';
import { remoteFields } from './remote/remote-fields.js';

const tokens = z.int().min(1).max(8192).optional();

const schema = z.strictObject({
  kind: z.literal('systemone'),
  ...remoteFields,
  server: z
    .enum(['jev', 'laya', 'other'])
    .optional()
    .describe('Whose limits to check. By default it follows from the other settings.'),
  max_len: tokens.describe("Laya's window, in tokens."),
  head_max_len: tokens.describe("The part of Laya's window for a question and its options."),
  tournament: z.boolean().optional().describe('The Laya server has LAYA_TOURNAMENT_GROUP set.'),
});

export type SystemoneConfig = z.infer<typeof schema>;

const JEV_PRICE = { input: 0.042, output: 0 };
const PRICED_MODELS = /^jev-1\.1[34]\.\d+$/;

function priceOf(config: SystemoneConfig): SystemoneConfig['price'] {
  const listed = isHosted(config, TYPESAFE) && PRICED_MODELS.test(config.model);
  return config.price ?? (listed ? JEV_PRICE : undefined);
}

function serverOf(config: SystemoneConfig): NonNullable<SystemoneConfig['server']> {
  const { server, model, max_len, head_max_len, tournament } = config;
  if (server) return server;
  if (LAYA_CHECKPOINTS.includes(model) || max_len || head_max_len || tournament) return 'laya';
  return isHosted(config, TYPESAFE) || /(^|\/)jev-/.test(model) ? 'jev' : 'other';
}

function addressProblems(config: SystemoneConfig): Problem[] {
  if (/\/v1(\/systemone)?\/*$/.test(config.base_url ?? '')) {
    const hint = 'End it before /v1: the client adds /v1/systemone.';
    return [{ message: 'base_url holds a part of the route', hint, path: ['base_url'] }];
  }
  if (serverOf(config) !== 'laya' || !isHosted(config, TYPESAFE)) return [];
  return [
    {
      message: "these settings are Laya's, but the calls would go to TypeSafe",
      hint: 'Give the base_url of your Laya server, such as http://127.0.0.1:8000.',
    },
  ];
}

/** POST /v1/systemone: Jev, Laya and servers like them. */
export const systemone: CandidateKind<SystemoneConfig> = {
  schema,
  runs: 'remote',
  pathKeys: ['model'],
  check(config, { questions }, states) {
    const server = serverOf(config);
    return Promise.resolve([
      ...addressProblems(config),
      ...aliasWarnings(config),
      ...(server === 'jev' ? jevProblems(questions, states) : []),
      ...(server === 'laya' ? layaProblems(config, questions, states) : []),
    ]);
  },
  lacks: (config, setting) => lacksKey(config, TYPESAFE, setting),
  secrets: (config) => secretsOf(config, TYPESAFE),
  estimateCost: (config, { questions }, state) =>
    costOf(priceOf(config), estimateUsage(questions, state)),
  pin(config) {
    const price = priceOf(config);
    return Promise.resolve(price ? { ...config, price } : config);
  },
  async create(config, setting) {
    const { model, max_len, head_max_len } = config;
    const endpoint = resolveEndpoint(config, TYPESAFE, setting);
    const price = priceOf(config);
    const call = await remoteCall(endpoint, '/v1/systemone', systemoneBody, price);
    const outgoing = (request: Omit<Request, 'signal'>): Outgoing =>
      priced(systemoneRequest(request, { model, max_len, head_max_len }), request, price);
    return {
      async decide(request) {
        const body = await call(outgoing(request), request);
        return withCost(systemoneReply(body, request.questions), price);
      },
      maxCost: (request) => price && outgoing(request).maxCost,
      details: {
        ...disclose(config, endpoint),
        ...(max_len && { max_len }),
        ...(head_max_len && { head_max_len }),
      },
    };
  },
};
