import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { CandidateContext } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { shortenPaths } from '../../core/support/absolute-paths.js';
import type { Problem } from '../../core/support/errors.js';
import { redact } from '../../core/support/secrets.js';
import { callFields } from '../call-fields.js';
import { shotsFields } from '../training/shots.js';
import type { ModuleQuestion, ModuleSetup } from './types.js';

/** The settings of both kinds that run a user's code. */
export const ownFields = {
  config: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Settings of your own, which your code is given.'),
  sources: z
    .array(z.string().min(1))
    .default([])
    .describe('Further files or folders that the answers depend on. They are locked.'),
  under_test: z
    .boolean()
    .optional()
    .describe('Its files may change after the lock. Each run records the ones that it ran.'),
  train: z.boolean().default(false).describe('Whether your code is given the training rows.'),
  ...shotsFields,
  ...callFields({ concurrency: 1, timeout: '60s', retries: 1 }),
};

export type OwnConfig = z.infer<z.ZodObject<typeof ownFields>>;

/** Copies the settings, questions and training rows that a user's code is given. */
export function setupOf({ config, train }: OwnConfig, context: CandidateContext): ModuleSetup {
  return {
    config: frozen(structuredClone(config)),
    questions: publicQuestions(context.questions),
    seed: context.seed,
    train: train ? structuredClone([...context.train]) : [],
  };
}

// Copying falls inside the timed call, so it is done once for each list.
const copies = new WeakMap<readonly Question[], readonly ModuleQuestion[]>();

/** Frozen copies without the label column, which the study's own questions name. */
export function publicQuestions(questions: readonly Question[]): readonly ModuleQuestion[] {
  const copy =
    copies.get(questions) ??
    frozen(
      questions.map(({ name, type, instructions, options, descriptions }) => ({
        name,
        type,
        instructions,
        options: [...options],
        descriptions: [...descriptions],
      })),
    );
  copies.set(questions, copy);
  return copy;
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

/** A `config` is locked as typed, so a path in it is neither hidden nor followed. */
export function configProblems(value: unknown, path = ['config']): Problem[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, inner]) => configProblems(inner, [...path, key]));
  if (typeof value !== 'string' || value.length < 2) return [];
  if (!isAbsolute(value) || !existsSync(value)) return [];
  const message = `${path.join('.')} is an absolute path, which the lock will show`;
  const hint = 'Make it relative, and list it under `sources:` to lock its content.';
  return [{ path, message, hint, warning: true }];
}

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
const SHORTEST_SECRET = 8;

/**
 * Makes an error text of a user's code fit for a run folder, which is shared. That code reads its
 * own keys, so environment variables named like keys are redacted too.
 */
export function ownText(text: string, folder: string): string {
  let hidden = stripVTControlCharacters(text);
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
      hidden = hidden.replaceAll(value, '[key]');
  }
  const relative = redact(hidden)
    .replaceAll(`${pathToFileURL(folder).href}/`, '')
    .replaceAll(folder + sep, '')
    .replaceAll(homedir() + sep, `~${sep}`);
  return shortenPaths(relative).trim();
}
