import { readFile, realpath } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { CallError } from '../../core/call-error.js';
import type { CandidateContext, CandidateKind } from '../../core/candidate.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { pathOnDisk } from '../../core/support/files.js';
import { SCRIPT } from './find-imports.js';
import { configProblems, ownFields, ownText, publicQuestions, setupOf } from './own-fields.js';
import {
  hashSource,
  hashSources,
  listedRoots,
  packSources,
  sourceFiles,
  type Sources,
} from './source-files.js';
import { toReply } from './to-reply.js';
import type { ModuleDecide, ModuleSetup } from './types.js';

const schema = z.strictObject({
  kind: z.literal('module'),
  path: z
    .string()
    .regex(SCRIPT, 'It must be a JS or TS file. For other languages, use kind: command.')
    .describe('A JS or TS file whose default export answers the questions.'),
  ...ownFields,
});

type ModuleConfig = z.infer<typeof schema>;

interface Exports {
  decide: ModuleDecide;
  setup?: (setup: ModuleSetup) => unknown;
}

/** A user's JS or TS function, called in this process. */
export const ownModule: CandidateKind<ModuleConfig> = {
  schema,
  runs: 'local',
  ownCode: true,
  takesShots: true,
  pathKeys: ['path', 'sources'],
  pack: packSources,
  packages: ['jiti'],
  supervised: (config) => config.train,

  check: async (config, context) => [
    ...(await sourcesOf(config, context)).warnings,
    ...configProblems(config.config),
  ],

  inputs: async (config, context) => hashSources(await sourcesOf(config, context)),

  async create(config, context) {
    const given = setupOf(config, context);
    const explain = (error: unknown): string =>
      ownText(`${messageOf(error)}${placeOf(error)}`, context.folder).slice(0, 2000);
    const refuse = (what: string, error: unknown): never => {
      throw new InputError({
        path: ['candidates', context.name, 'path'],
        message: `candidate "${context.name}": ${what}: ${explain(error)}`,
      });
    };
    const { decide, setup } = await load(config, context).catch((error: unknown) =>
      refuse(`${basename(config.path)} cannot be loaded`, error),
    );
    let prepared: unknown;
    try {
      prepared = await setup?.(given);
    } catch (error) {
      refuse('its setup failed', error);
    }
    return {
      details: { module: basename(config.path) },
      async decide({ state, questions, signal }) {
        try {
          const answers = await decide(
            typeof state === 'string' ? state : structuredClone(state),
            publicQuestions(questions),
            { config: given.config, prepared, signal },
          );
          return toReply(answers, questions);
        } catch (error) {
          // If the module threw because it was aborted, report the abort and not a failure.
          signal.throwIfAborted();
          if (error instanceof CallError) throw error;
          throw new CallError(explain(error), { outcome: 'threw', fault: 'item' });
        }
      },
    };
  },
};

function sourcesOf(
  { path, sources }: ModuleConfig,
  { folder }: CandidateContext,
): Promise<Sources> {
  return sourceFiles([{ written: path, path: ['path'] }, ...listedRoots(sources)], folder);
}

async function load(config: ModuleConfig, context: CandidateContext): Promise<Exports> {
  const filename = await realpath(pathOnDisk(resolve(context.folder, config.path)));
  await refuseStale(await sourcesOf({ ...config, sources: [] }, context), filename);
  const { createJiti } = await import('jiti');
  const jiti = createJiti(filename, { fsCache: false, moduleCache: false });
  // Node would cache the file, and two candidates would then share its variables.
  const loaded = await jiti.evalModule(await readFile(filename, 'utf8'), {
    filename,
    async: true,
    forceTranspile: true,
  });
  const exported = (loaded ?? {}) as { default?: unknown; setup?: unknown };
  const decide = exported.default ?? loaded;
  if (typeof decide !== 'function')
    throw new Error('it needs `export default function (state, questions) { … }`');
  return { decide, setup: exported.setup } as Exports;
}

const loadedHashes = new Map<string, string>();

/** Node never reloads an imported JS file, so old code could run under the lock of the new. */
async function refuseStale({ files }: Sources, entry: string): Promise<void> {
  for (const [name, file] of files) {
    if (file === entry || file.endsWith('ts')) continue;
    const hash = await hashSource(file);
    if ((loadedHashes.get(file) ?? hash) !== hash)
      throw new Error(`${name} has changed since this process loaded it. Start a new process.`);
    loadedHashes.set(file, hash);
  }
}

/** The file and line where an error was thrown, unless that is not in the user's code. */
function placeOf(error: unknown): string {
  const frames = (error instanceof Error ? (error.stack ?? '') : '').split('\n');
  const frame = frames.find((line) => /^\s+at .*:\d+:\d+/.test(line) && !line.includes('node:'));
  if (frame === undefined || /node_modules|candidates[\\/]custom|cli[\\/]bundle/.test(frame))
    return '';
  return ` (${/([^\\/( ]+:\d+):\d+\)?$/.exec(frame)?.[1] ?? frame.trim()})`;
}
