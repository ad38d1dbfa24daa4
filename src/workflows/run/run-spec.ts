import { metricOf } from '../../analysis/metrics/table.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { withFolderLock } from '../../core/support/folder-lock.js';
import { announceStep } from '../../run/announce-step.js';
import { decideAll } from '../../run/calls/decide-all.js';
import { checkUnfinished } from '../../run/check-unfinished.js';
import { confirmInputs } from '../../run/confirm-inputs.js';
import { enterFinish, enterStart } from '../../run/ledger/enter-run.js';
import { checkFinished, checkSpecCopy, type IntactRun } from '../../run/open-intact.js';
import { readRun } from '../../run/open-run.js';
import { copyRemoteDecisions, openToRetime } from '../../run/retime.js';
import { reuseDecisions } from '../../run/reuse-decisions.js';
import { openRunFolder, readRecord, writeRecord } from '../../run/run-folder.js';
import type { Shard } from '../../run/shard.js';
import type { ResolvedSpec } from '../../spec/resolved.js';
import { analyseRun } from '../results/analyse-run.js';
import { finishRun } from './finish-run.js';
import { folderFor, openToRun, type OpenOptions } from './open-to-run.js';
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
  /** Gets the estimate of the cost before any call is made. */
  notify?: (sentence: string) => void;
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
  const folder = options.out ?? folderFor(opened, kind, options.retime);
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

function judgesLatency({ gate, measures }: ResolvedSpec): boolean {
  const isTimed = Object.values(measures).some((measure) => metricOf(measure).unit === 'ms');
  return isTimed || gate?.latency !== undefined;
}
