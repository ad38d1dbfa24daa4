import { join, relative, resolve } from 'node:path';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { readLedger, type Entry } from '../../run/ledger/ledger.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { pathMask } from '../../run/lock/absolute-paths.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import type { Lock } from '../../run/lock/lock.js';
import { makeLock } from '../../run/lock/make-lock.js';
import { openLocked } from '../../run/lock/open-locked.js';
import { checkSpecCopy } from '../../run/open-intact.js';
import {
  announceStep,
  readRun,
  specOfRun,
  type OpenRunOptions,
  type StoredRun,
} from '../../run/open-run.js';
import {
  defaultRunFolder,
  numberedFolders,
  RUN_FILES,
  runFolderOf,
  type RunKind,
} from '../../run/run-folder.js';
import { readSpec } from '../../spec/read-spec.js';
import { openStudy } from '../study/open-study.js';

const READING = 'reading the data';

export interface OpenOptions extends Pick<OpenRunOptions, 'progress'> {
  /** Runs the spec as it stands, locked or not. The run is marked exploratory. */
  explore?: boolean;
  /** The run folder. By default it is that of the unfinished run under results/, or a new one. */
  out?: string;
  /** For the spec in a run folder or a bundle: the folder that its paths are relative to. */
  data?: string;
}

export interface Opened {
  study: LoadedStudy;
  lock: Lock;
  kind: RunKind;
  warnings: Problem[];
  /** Present if the spec is the copy in a run folder or a bundle. */
  source?: { folder: string; ledger: Entry[] };
}

/** Loads a study and its lock. An exploratory run creates a private lock, so that it can be resumed. */
export async function openToRun(specPath: string, options: OpenOptions): Promise<Opened> {
  const { explore = false, data, progress = () => {} } = options;
  const kind: RunKind = { status: explore ? 'exploratory' : 'confirmatory' };
  const source = runFolderOf(specPath);
  if (source !== undefined) return openToRerun(await readRun(source), kind, { data, progress });
  if (data !== undefined)
    throw new InputError('--data is only for the spec.yaml in a run folder or a published bundle');
  if (explore) {
    progress({ task: READING });
    const { study, warnings } = await openStudy(specPath, progress);
    const lock = await makeLock(study, progress);
    const spec = pathMask(study.file.written).reveal(lock.resolved);
    return { study: { ...study, spec }, lock, kind, warnings };
  }
  const file = await readSpec(specPath);
  const lock = await readLock(besideSpec(specPath, LOCK_SUFFIX));
  if (lock) {
    announceStep(READING, lock, progress);
    return { study: await openLocked(file, lock, progress), lock, kind, warnings: [] };
  }
  throw new IntegrityError({
    message: `${specPath} has no lock`,
    hint: `Run \`prereg lock ${specPath}\` first, or add --explore for a run with no confirmatory verdict.`,
  });
}

/** Finds the data as `verify` does. The new run inherits the ledger, and writes nothing in the folder. */
async function openToRerun(
  run: StoredRun,
  { status }: RunKind,
  { data, progress }: { data?: string; progress: Progress },
): Promise<Opened> {
  const { folder, record, lock } = run;
  if (record.status === 'exploratory' && status === 'confirmatory')
    throw new IntegrityError({
      message: `the run in ${folder} is exploratory, so its spec was never locked`,
      hint: 'Add --explore.',
    });
  await checkSpecCopy(run);
  announceStep(READING, lock, progress);
  const { file, paths } = await specOfRun(run, data);
  const study = await openLocked(file, lock, progress, { paths }).catch((error: unknown) => {
    if (!(error instanceof IntegrityError)) throw error;
    throw new IntegrityError([
      ...error.problems.slice(0, -1),
      {
        message: "The study's files are not the ones that the run was made with.",
        hint: 'Give the folder that holds its data and its own code with --data.',
      },
    ]);
  });
  const ledger = await readLedger(join(folder, RUN_FILES.ledger));
  const kind = { status, ...(Object.keys(paths).length > 0 && { paths }) };
  return { study, lock, kind, warnings: [], source: { folder, ledger } };
}

/** The default folders of a run: that of the last one like it, and that of a new one. */
export function foldersFor(
  { lock, source }: Opened,
  kind: RunKind,
  retimed?: string,
): { last?: string; next: string } {
  const beside = (folder: string, suffix: string): string =>
    relative('.', `${resolve(folder)}${suffix}`);
  if (retimed !== undefined) return numberedFolders(beside(retimed, '-retimed'));
  if (source && !kind.shard) return numberedFolders(beside(source.folder, '-rerun'));
  return numberedFolders(defaultRunFolder(lock, kind));
}
