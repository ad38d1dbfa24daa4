import { readFile } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import { pathOnDisk, unreadable } from '../../core/support/files.js';
import type { Progress } from '../../core/support/progress.js';
import type { Source } from '../../data/dataset-schema.js';
import { bundledDownload, downloadBytes } from '../../data/read-source.js';
import { sourcesOf } from '../../run/loaded-study.js';
import type { Files, Manifest } from '../../run/manifest.js';
import type { IntactRun } from '../../run/open-intact.js';

/** A table that a study reads, and its place in a bundle's data folder. */
export interface DataFile {
  source: Source;
  name: string;
  /** Its path in the lock, if that path leads out of the spec's folder. */
  outside?: string;
}

/** The dataset's files, and the recorded answers. */
export function dataFiles({ lock, study }: IntactRun): DataFile[] {
  const [locked, actual] = [sourcesOf(lock.resolved), sourcesOf(study.spec)];
  const files = new Map<string, DataFile>();
  const taken = new Set(locked.filter((one) => typeof one === 'string').map(normalised));
  locked.forEach((named, at) => {
    const source = actual[at]!;
    const key = typeof named === 'string' ? named : bundledDownload(named);
    if (files.has(key)) return;
    if (!/^(?:\.\.\/|<absolute path)/.test(normalised(key))) {
      files.set(key, { source, name: normalised(key) });
      return;
    }
    let name = posix.basename(normalised(source as string));
    while (taken.has(name)) name = `${at + 1}-${name}`;
    taken.add(name);
    files.set(key, { source, name, outside: key });
  });
  return [...files.values()];
}

export function outsidePaths(files: readonly DataFile[]): Manifest['paths'] {
  return Object.fromEntries(
    files.flatMap(({ outside, name }) => (outside === undefined ? [] : [[outside, name]])),
  );
}

export async function readDataFiles(run: IntactRun, progress: Progress): Promise<Files> {
  const { folder } = run.study.file;
  const contents: Files = new Map();
  for (const { source, name } of dataFiles(run)) {
    const bytes =
      typeof source === 'string'
        ? await readFile(pathOnDisk(resolve(folder, source))).catch((error: unknown) => {
            throw unreadable(resolve(folder, source), error);
          })
        : Buffer.from(
            await downloadBytes(source, {
              folder,
              progress,
              encoding: run.study.spec.dataset.encoding,
            }),
          );
    contents.set(name, bytes);
  }
  return contents;
}

const normalised = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));
