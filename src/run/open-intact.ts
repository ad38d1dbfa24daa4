import { join, resolve } from 'node:path';
import { z } from 'zod';
import { IntegrityError } from '../core/support/errors.js';
import { hashJson } from '../core/support/hash.js';
import { readStored } from '../core/support/stored.js';
import { readSpec } from '../spec/read-spec.js';
import { finishOf, LEDGER_SUFFIX, readLedger, type Entry } from './ledger/ledger.js';
import type { LoadedStudy } from './loaded-study.js';
import { besideSpec } from './lock/lock-file.js';
import { changesSinceLock } from './lock/open-locked.js';
import { MANIFEST_FILE, readManifest } from './manifest.js';
import { hasCurrentMethods } from './migrate.js';
import {
  readFinishedRun,
  studyOfRun,
  type OpenRunOptions,
  type RunWithData,
  type StoredRun,
} from './open-run.js';
import { decisionsHash } from './read-decisions.js';
import { recordHash } from './record.js';
import { editedFile, RUN_FILES } from './run-folder.js';

export interface IntactRun extends RunWithData {
  study: LoadedStudy;
}

interface Checking extends Pick<OpenRunOptions, 'data'> {
  /** Accepts an edited summary, which the caller is about to write again. */
  restoring?: boolean;
}

/**
 * Opens a finished run or a published bundle, with its rows. It throws an IntegrityError unless the
 * lock, the spec, the record, the decisions and the rows are the ones that the run finished with.
 */
export async function openIntact(
  folder: string,
  options: OpenRunOptions & Checking,
): Promise<IntactRun> {
  const run = await readFinishedRun(folder);
  await checkFinished(run, options);
  const study = await studyOfRun(run, options);
  const { train, calibration, test } = study.items;
  return { ...run, study, dataset: { train, calibration, test } };
}

/** Checks the files of a finished run or shard, without its data. Returns its copy of the ledger. */
export async function checkFinished(
  run: StoredRun,
  { data, restoring }: Checking = {},
): Promise<Entry[]> {
  const { folder, record } = run;
  const at = (name: string): string => join(folder, name);
  const ledger = await readLedger(at(RUN_FILES.ledger));
  const finish = finishOf(ledger, record.id);
  if (!finish)
    throw editedFile(at(RUN_FILES.ledger), 'the ledger does not say that this run finished');

  // The spec's own ledger reveals a copy that was rewritten to match an edit.
  const spec = join(resolve(data ?? join(folder, record.spec_folder)), record.spec_file);
  const original = finishOf(await readLedger(besideSpec(spec, LEDGER_SUFFIX)), record.id);
  const entries = original ? [finish, original] : [finish];
  const decisions = await decisionsHash(folder);
  if (entries.some((entry) => entry.decisions !== decisions))
    throw editedFile(at(RUN_FILES.decisions), 'the decisions changed after the run finished');
  if (entries.some((entry) => entry.record !== recordHash(record)))
    throw editedFile(at(RUN_FILES.record), 'the record changed after the run finished');

  const manifest = await readManifest(folder);
  if (manifest && manifest.run !== record.id)
    throw editedFile(at(MANIFEST_FILE), `it names another run than ${RUN_FILES.record} does`);
  if (!restoring) for (const entry of entries) await checkSummary(run, entry);
  await checkSpecCopy(run);
  return ledger;
}

/** A summary's history is left out, because it copies the ledger and grows with it. */
export const summaryHash = (summary: object): string =>
  hashJson({ ...summary, history: undefined });

/** Compares summary.json, if the folder has one, with the hash in a ledger's entry, if it has one. */
export async function checkSummary({ folder, record }: StoredRun, finish: Entry): Promise<void> {
  const file = join(folder, RUN_FILES.summary);
  const summary = finish.summary && (await readStored(file, Infinity, z.object({})));
  const form = (await readManifest(folder))?.form === 'without-data' ? 'without_data' : 'whole';
  if (!summary || summaryHash(summary) === finish.summary![form]) return;
  throw new IntegrityError({
    file,
    message: 'the summary changed after the run finished',
    hint: hasCurrentMethods(record) ? '`prereg report` writes it again.' : 'Restore the file.',
  });
}

export async function checkSpecCopy({ folder, lock }: StoredRun): Promise<void> {
  const copy = await readSpec(join(folder, RUN_FILES.spec));
  const changes = changesSinceLock(lock, copy);
  if (changes.length === 0) return;
  const edited = editedFile(copy.path, 'this copy of the spec does not match the lock');
  throw new IntegrityError([...changes, ...edited.problems]);
}
