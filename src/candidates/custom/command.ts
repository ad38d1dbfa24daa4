import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { z } from 'zod';
import type { CandidateKind } from '../../core/candidate.js';
import { durationSchema } from '../../core/support/duration.js';
import type { Problem } from '../../core/support/errors.js';
import { hashJson } from '../../core/support/hash.js';
import { configProblems, ownFields } from './own-fields.js';
import {
  hashSources,
  listedRoots,
  packSources,
  sourceFiles,
  type Root,
  type Sources,
} from './source-files.js';

const LOOKS_LIKE_SCRIPT = /^[^\s=]+\.(py|[cm]?[jt]s|sh|rb|jl|R)$/;
const FLAG_VALUE = /^--?[\w-]+=/;

/** The arguments that name files. The program itself counts only if it is a script by path. */
function argumentRoots(command: readonly string[], folder: string): Root[] {
  return command.flatMap((argument, at) => {
    const written = argument.replace(FLAG_VALUE, '');
    const file = resolve(folder, written);
    if (!isFile(file)) return [];
    // An interpreter differs from one machine to the next.
    if (at === 0 && (!hasFolder(written) || readFileSync(file).includes(0))) return [];
    return [{ written, path: ['command', at] }];
  });
}

function argumentProblems(command: readonly string[], folder: string): Problem[] {
  return command.flatMap((argument, at): Problem[] => {
    const path = ['command', at];
    if (FLAG_VALUE.test(argument) && isAbsolute(argument.replace(FLAG_VALUE, ''))) {
      const hint = 'Give the path as an argument of its own, or make it relative.';
      return [{ path, message: `${argument} would put an absolute path in the lock`, hint }];
    }
    if (at === 0 || !LOOKS_LIKE_SCRIPT.test(argument) || existsSync(resolve(folder, argument)))
      return [];
    const message = `there is no file ${argument}, so it cannot be locked`;
    return [{ path, message, hint: 'Paths are relative to the spec.', warning: true }];
  });
}

/** Python's imports are not followed, but an unlocked module in the same folder is reported. */
function unlockedPythonImports({ files }: Sources): Problem[] {
  const locked = [...files.values()];
  return [...files]
    .filter(([name]) => name.endsWith('.py'))
    .flatMap(([name, file]) => {
      const imports = readFileSync(file, 'utf8').matchAll(/^[ \t]*(?:from|import) +\.?(\w+)/gm);
      return [...new Set([...imports].map((match) => match[1]!))]
        .flatMap((module) => [`${module}.py`, join(module, '__init__.py')])
        .filter((near) => isFile(join(dirname(file), near)))
        .filter((near) => !locked.includes(join(dirname(file), near)))
        .map((near) => ({
          path: ['command'],
          message: `${name} imports ${near}, which is not locked`,
          hint: 'List it, or its folder, under `sources:`.',
          warning: true,
        }));
    });
}

/** Looks for a program as `spawn` will. */
function canRun(program: string, folder: string): boolean {
  const places = hasFolder(program) ? [''] : (process.env.PATH ?? '').split(delimiter);
  const endings = process.platform === 'win32' ? ['', '.exe', '.com'] : [''];
  return places.some((place) =>
    endings.some((ending) => isFile(resolve(folder, place, program + ending), constants.X_OK)),
  );
}

function hasFolder(program: string): boolean {
  return /[\\/]/.test(program);
}

/** An argument may be any text, such as one too long to be a path. */
function isFile(path: string, mode = constants.R_OK): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

// An editor sees `--threads, 4` as YAML does; by the time that it is checked here it is text.
const argument = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const schema = z.strictObject({
  kind: z.literal('command'),
  command: z
    .array(argument)
    .min(1)
    .refine(([program]) => program !== '', 'It starts with the name of a program.')
    .describe('The program and its arguments, such as [python3, model.py]. There is no shell.'),
  startup_timeout: durationSchema.default('2min').describe('For its first reply.'),
  ...ownFields,
});

export type CommandConfig = z.infer<typeof schema>;

/** A user's program, asked in JSON lines over stdin and stdout. */
export const command: CandidateKind<CommandConfig> = {
  schema,
  runs: 'local',
  ownCode: true,
  takesShots: true,
  pathKeys: ['command', 'sources'],
  pack: packSources,
  supervised: (config) => config.train,

  async check(config, { folder }) {
    const roots = [...listedRoots(config.sources), ...argumentRoots(config.command, folder)];
    const sources = await sourceFiles(roots, folder);
    return [
      ...argumentProblems(config.command, folder),
      ...sources.warnings,
      ...unlockedPythonImports(sources),
      ...configProblems(config.config),
    ];
  },

  lacks({ command: [program] }, { folder }) {
    if (canRun(program!, folder)) return [];
    const hint = /\s/.test(program!)
      ? 'There is no shell. Write each argument as an entry of its own: [python3, model.py].'
      : 'Install it, or give the path of an executable file, such as ./run.sh.';
    return [{ path: ['command'], message: `there is no program "${program}" to run`, hint }];
  },

  // Decide at lock time which arguments are files, so a log that the run creates does not break the lock.
  pin(config, { folder }) {
    const named = argumentRoots(config.command, folder).map((root) => root.written);
    return Promise.resolve({ ...config, sources: [...new Set([...config.sources, ...named])] });
  },

  async inputs({ command: [, ...args], sources }, { folder }) {
    // The lock hides absolute paths, so hash the ones whose content is not locked.
    const hidden = args.filter((text) => isAbsolute(text) && !sources.includes(text));
    return {
      ...(await hashSources(await sourceFiles(listedRoots(sources), folder))),
      ...(hidden.length > 0 && { 'an absolute path among the arguments': hashJson(hidden) }),
    };
  },

  async create(config, setting) {
    const { startPool } = await import('./pool.js');
    return startPool(config, setting);
  },
};
