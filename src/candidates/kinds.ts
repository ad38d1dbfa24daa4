import { z } from 'zod';
import type {
  Candidate,
  CandidateConfig,
  CandidateContext,
  CandidateKind,
} from '../core/candidate.js';
import { isRecord, type Json, type JsonObject } from '../core/support/json.js';
import { chat } from './chat/chat.js';
import { classifier } from './classifier.js';
import { column } from './column.js';
import { constant } from './constant.js';
import { command } from './custom/command.js';
import { ownModule } from './custom/module.js';
import { encoder } from './encoder.js';
import { isFreeKind, kindReadsState } from './kind-traits.js';
import { lexical } from './lexical.js';
import { KINDS, registeredKind, registerKind, type BuiltInKindName } from './load-kind.js';
import { localLlm } from './local-llm.js';
import { majority } from './majority.js';
import { openaiDecisions } from './openai-decisions.js';
import { recorded } from './recorded/recorded.js';
import { shell } from './shell/shell.js';
import { systemone } from './systemone.js';
import { wordingSchema } from './wording.js';
import { zeroShot } from './zero-shot.js';

const BUILT_IN: Record<BuiltInKindName, CandidateKind> = {
  majority,
  constant,
  column,
  lexical,
  shell,
  encoder,
  'zero-shot': zeroShot,
  classifier,
  'local-llm': localLlm,
  systemone,
  'openai-decisions': openaiDecisions,
  chat,
  module: ownModule,
  command,
  recorded,
};

Object.values(BUILT_IN).forEach(registerKind);

/** A kind that reads the questions also takes `wording`. */
export function kindSchemas(): z.ZodObject[] {
  return [...KINDS.values()].map(({ schema, runs, ignores }) =>
    runs === 'recorded' || ignores?.includes('questions')
      ? (schema as z.ZodObject)
      : (schema as z.ZodObject).safeExtend({ wording: wordingSchema }),
  );
}

/** Built on first use, so that it includes kinds that were registered after this import. */
export const candidateSchema = z.lazy(() =>
  z.discriminatedUnion('kind', kindSchemas() as [z.ZodObject, ...z.ZodObject[]]),
) as unknown as z.ZodType<CandidateConfig>;

export function kindOf({ kind }: CandidateConfig): CandidateKind<CandidateConfig> {
  return registeredKind(kind);
}

/** Takes a `kind:` as it was written in a spec, which may not be a valid one. */
export function takesShots(kind: unknown): boolean {
  return typeof kind === 'string' && KINDS.get(kind)?.takesShots === true;
}

/** The settings that may hold a path, in any kind. */
export function candidatePathKeys(): string[] {
  return [...KINDS.values()].flatMap(({ pathKeys = [] }) => pathKeys);
}

export function readsState(config: CandidateConfig): boolean {
  return kindReadsState(kindOf(config));
}

export function isFree(config: CandidateConfig): boolean {
  return isFreeKind(kindOf(config));
}

/** Creates a candidate that takes whole states, and renders them according to its `fields`. */
export function createCandidate(
  config: CandidateConfig,
  context: CandidateContext,
): Promise<Candidate> {
  return kindOf(config).create(config, context);
}

/** Expands the preset of each candidate whose kind has presets. The spec is not yet validated. */
export async function withPresets(spec: JsonObject): Promise<JsonObject> {
  if (!isRecord(spec.candidates)) return spec;
  const candidates: [string, Json][] = [];
  for (const [name, config] of Object.entries(spec.candidates)) {
    candidates.push([name, isRecord(config) ? await expanded(config) : config]);
  }
  return { ...spec, candidates: Object.fromEntries(candidates) };
}

async function expanded(config: JsonObject): Promise<JsonObject> {
  const kind = typeof config.kind === 'string' ? KINDS.get(config.kind) : undefined;
  return (await kind?.withPreset?.(config)) ?? config;
}
