import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { costOf } from '../candidates/remote/price.js';
import type { RemoteConfig } from '../candidates/remote/remote-fields.js';
import { formatProblem, IntegrityError } from '../core/support/errors.js';
import { checkUnfinished } from './check-unfinished.js';
import type { Decision } from './decision.js';
import { callKey, createLog } from './journal.js';
import type { Entry } from './ledger/ledger.js';
import type { LoadedStudy } from './loaded-study.js';
import type { Lock } from './lock/lock.js';
import { withMachines } from './machine.js';
import { checkFinished } from './open-intact.js';
import { readRun, type StoredRun } from './open-run.js';
import { callPlanner } from './plan-calls.js';
import { readDecisions } from './read-decisions.js';
import { RUN_FILES, writeRecord } from './run-folder.js';
import { untouchedBetween } from './untouched.js';

/**
 * Starts the first run of an amended lock with the decisions that the amendments do not touch. Each
 * comes from the latest run of an earlier lock that has it, so nobody picks the run that they like best.
 */
export async function reuseDecisions(
  study: LoadedStudy,
  run: StoredRun,
  ledger: readonly Entry[],
  notify?: (sentence: string) => void,
): Promise<void> {
  const { folder, record, lock } = run;
  const log = join(folder, RUN_FILES.decisions);
  const repeated = ledger.some(
    ({ event, lock: digest, shard }) => event === 'finish' && digest === lock.digest && !shard,
  );
  if (!lock.earlier || repeated || existsSync(log)) return;
  const due = new Set(
    Object.keys(study.spec.candidates).flatMap(callPlanner(study, record.shard)).map(callKey),
  );
  const kept: Decision[] = [];
  const disclosed = new Set<string>();
  let latest: string | undefined;
  for await (const source of earlierRuns(study.file.folder, lock.earlier, ledger, notify)) {
    const untouched = untouchedBetween(source, lock);
    const taken = new Set<string>();
    const names = new Set<string>();
    for await (const decision of readDecisions(join(source.folder, RUN_FILES.decisions))) {
      if (!due.has(callKey(decision)) || !untouched(decision)) continue;
      const { candidate } = decision;
      kept.push(repriced(decision, study));
      taken.add(callKey(decision));
      names.add(candidate);
      if (!disclosed.has(candidate))
        record.candidates[candidate] = source.record.candidates[candidate]!;
      disclosed.add(candidate);
    }
    if (taken.size === 0) continue;
    for (const key of taken) due.delete(key);
    for (const batch of source.record.batches ?? []) {
      const calls = Object.entries(batch.calls).filter(([name]) => names.has(name));
      if (calls.length > 0)
        (record.batches ??= []).push({ ...batch, calls: Object.fromEntries(calls) });
    }
    latest ??= source.lock.digest;
    record.machines = withMachines(record.machines, source.record.machines);
  }
  if (latest === undefined) return;
  record.reused = { decisions: kept.length, from_lock: latest };
  // The record is written first, so that a kill cannot leave undeclared reused decisions.
  await writeRecord(folder, record);
  await createLog(folder, kept);
}

function repriced(decision: Decision, { spec }: LoadedStudy): Decision {
  const { price } = spec.candidates[decision.candidate] as Partial<RemoteConfig>;
  if (price === undefined) return decision;
  const usd = costOf(price, decision.usage);
  return { ...decision, cost_usd: usd && usd / Object.keys(spec.questions).length };
}

/** Yields the latest run first. It skips runs that were deleted, edited or made with a changed input. */
async function* earlierRuns(
  specFolder: string,
  locks: readonly Lock[],
  ledger: readonly Entry[],
  notify?: (sentence: string) => void,
): AsyncGenerator<StoredRun> {
  const starts = ledger.filter(
    ({ event, status, shard }) => event === 'start' && status === 'confirmatory' && !shard,
  );
  for (const start of starts.reverse()) {
    if (!locks.some(({ digest }) => digest === start.lock)) continue;
    if (ledger.some(({ run, event }) => run === start.run && event === 'changed')) continue;
    const folder = resolve(specFolder, start.folder ?? '.');
    const files = [RUN_FILES.record, RUN_FILES.decisions];
    if (!files.every((name) => existsSync(join(folder, name)))) continue;
    try {
      const run = await readRun(folder);
      if (run.record.id !== start.run) continue;
      if (run.record.finished_at === undefined) await checkUnfinished(run);
      else await checkFinished(run, { data: specFolder });
      yield run;
    } catch (error) {
      if (!(error instanceof IntegrityError)) throw error;
      notify?.(
        `The decisions in ${folder} are not reused. ${formatProblem({ ...error.problems[0]!, hint: undefined })}`,
      );
    }
  }
}
