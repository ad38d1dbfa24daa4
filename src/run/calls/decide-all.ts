import { join } from 'node:path';
import { kindOf } from '../../candidates/kinds.js';
import { InputError, UnfinishedError } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy } from '../../core/support/records.js';
import { redact } from '../../core/support/secrets.js';
import {
  costNotes,
  costSentence,
  dollars,
  estimateCost,
  isPaid,
  unpriced,
} from '../estimate-cost.js';
import { Journal } from '../journal.js';
import { lackedBy, trialStates, type LoadedStudy } from '../loaded-study.js';
import { thisMachine, withMachines, type RunRecord } from '../record.js';
import { RUN_FILES, writeRecord } from '../run-folder.js';
import { Budget } from './budget.js';
import type { Work } from './lane.js';
import { pendingWork } from './pending-work.js';
import { ReplyCache } from './reply-cache.js';
import { runCandidates, type RunContext } from './run-candidates.js';

export interface Deciding extends Pick<RunContext, 'maxMemory' | 'steps' | 'needsLoad'> {
  progress: Progress;
  signal: AbortSignal;
  maxCost?: number;
  keepGoing?: boolean;
  /** The calls are not those of a locked run, so remote replies are cached, unless `cache` is false. */
  explore?: boolean;
  cache?: boolean;
  notify?: (sentence: string) => void;
}

/** Makes every call that has no decision yet, or throws an UnfinishedError. It updates `record`. */
export async function decideAll(
  study: LoadedStudy,
  folder: string,
  record: RunRecord,
  options: Deciding,
): Promise<void> {
  const { progress, signal, keepGoing = false, maxMemory, steps, needsLoad } = options;
  const journal = await Journal.open({ folder, record });
  try {
    const pending = pendingWork(study, record.shard, journal, progress);
    const lacking = pending.flatMap(({ config, setting }) => lackedBy(config, setting));
    const budget = budgetOf(study, folder, record, journal, options.maxCost);
    if (budget.cap < Infinity)
      lacking.push(...pending.flatMap(({ config, setting }) => unpriced(config, setting)));
    if (lacking.length > 0) throw new InputError(lacking.map(study.file.locate));

    const isCached = options.explore && options.cache !== false;
    const cache = isCached ? new ReplyCache(study.file.folder) : undefined;
    announceCost(pending, budget, options.notify);
    record.machines = withMachines(record.machines, [thisMachine()]);
    const pauses = await runCandidates(pending, {
      journal,
      budget,
      cache,
      signal,
      progress,
      keepGoing,
      trial: trialStates(study),
      record,
      maxMemory,
      steps,
      needsLoad,
      save: () => writeRecord(folder, record),
    });

    for (const sentence of costNotes(budget, cache)) options.notify?.(sentence);
    const problems = [...pauses].map(([candidate, pause]) => {
      const message = redact(pause.message);
      (record.pauses ??= []).push({ at: new Date().toISOString(), candidate, message });
      return { message: `candidate "${candidate}" stopped: ${message}`, hint: pause.hint };
    });
    if (signal.aborted)
      problems.push({ message: 'The run was interrupted.', hint: 'The same command resumes it.' });
    if (problems.length > 0) throw new UnfinishedError(problems);
  } finally {
    await journal.close();
  }
}

/** Shards cannot see each other's spending, so each gets an equal part of the spec's cap. */
function budgetOf(
  { spec }: LoadedStudy,
  folder: string,
  { shard }: RunRecord,
  journal: Journal,
  given?: number,
): Budget {
  const cap = given ?? (spec.max_cost ?? Infinity) / (shard?.count ?? 1);
  const paid = [...journal.costs].filter(([name]) => isPaid(spec.candidates[name]!));
  return new Budget(cap, join(folder, RUN_FILES.charges), {
    spent: paid.reduce((sum, [, { spent }]) => sum + spent, 0),
    dearest: new Map(paid.map(([name, { dearest }]) => [name, dearest])),
  });
}

function announceCost(pending: Work[], { cap, spent }: Budget, notify: Deciding['notify']): void {
  const remote = pending.filter(({ config }) => kindOf(config).runs === 'remote');
  const estimates = [...groupBy(remote, ({ setting }) => setting.name)].map(([name, works]) => {
    const [{ config, setting }] = works as [Work];
    return [
      name,
      estimateCost(
        config,
        setting,
        works.flatMap(({ calls }) => calls),
      ),
    ] as const;
  });
  if (estimates.length === 0 || !notify) return;
  const said = [`To do: ${costSentence(Object.fromEntries(estimates))}.`];
  if (spent > 0) said.push(`Spent so far: ${dollars(spent)}.`);
  if (cap !== Infinity) {
    const likely = estimates.reduce((sum, [, { usd }]) => sum + (usd ?? 0), spent);
    said.push(`The cap is ${dollars(cap)}${likely > cap ? ', so the run may pause early' : ''}.`);
  }
  notify(said.join(' '));
}
