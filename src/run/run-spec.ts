import { join } from 'node:path';
import { analyse } from '../analysis/analyse.js';
import type { Summary } from '../analysis/summary.js';
import { pathMask } from '../lock/absolute-paths.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../lock/lock-file.js';
import type { Lock } from '../lock/lock.js';
import { makeLock } from '../lock/make-lock.js';
import { openLocked } from '../lock/open-locked.js';
import { markdownReport } from '../report/markdown.js';
import { readSpec } from '../spec/read-spec.js';
import { openStudy } from '../study/open-study.js';
import type { Study } from '../study/study.js';
import { IntegrityError, type Problem } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { canonicalJson } from '../support/json.js';
import type { Progress } from '../support/progress.js';
import { writeStored } from '../support/stored.js';
import { Journal } from './journal.js';
import { thisMachine } from './machine.js';
import { readDecisions } from './read-decisions.js';
import type { RunRecord } from './record.js';
import { runCandidates } from './run-candidates.js';
import { defaultRunFolder, openRunFolder, RUN_FILES, writeRecord } from './run-folder.js';

export interface RunOptions {
  /** The run folder. By default it is under results/, named after the spec and its lock. */
  out?: string;
  /** Runs the spec as it stands, locked or not. The run is marked exploratory. */
  explore?: boolean;
  progress?: Progress;
  /** Ends the run resumably, with an UnfinishedError. */
  signal?: AbortSignal;
}

export interface RunResult {
  folder: string;
  summary: Summary;
  /** The folder held a finished run, so nothing was run or written. */
  reused: boolean;
  warnings: Problem[];
}

/** Runs a locked spec, or resumes its unfinished run, and analyses the decisions. */
export async function runSpec(specPath: string, options: RunOptions = {}): Promise<RunResult> {
  const { progress = () => {}, signal = new AbortController().signal } = options;
  const status = options.explore ? 'exploratory' : 'confirmatory';
  const { study, lock, warnings } = await (options.explore ? unlocked : locked)(specPath, progress);
  const folder = options.out ?? defaultRunFolder(lock, status);
  const record = await openRunFolder(folder, study.file, lock, status);
  const log = join(folder, RUN_FILES.decisions);
  const analysed = (of: RunRecord): Promise<Summary> => {
    progress({ task: 'analysing' });
    return analyse({ lock, dataset: study.items, record: of, decisions: readDecisions(log) });
  };
  if (record.finished_at !== undefined)
    return { folder, summary: await analysed(record), reused: true, warnings };

  const machine = thisMachine();
  if (!record.machines.some((known) => canonicalJson(known) === canonicalJson(machine)))
    record.machines.push(machine);
  const journal = await Journal.open(log);
  try {
    await runCandidates(study, {
      ...{ journal, signal, progress },
      disclose: (name, candidate) => {
        record.candidates[name] = candidate;
        return writeRecord(folder, record);
      },
    });
  } finally {
    journal.close();
  }

  const finished = { ...record, finished_at: new Date().toISOString() };
  const summary = await analysed(finished);
  await writeStored(join(folder, RUN_FILES.summary), summary);
  await writeAtomically(join(folder, RUN_FILES.markdown), markdownReport(summary));
  // Last, so that a run counts as finished only once all of its files are there.
  await writeRecord(folder, finished);
  return { folder, summary, reused: false, warnings };
}

interface Opened {
  study: Study;
  lock: Lock;
  warnings: Problem[];
}

async function locked(specPath: string, progress: Progress): Promise<Opened> {
  const file = await readSpec(specPath);
  const lock = await readLock(besideSpec(specPath, LOCK_SUFFIX));
  if (lock) return { study: await openLocked(file, lock, progress), lock, warnings: [] };
  throw new IntegrityError({
    message: `${specPath} has no lock`,
    hint: `Run \`prereg lock ${specPath}\` first, or add --explore for a run with no confirmatory verdict.`,
  });
}

/** An exploratory run has a lock of its own, so that it too can be resumed and checked. */
async function unlocked(specPath: string, progress: Progress): Promise<Opened> {
  const { study, warnings } = await openStudy(specPath, progress);
  const lock = await makeLock(study, progress);
  return {
    study: { ...study, spec: pathMask(study.file.written).reveal(lock.resolved) },
    lock,
    warnings,
  };
}
