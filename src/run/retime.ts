import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { kindOf } from '../candidates/kinds.js';
import { InputError } from '../core/support/errors.js';
import type { Decision } from './decision.js';
import { createLog } from './journal.js';
import { shortDigest, type Lock } from './lock/lock.js';
import { checkFinished } from './open-intact.js';
import { readFinishedRun, type StoredRun } from './open-run.js';
import { readDecisions } from './read-decisions.js';
import { isExploration } from './record.js';
import { RUN_FILES, writeRecord, type RunKind } from './run-folder.js';

/** Opens the run whose local candidates are to be timed again. */
export async function openToRetime(folder: string, lock: Lock, kind: RunKind): Promise<StoredRun> {
  const run = await readFinishedRun(folder);
  await checkFinished(run);
  if (isExploration(run.record) !== isExploration(kind))
    throw new InputError({
      message: `the run in ${folder} is ${run.record.status}, and this one would be ${kind.status}`,
      hint: isExploration(kind) ? 'Leave out --explore.' : 'Add --explore.',
    });
  if (run.lock.digest !== lock.digest)
    throw new InputError({
      message: `the run in ${folder} has another lock (${shortDigest(run.lock.digest)})`,
      hint: 'Name a run of the spec as it is locked now.',
    });
  if (run.record.stopped)
    throw new InputError(`the run in ${folder} was stopped by hand, so it cannot be timed again`);
  return run;
}

/** Starts a run with the remote decisions of another, so that no call is paid for twice. */
export async function copyRemoteDecisions(source: StoredRun, run: StoredRun): Promise<void> {
  const { folder, record, lock } = run;
  if (existsSync(join(folder, RUN_FILES.decisions))) return;
  const remote = Object.entries(lock.resolved.candidates)
    .filter(([, config]) => kindOf(config).runs === 'remote')
    .map(([name]) => name);
  const kept: Decision[] = [];
  for await (const decision of readDecisions(join(source.folder, RUN_FILES.decisions)))
    if (remote.includes(decision.candidate)) kept.push(decision);
  for (const name of remote) record.candidates[name] = source.record.candidates[name]!;
  record.reused = { decisions: kept.length, from_lock: lock.digest, retimed: source.record.id };
  await writeRecord(folder, record);
  await createLog(folder, kept);
}
