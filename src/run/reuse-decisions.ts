import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Entry } from '../ledger/ledger.js';
import type { Study } from '../study/study.js';
import { writeAtomically } from '../support/files.js';
import { hashFile } from '../support/hash.js';
import { callKey } from './journal.js';
import { withMachines } from './machine.js';
import type { StoredRun } from './open-run.js';
import { callPlanner } from './plan-calls.js';
import { readDecisions } from './read-decisions.js';
import type { RunRecord } from './record.js';
import { readRecord, RUN_FILES, writeRecord } from './run-folder.js';
import { untouchedBetween } from './untouched.js';

/**
 * Starts the first run of an amended lock with the decisions that the amendments do not touch. They
 * come from the latest run of an earlier lock, so nobody picks the run that they like best.
 */
export async function reuseDecisions(
  study: Study,
  run: StoredRun,
  ledger: readonly Entry[],
): Promise<void> {
  const { folder, record, lock } = run;
  const log = join(folder, RUN_FILES.decisions);
  const repeated = ledger.some(
    ({ event, lock: digest, shard }) => event === 'finish' && digest === lock.digest && !shard,
  );
  if (!lock.earlier || repeated || existsSync(log)) return;
  const source = await latestRun(
    study.file.folder,
    lock.earlier.map(({ digest }) => digest),
    ledger,
  );
  if (!source) return;

  const untouched = untouchedBetween(
    lock.earlier.find(({ digest }) => digest === source.record.lock)!,
    lock,
  );
  const due = new Set(
    Object.keys(study.spec.candidates).flatMap(callPlanner(study, record.shard)).map(callKey),
  );
  const lines: string[] = [];
  for await (const decision of readDecisions(join(source.folder, RUN_FILES.decisions))) {
    if (!due.has(callKey(decision)) || !untouched(decision)) continue;
    lines.push(`${JSON.stringify(decision)}\n`);
    record.candidates[decision.candidate] = source.record.candidates[decision.candidate]!;
  }
  if (lines.length === 0) return;
  record.reused = { decisions: lines.length, from_lock: source.record.lock };
  record.machines = withMachines(record.machines, source.record.machines);
  // The record comes first, so that a kill cannot leave reused decisions that nothing declares.
  await writeRecord(folder, record);
  await writeAtomically(log, lines);
}

/** One that is gone, was edited, or ran while an input was changed is passed over. */
async function latestRun(
  specFolder: string,
  locks: readonly string[],
  ledger: readonly Entry[],
): Promise<{ folder: string; record: RunRecord } | undefined> {
  const starts = ledger.filter(
    ({ event, lock, status, shard }) =>
      event === 'start' && status === 'confirmatory' && !shard && locks.includes(lock),
  );
  for (const start of starts.reverse()) {
    const folder = resolve(specFolder, start.folder ?? '.');
    const log = join(folder, RUN_FILES.decisions);
    const record = await readRecord(folder);
    const own = ledger.filter(({ run }) => run === start.run);
    if (
      record?.id !== start.run ||
      !existsSync(log) ||
      own.some(({ event }) => event === 'changed')
    )
      continue;
    const finish = own.findLast(({ event }) => event === 'finish');
    if (!finish || finish.decisions === (await hashFile(log))) return { folder, record };
  }
  return undefined;
}
