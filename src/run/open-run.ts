import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Dataset } from '../core/item.js';
import {
  InputError,
  IntegrityError,
  UnavailableError,
  UnfinishedError,
} from '../core/support/errors.js';
import type { Progress } from '../core/support/progress.js';
import { readSpec, type SpecFile } from '../spec/read-spec.js';
import type { LoadedStudy } from './loaded-study.js';
import { withRealPaths } from './lock/absolute-paths.js';
import { readLock } from './lock/lock-file.js';
import { metadataHash, type Lock } from './lock/lock.js';
import { lockedItems } from './lock/locked-items.js';
import { readManifest } from './manifest.js';
import type { RunRecord } from './record.js';
import { editedFile, readRecord, RUN_FILES } from './run-folder.js';

/** A run folder's record, and its lock. */
export interface StoredRun {
  folder: string;
  record: RunRecord;
  lock: Lock;
}

export interface RunWithData extends StoredRun {
  dataset: Dataset;
}

export interface OpenRunOptions {
  /** The folder that the spec's paths are relative to, where it is not the one that the run remembers. */
  data?: string;
  progress?: Progress;
}

/** Reads a record and its lock. A command that uses the decisions must call `openIntact` instead. */
export async function readRun(folder: string): Promise<StoredRun> {
  const record = await readRecord(folder);
  if (!record && (await readManifest(folder))?.form === 'summary-only')
    throw new InputError(`${folder} was published with --summary-only, so it cannot be verified`);
  if (!record) {
    throw new InputError({
      message: `${folder} is not a run folder: ${existsSync(folder) ? `it has no ${RUN_FILES.record}` : 'it does not exist'}`,
      hint: 'Name a folder that `prereg run` wrote.',
    });
  }
  const file = join(folder, RUN_FILES.lock);
  const lock = await readLock(file);
  if (!lock) throw editedFile(file, 'the lock is missing');
  if (lock.digest !== record.lock)
    throw editedFile(file, 'this is not the lock that the run was made under');
  if (record.lock_metadata !== undefined && record.lock_metadata !== metadataHash(lock))
    throw editedFile(file, `its locked_at or locked_with does not match ${RUN_FILES.record}`);
  return { folder, record, lock };
}

export async function readFinishedRun(folder: string): Promise<StoredRun> {
  const run = await readRun(folder);
  if (run.record.shard)
    throw new InputError({
      message: `${folder} holds only a shard`,
      hint: 'Join the shards with `prereg merge`.',
    });
  if (run.record.finished_at !== undefined) return run;
  const hint = 'Resume it, or close it with `prereg run --stop --reason …`.';
  throw new UnfinishedError({ message: `the run in ${folder} is unfinished`, hint });
}

/** A run's copy of its spec, placed where its paths resolve, and the new names of moved data files. */
export async function specOfRun(
  { folder, record }: StoredRun,
  data: string | undefined,
): Promise<{ file: SpecFile; paths: Record<string, string> }> {
  const specFolder = resolve(data ?? join(folder, record.spec_folder));
  const copy = await readSpec(join(folder, RUN_FILES.spec));
  // A published run renames the data files that were outside the spec's folder.
  const moved = Object.entries((await readManifest(folder))?.paths ?? record.paths ?? {}).filter(
    ([was, name]) => was.startsWith('<') || existsSync(join(specFolder, name)),
  );
  return {
    file: { ...copy, folder: specFolder, path: join(specFolder, record.spec_file) },
    paths: Object.fromEntries(moved),
  };
}

/** The study that a run was made of, with its rows checked against the lock. No model is needed. */
export async function studyOfRun(
  run: StoredRun,
  { data, progress = () => {} }: OpenRunOptions,
): Promise<LoadedStudy> {
  const { lock } = run;
  const { file, paths } = await specOfRun(run, data);
  const spec = withRealPaths(lock.resolved, file.written, paths);
  try {
    return { file, spec, items: await lockedItems(lock, spec, { folder: file.folder, progress }) };
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof UnavailableError) throw error;
    const hint = "The spec's paths start from its folder. Name another one with --data.";
    const last = { message: 'The data that the run was made on is missing, or has changed.', hint };
    throw new IntegrityError([...error.problems, last]);
  }
}

/** With fewer rows, a pass over them ends too soon to be worth a line of output. */
export const MANY_ROWS = 1000;

/** Reports the start of a step whose time grows with the number of rows. */
export function announceStep(task: string, { splits }: Lock, progress: Progress): void {
  const rows = Object.values(splits).reduce((sum, { ids }) => sum + ids.length, 0);
  if (rows >= MANY_ROWS) progress({ task });
}
