import { join, relative, resolve } from 'node:path';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import type { ExploredRows } from '../../data/dev-rows.js';
import { readLedger, type Entry } from '../../run/ledger/ledger.js';
import { seenRows } from '../../run/ledger/seen-rows.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { pathMask } from '../../run/lock/absolute-paths.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import type { Lock } from '../../run/lock/lock.js';
import { makeLock } from '../../run/lock/make-lock.js';
import { codeUnderTest, openLocked } from '../../run/lock/open-locked.js';
import { checkSpecCopy } from '../../run/open-intact.js';
import {
  announceStep,
  readRun,
  specOfRun,
  type OpenRunOptions,
  type StoredRun,
} from '../../run/open-run.js';
import { isExploration } from '../../run/record.js';
import {
  defaultRunFolder,
  numberedFolders,
  RUN_FILES,
  runFolderOf,
  type RunKind,
} from '../../run/run-folder.js';
import { readSpec } from '../../spec/read-spec.js';
import { openStudy } from '../study/open-study.js';
import { exploredSpec } from './explored-spec.js';

const READING = 'reading the data';

export interface OpenOptions extends Pick<OpenRunOptions, 'progress'>, ExploredRows {
  /** Runs the spec as it stands, locked or not, on dev rows. The run is marked exploratory. */
  explore?: boolean;
  /** With `explore`: the candidates to run. The name of a matrix stands for all its variants. */
  only?: readonly string[];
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

/** Loads a study and its lock, and finds what kind of run they give. */
export async function openToRun(specPath: string, options: OpenOptions): Promise<Opened> {
  const opened = await studyAndLock(specPath, options);
  const { study, lock, kind } = opened;
  const code = await codeUnderTest(lock, study, options.progress ?? (() => {}));
  return { ...opened, kind: { ...kind, code } };
}

async function studyAndLock(specPath: string, options: OpenOptions): Promise<Opened> {
  const { explore = false, data, progress = () => {} } = options;
  const source = runFolderOf(specPath);
  const flag = (['on', 'limit', 'only'] as const).find((key) => options[key] !== undefined);
  if (flag && !explore)
    throw new InputError(`--${flag} is for --explore: a locked run asks what its lock says`);
  if (flag && source !== undefined)
    throw new InputError(`--${flag} is not for a run's copy of its spec, which repeats that run`);
  if (source !== undefined) return openToRerun(await readRun(source), { explore, data, progress });
  if (data !== undefined)
    throw new InputError('--data is only for the spec.yaml in a run folder or a published bundle');

  if (explore) {
    progress({ task: READING });
    const { study, warnings } = await openStudy(specPath, progress, options);
    study.spec = await exploredSpec(study, options.only, (one) => warnings.push(one));
    // An exploration has a private lock, so that it can be resumed and verified.
    const lock = await makeLock(study, progress);
    const spec = pathMask(study.file.written).reveal(lock.resolved);
    return { study: { ...study, spec }, lock, kind: { status: 'exploratory' }, warnings };
  }

  const file = await readSpec(specPath);
  const lock = await readLock(besideSpec(specPath, LOCK_SUFFIX));
  if (lock) {
    announceStep(READING, lock, progress);
    const study = await openLocked(file, lock, progress);
    const seen = await seenRows(study, lock);
    return {
      study,
      lock,
      kind: { status: seen ? 'exploratory' : 'confirmatory', seen },
      warnings: [],
    };
  }
  throw new IntegrityError({
    message: `${specPath} has no lock`,
    hint: `Run \`prereg lock ${specPath}\` first, or add --explore to try it on dev rows.`,
  });
}

/** Finds the data as `verify` does. The new run inherits the ledger, and writes nothing in the folder. */
async function openToRerun(
  run: StoredRun,
  { explore, data, progress }: { explore: boolean; data?: string; progress: Progress },
): Promise<Opened> {
  const { folder, record, lock } = run;
  if (isExploration(record) && !explore)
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
  const kind: RunKind = {
    status: explore ? 'exploratory' : record.status,
    seen: explore ? undefined : record.seen,
    ...(Object.keys(paths).length > 0 && { paths }),
  };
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
