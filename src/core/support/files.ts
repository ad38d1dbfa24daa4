import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { access, constants, mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, InputError, messageOf } from './errors.js';
import { nearest } from './suggest.js';

/** A file that ships with the package. src/ and dist/ lie at the same depth. */
export function packagePath(...parts: string[]): string {
  return join(fileURLToPath(new URL('../../..', import.meta.url)), ...parts);
}

/** A place in the user's cache, which is always safe to delete. */
export function cachePath(...parts: string[]): string {
  const { PREREG_CACHE_DIR: chosen, XDG_CACHE_HOME: xdg } = process.env;
  return resolve(chosen || join(xdg || join(homedir(), '.cache'), 'prereg-eval'), ...parts);
}

export function isWritable(folder: string): Promise<boolean> {
  return access(folder, constants.W_OK).then(
    () => true,
    () => false,
  );
}

/** Readers see the old file or the whole new one, never a part, also after a power cut. */
export async function writeAtomically(
  path: string,
  content: Parameters<typeof writeFile>[1],
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}.tmp`;
  await withTemporaryPath(draft, async () => {
    await writeFile(draft, content, { flush: true });
    await rename(draft, path);
  });
}

/** A spec's accents are composed, but files copied from a Mac may keep theirs decomposed. */
export function pathOnDisk(path: string): string {
  if (existsSync(path) || dirname(path) === path) return path;
  const folder = pathOnDisk(dirname(path));
  const wanted = basename(path).normalize('NFC');
  try {
    const name = readdirSync(folder).find((entry) => entry.normalize('NFC') === wanted);
    return name === undefined ? path : join(folder, name);
  } catch {
    return path;
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** Explains why a file of the user's could not be read. */
export function unreadable(path: string, error: unknown, hint?: string, shown = path): InputError {
  const code = codeOf(error) ?? '';
  const sibling = code === 'ENOENT' ? nearest(basename(path), siblings(path)) : undefined;
  return new InputError({
    message: `cannot read ${shown}: ${CAUSES[code] ?? messageOf(error)}`,
    hint: sibling === undefined ? hint : `Did you mean "${sibling}"?`,
  });
}

function siblings(path: string): string[] {
  try {
    return readdirSync(dirname(path));
  } catch {
    return [];
  }
}

const paths = new Set<string>();
let watcher: ((paths: string[]) => void) | undefined;

function removeAll(): void {
  for (const path of paths) rmSync(path, { recursive: true, force: true });
}

/** Runs `work`, and removes the file or folder afterwards, also if the process exits first. */
export async function withTemporaryPath<T>(path: string, work: () => Promise<T>): Promise<T> {
  const whole = resolve(path);
  if (paths.size === 0) process.on('exit', removeAll);
  paths.add(whole);
  watcher?.([...paths]);
  try {
    return await work();
  } finally {
    rmSync(whole, { recursive: true, force: true });
    paths.delete(whole);
    watcher?.([...paths]);
    if (paths.size === 0) process.off('exit', removeAll);
  }
}

/** Tells a signal handler in another thread which paths it has to remove. */
export function watchTemporaryPaths(listener: typeof watcher): void {
  watcher = listener;
}
