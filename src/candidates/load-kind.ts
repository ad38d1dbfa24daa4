import type { z } from 'zod';
import type { CandidateConfig, CandidateKind } from '../core/candidate.js';
import { InputError } from '../core/support/errors.js';
import { withFields } from './fields/with-fields.js';
import { kindReadsState } from './kind-traits.js';

/** A gate imports only the kind that it uses. `kinds.ts` imports them all, for reading specs. */
const IMPORTS = {
  majority: async () => (await import('./majority.js')).majority,
  constant: async () => (await import('./constant.js')).constant,
  column: async () => (await import('./column.js')).column,
  lexical: async () => (await import('./lexical.js')).lexical,
  shell: async () => (await import('./shell/shell.js')).shell,
  encoder: async () => (await import('./encoder.js')).encoder,
  'zero-shot': async () => (await import('./zero-shot.js')).zeroShot,
  classifier: async () => (await import('./classifier.js')).classifier,
  'local-llm': async () => (await import('./local-llm.js')).localLlm,
  systemone: async () => (await import('./systemone.js')).systemone,
  'openai-decisions': async () => (await import('./openai-decisions.js')).openaiDecisions,
  chat: async () => (await import('./chat/chat.js')).chat,
  module: async () => (await import('./custom/module.js')).ownModule,
  command: async () => (await import('./custom/command.js')).command,
  recorded: async () => (await import('./recorded/recorded.js')).recorded,
};

export type BuiltInKindName = keyof typeof IMPORTS;

export const isBuiltInKind = (name: string): boolean => Object.hasOwn(IMPORTS, name);

const registered = new Map<string, CandidateKind>();

/** The kinds that have been registered so far, by name. */
export const KINDS: ReadonlyMap<string, CandidateKind> = registered;

/** Adds a kind under the name in its schema. Call it before the first spec is read. */
export function registerKind(kind: CandidateKind): void {
  const { shape } = kind.schema as z.ZodObject<{ kind: z.ZodLiteral<string> }>;
  registered.set(shape.kind.value, kindReadsState(kind) ? withFields(kind) : kind);
}

export function registeredKind(name: string): CandidateKind<CandidateConfig> {
  const kind = registered.get(name);
  if (kind) return kind as CandidateKind<CandidateConfig>;
  throw new InputError({
    message: `this version has no candidate kind "${name}"`,
    hint: 'Upgrade prereg-eval.',
  });
}

/** Returns a kind, importing its code on first use. */
export async function loadKind(name: string): Promise<CandidateKind<CandidateConfig>> {
  if (!registered.has(name) && Object.hasOwn(IMPORTS, name))
    registerKind(await IMPORTS[name as BuiltInKindName]());
  return registeredKind(name);
}
