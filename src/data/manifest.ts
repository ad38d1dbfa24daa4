import { readdir, readFile } from 'node:fs/promises';
import { InputError } from '../core/support/errors.js';
import { packagePath } from '../core/support/files.js';
import type { JsonObject } from '../core/support/json.js';
import { suggest } from '../core/support/suggest.js';
import type { DeclaredDataset } from './dataset-schema.js';

/** A file in datasets/: where a public dataset is, and how it is read. */
export interface Manifest {
  format: 1;
  title: string;
  source: string;
  licence: string;
  credit: string;
  columns: Record<string, string>;
  /** Columns that give the answer away, which no spec may put in the state. */
  withheld?: string[];
  /**
   * How to make the files that have `convert`: the command, run in a clone at that commit. Locks
   * pin those files, so this never changes. Rows made by a later commit get a manifest of their own.
   */
  made_by?: { commit: string; command: string };
  dataset: DeclaredDataset;
  questions: JsonObject;
}

export async function readManifest(name: string): Promise<Manifest> {
  const files = await readdir(packagePath('datasets'));
  const names = files.filter((file) => file.endsWith('.json')).map((file) => file.slice(0, -5));
  if (!names.includes(name)) {
    throw new InputError({
      message: `there is no public dataset "${name}"`,
      hint: suggest(name, names),
    });
  }
  return JSON.parse(await readFile(packagePath('datasets', `${name}.json`), 'utf8')) as Manifest;
}
