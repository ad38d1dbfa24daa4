import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withTemporaryPath } from './temporary-paths.js';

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
