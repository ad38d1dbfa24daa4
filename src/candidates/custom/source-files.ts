import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { CandidateContext, Packed } from '../../core/candidate.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { pathOnDisk, unreadable } from '../../core/support/files.js';
import { compareText } from '../../core/support/json.js';
import { findImports, SCRIPT } from './find-imports.js';
import { configProblems, type OwnConfig } from './own-fields.js';

/** A file or folder that the spec names, and the key that names it. */
export interface Root {
  written: string;
  path: Problem['path'];
}

export interface Sources {
  /** From a name that holds no absolute path to the file. */
  files: Map<string, string>;
  warnings: Problem[];
}

/** Files that tools generate, and files that may hold keys. */
const SKIPPED = /^(\..*|node_modules|__pycache__)$/;
const OWN_IMPORT = /^(\.\.?(\/|$)|\/|#|file:)/;

export function listedRoots(sources: readonly string[]): Root[] {
  return sources.map((written, at) => ({ written, path: ['sources', at] }));
}

/** Every file in or under the roots, and all that those import by a relative path. */
export async function sourceFiles(roots: readonly Root[], folder: string): Promise<Sources> {
  const sources: Sources = { files: new Map(), warnings: [] };
  const seen = new Set<string>();
  const specFolder = await realpath(folder);

  async function add(place: string, name: string, path: Problem['path']): Promise<void> {
    const real = await realpath(place).catch((error: unknown) => {
      throw unreadable(place, error, 'Paths are relative to the spec.', name);
    });
    if (seen.has(real)) return;
    seen.add(real);
    if ((await stat(real)).isDirectory()) {
      if (join(specFolder, sep).startsWith(join(real, sep))) {
        const message = `${name} holds the spec, so it would change with each lock and run`;
        throw new InputError({ message, hint: 'Name the files, or a folder of their own.' });
      }
      for (const entry of (await readdir(real)).sort(compareText))
        if (!SKIPPED.test(entry)) await add(join(real, entry), posix.join(name, entry), path);
      return;
    }
    sources.files.set(name.normalize('NFC'), real);
    if (!SCRIPT.test(name) || /\.d\.[cm]?ts$/.test(name)) return;
    const text = await readFile(real, 'utf8').catch((error: unknown) => {
      throw unreadable(real, error, undefined, name);
    });
    for (const { specifier, line } of await findImports(text, name)) {
      if (specifier !== undefined && !OWN_IMPORT.test(specifier)) continue;
      const target = specifier && (await resolveImport(specifier, real));
      if (target) {
        await add(target, posix.join(name, '..', slashed(relative(dirname(real), target))), path);
        continue;
      }
      const what = specifier ? `"${specifier}", which is not there` : 'a computed path';
      const message = `line ${line} of ${name} imports ${what}, so the lock cannot follow it`;
      const hint = specifier ? undefined : 'List what it may load under `sources:`.';
      sources.warnings.push({ path, message, hint, warning: true });
    }
  }

  for (const [at, { written, path }] of roots.entries()) {
    const name = isAbsolute(written) ? `<source ${at + 1}>/${basename(written)}` : written;
    try {
      await add(pathOnDisk(resolve(folder, written)), posix.normalize(slashed(name)), path);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(error.problems.map((problem) => ({ path, ...problem })));
    }
  }
  return sources;
}

/** The loader's own resolver, so that the file that is locked is the file that runs. */
async function resolveImport(specifier: string, from: string): Promise<string | undefined> {
  const { createJiti } = await import('jiti');
  const parentURL = pathToFileURL(from).href;
  const jiti = createJiti(parentURL, { fsCache: false });
  const url = jiti.esmResolve(specifier, { parentURL, try: true });
  return url?.startsWith('file:') ? fileURLToPath(url) : undefined;
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

export async function hashSources({ files }: Sources): Promise<Record<string, string>> {
  const hashes: [string, string][] = [];
  for (const [name, file] of files) {
    const hash = await hashSource(file).catch((error: unknown) => {
      throw unreadable(file, error, undefined, name);
    });
    hashes.push([name, hash]);
  }
  return Object.fromEntries(hashes);
}

/** Text is hashed with LF line ends. As for Git, a file with a zero byte is not text. */
export async function hashSource(file: string): Promise<string> {
  const [asBytes, asText] = [createHash('sha256'), createHash('sha256')];
  let isText = true;
  let held = '';
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    asBytes.update(chunk);
    isText &&= !chunk.includes(0);
    if (!isText) continue;
    // A chunk can end between CR and LF.
    const text = held + chunk.toString('latin1');
    held = text.endsWith('\r') ? '\r' : '';
    asText.update(text.slice(0, text.length - held.length).replaceAll('\r\n', '\n'), 'latin1');
  }
  return (isText ? asText.update(held) : asBytes).digest('hex');
}

/** Lists a user's source files for a gate, and refuses absolute paths and files of keys. */
export async function packSources<Config extends OwnConfig & { path?: string; command?: string[] }>(
  config: Config,
  { folder }: CandidateContext,
): Promise<Packed<Config>> {
  const { path, command, sources } = config;
  const roots = path === undefined ? sources : [path, ...sources];
  // The lock calls an absolute root "<source N>", which is not a valid folder name on Windows.
  const legal = (name: string): string => name.replace(/^<source (\d+)>/, 'source-$1');
  const relocated = (written: string): string =>
    isAbsolute(written) && roots.includes(written)
      ? `./source-${roots.indexOf(written) + 1}/${basename(written)}`
      : written;
  const found = await sourceFiles(listedRoots(roots), folder);
  const files = new Map([...found.files].map(([name, file]) => [legal(name), file]));
  const [program, ...args] = command?.map(relocated) ?? [];

  const problems = [
    ...configProblems(config.config).map(
      ({ path: key }) => `${key!.join('.')} is an absolute path`,
    ),
    ...args.filter((text) => isAbsolute(text)).map((text) => `${text} is an absolute path`),
    ...[...files.keys()]
      .filter((name) => /^\.env(\.|$)/.test(posix.basename(name)))
      .map((name) => `${name} may hold keys`),
  ];
  if (problems.length > 0) {
    const hint = 'Use relative paths listed under `sources:`, and read keys from the environment.';
    throw new InputError(
      problems.map((fault) => ({ message: `${fault}, so it cannot go into a gate`, hint })),
    );
  }

  const onPath = program !== undefined && isAbsolute(program) ? basename(program) : program;
  const needs =
    onPath === undefined ? 'the packages that they import' : `${onPath} or its packages`;
  return {
    config: {
      ...config,
      sources: sources.map(relocated),
      ...(path !== undefined && { path: relocated(path) }),
      ...(command && { command: [onPath, ...args] }),
    },
    files,
    warnings: [`The gate holds the locked sources, but not ${needs}.`],
  };
}
