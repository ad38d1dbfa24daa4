import { join } from 'node:path';
import { metricOf } from '../../analysis/metrics/table.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import { withFolderLock } from '../../core/support/folder-lock.js';
import { counted } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import { writeStored } from '../../core/support/stored.js';
import { decideAll } from '../../run/calls/decide-all.js';
import { checkUnfinished, Journal } from '../../run/journal.js';
import { enterChange, enterFinish, enterStart } from '../../run/ledger/enter-run.js';
import { historyOf } from '../../run/ledger/history.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { openLocked } from '../../run/lock/open-locked.js';
import { METHODS } from '../../run/migrate.js';
import { modelChanges } from '../../run/model-changes.js';
import {
  checkFinished,
  checkSpecCopy,
  summaryHash,
  type IntactRun,
} from '../../run/open-intact.js';
import { announceStep, readRun, type RunWithData, type StoredRun } from '../../run/open-run.js';
import type { Shard } from '../../run/plan-calls.js';
import { beforeFirstGap, reachedByAll } from '../../run/reached.js';
import { readDecisions } from '../../run/read-decisions.js';
import { hasSameCode } from '../../run/record.js';
import { copyRemoteDecisions, openToRetime } from '../../run/retime.js';
import { reuseDecisions } from '../../run/reuse-decisions.js';
import {
  openRunFolder,
  readRecord,
  RUN_FILES,
  writeRecord,
  type RunKind,
} from '../../run/run-folder.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { analyseRun, resultsOf } from '../results/analyse-run.js';
import { renderRun, writeFiles } from '../results/render-run.js';
import { withoutData } from '../results/stored-summary.js';
import { foldersFor, openToRun, type OpenOptions } from './open-to-run.js';
import { sequentialSteps } from './sequential-steps.js';

export interface RunOptions extends OpenOptions {
  /** USD, in place of the spec's `max_cost`. It counts what the folder has already spent. */
  maxCost?: number;
  /** Scores an outage as failures, where the run would otherwise pause. */
  keepGoing?: boolean;
  /** In bytes. Local candidates are timed together as far as they fit. By default, half the memory. */
  maxMemory?: number;
  /** A finished run. The new run times its local candidates again, and copies its remote decisions. */
  retime?: string;
  /** With `explore`, remote replies are cached unless this is false. A locked run has no cache. */
  cache?: boolean;
  /** Gets the estimate of the cost before any call is made. */
  notify?: (sentence: string) => void;
  /** Ends the run resumably, with an UnfinishedError. */
  signal?: AbortSignal;
}

export interface RunResult {
  folder: string;
  summary: Summary;
  /** The folder named by `out` held a finished run, so nothing was run or written. */
  reused: boolean;
  warnings: Problem[];
}

export type ShardResult = Omit<RunResult, 'summary'> & { shard: Shard };

/** Runs a locked spec, or resumes its unfinished run, and analyses the decisions. */
export function runSpec(specPath: string, options: RunOptions = {}): Promise<RunResult> {
  const { progress = () => {} } = options;
  return decided(specPath, options, async (run, reused) => ({
    summary: await (reused
      ? analyseRun(run, progress)
      : finishRun(run.study.file.path, run, progress)),
  }));
}

/** Records the decisions on one part of the items. Only a merged run has figures. */
export function runShard(
  specPath: string,
  shard: Shard,
  options: RunOptions,
): Promise<ShardResult> {
  return decided(specPath, { ...options, shard }, async (run, reused) => {
    if (reused) return { shard };
    run.record.finished_at = new Date().toISOString();
    await enterFinish(run.study.file.path, run);
    await writeRecord(run.folder, run.record);
    return { shard };
  });
}

async function decided<T>(
  specPath: string,
  options: RunOptions & { shard?: Shard },
  finish: (run: IntactRun, reused: boolean) => Promise<T>,
): Promise<T & Omit<RunResult, 'summary'>> {
  const { progress = () => {}, signal = new AbortController().signal } = options;
  const opened = await openToRun(specPath, options);
  const { study, lock, warnings } = opened;
  const kind = { ...opened.kind, shard: options.shard };
  if (options.shard && lock.resolved.sequential) {
    throw new InputError({
      message:
        'a sequential run cannot be split into shards, because its rule reads every row so far',
      hint: 'Run it in one piece with a higher `concurrency`, or remove `sequential`.',
    });
  }
  const retimed =
    options.retime === undefined ? undefined : await openToRetime(options.retime, lock, kind);
  const folder =
    options.out ?? (await unfinishedOrNew(foldersFor(opened, kind, options.retime), kind));
  return withFolderLock({ folder, subject: 'run' }, async () => {
    // This comes first, so that an edited record is not mistaken for another kind of run.
    const reused = (await readRecord(folder))?.finished_at !== undefined;
    if (reused) await checkFinished(await readRun(folder), { data: study.file.folder });
    await openRunFolder(folder, study.file, lock, kind);
    const run = { ...(await readRun(folder)), study, dataset: study.items };
    if (!reused) {
      await checkSpecCopy(run);
      const ledger = await enterStart(study.file.path, run, opened.source?.ledger);
      if (retimed) await copyRemoteDecisions(retimed, run);
      else if (!opened.source) await reuseDecisions(study, run, ledger, options.notify);
      const steps = lock.resolved.sequential ? sequentialSteps(run) : undefined;
      const needsLoad = judgesLatency(study.spec);
      await decideAll(study, folder, run.record, {
        ...options,
        progress,
        signal,
        steps,
        needsLoad,
      });
      announceStep('checking the inputs', lock, progress);
      await checkUnfinished(run);
      await confirmInputs(study, run, progress);
    }
    return { folder, ...(await finish(run, reused)), reused, warnings };
  });
}

/** A finished run is never returned in place of a new one, since a model may have changed since. */
async function unfinishedOrNew(
  { last, next }: { last?: string; next: string },
  kind: RunKind,
): Promise<string> {
  const record = last === undefined ? undefined : await readRecord(last);
  return record && record.finished_at === undefined && hasSameCode(record, kind) ? last! : next;
}

function judgesLatency({ gate, measures }: ResolvedSpec): boolean {
  const isTimed = Object.values(measures).some((measure) => metricOf(measure).unit === 'ms');
  return isTimed || gate?.latency !== undefined;
}

/** Analyses a run that has all its decisions, enters it in the ledger, and writes its summary and report. */
export async function finishRun(
  specPath: string,
  begun: RunWithData,
  progress: Progress,
): Promise<Summary> {
  const record = {
    ...begun.record,
    methods: METHODS,
    finished_at: begun.record.finished_at ?? new Date().toISOString(),
    model_changes: await modelChanges(begun),
  };
  const run = { ...begun, record };
  const found = await analyseRun(run, progress);
  const hashes = { whole: summaryHash(found), without_data: summaryHash(withoutData(found, run)) };
  const ledger = await enterFinish(specPath, run, { summary: hashes, ...resultsOf(found) });
  const summary = { ...found, history: historyOf(ledger, record) };
  await writeStored(join(run.folder, RUN_FILES.summary), summary);
  announceStep('writing the report', run.lock, progress);
  await writeFiles(run.folder, await renderRun(summary, run, { form: 'run', withData: true }));
  // Last, so that a run counts as finished only once all of its files are there.
  await writeRecord(run.folder, record);
  return summary;
}

/** Hashes the rows and each candidate's files again, since a file may be read at any time in a run. */
async function confirmInputs(
  { file }: LoadedStudy,
  run: StoredRun,
  progress: Progress,
): Promise<void> {
  try {
    await openLocked(file, run.lock, progress, run.record);
  } catch (error) {
    if (!(error instanceof IntegrityError)) throw error;
    await enterChange(file.path, run);
    throw new IntegrityError([
      ...error.problems.slice(0, -1),
      {
        message: 'An input changed while the run was under way. Its decisions are kept.',
        hint: 'Undo the change and run the same command; the report will say that it happened. Or run anew with --out.',
      },
    ]);
  }
}

/** Permanently closes an unfinished run, and reports on the items that every candidate reached. */
export async function stopRun(
  specPath: string,
  reason: string,
  options: RunOptions = {},
): Promise<RunResult> {
  if (reason.trim() === '') {
    const hint = 'Add --reason "…". The report shows it.';
    throw new InputError({ message: 'stopping a run needs a reason', hint });
  }
  const opened = await openToRun(specPath, options);
  const { study, lock, kind, warnings } = opened;
  const { last, next } = foldersFor(opened, kind);
  const { out: folder = last ?? next, progress = () => {} } = options;
  const { code } = (await readRun(folder)).record;
  return withFolderLock({ folder, subject: 'run' }, async () => {
    const record = await openRunFolder(folder, study.file, lock, { ...kind, code });
    if (record.finished_at !== undefined)
      throw new InputError(`the run in ${folder} is already finished, and was left as it is`);
    // Opening the log checks it. It also removes an incomplete last line, which a finished run must not have.
    await (await Journal.open({ folder, record })).close();
    await checkSpecCopy(await readRun(folder));
    const stopped = { reason: reason.trim(), planned: study.items.test.length };
    const run = {
      ...(await readRun(folder)),
      dataset: study.items,
      record: { ...record, stopped },
    };
    const decisions = readDecisions(join(folder, RUN_FILES.decisions));
    const reached = await reachedByAll(lock.resolved, run.dataset, decisions);
    const scored = beforeFirstGap(lock.resolved, run.dataset, reached).test.length;
    if (scored === 0) {
      const cause =
        reached.test.length === 0
          ? 'no test item has been reached by every candidate'
          : 'the first test item has no decision yet, and later ones alone are not a random sample';
      throw new InputError({
        message: `${cause}, so there is nothing to report`,
        hint: 'The run is left open. Resume it, or leave it unfinished.',
      });
    }
    if (scored < reached.test.length) {
      warnings.push({
        message: `the report leaves out ${counted(reached.test.length - scored, 'answered test item')} after the first item that has no decision`,
        hint: 'Calls that failed or were slow have no decision yet, so scoring only the others would flatter the model.',
        warning: true,
      });
    }
    return {
      folder,
      summary: await finishRun(study.file.path, run, progress),
      reused: false,
      warnings,
    };
  });
}
