import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { unreadable } from '../core/support/files.js';

/**
 * Lists the given files, and searches the given folders recursively for names that match. If
 * `onLink` is given, symbolic links inside those folders are reported to it and not followed.
 */
export async function findFiles(
  paths: readonly string[],
  name: RegExp,
  onLink?: () => void,
): Promise<string[]> {
  const listFolder = async (folder: string): Promise<string[]> => {
    const files: string[][] = [];
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) files.push(await listFolder(path));
      else if (onLink && entry.isSymbolicLink()) onLink();
      else if (name.test(entry.name)) files.push([path]);
    }
    return files.flat().sort();
  };
  const found = new Map<string, string>();
  for (const path of paths) {
    try {
      const files = (await stat(path)).isDirectory() ? await listFolder(path) : [path];
      for (const file of files) found.set(resolve(file), file);
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return [...found.values()];
}
