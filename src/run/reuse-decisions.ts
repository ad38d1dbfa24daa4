import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFreeKind } from '../candidates/kind-traits.js';
import { kindOf } from '../candidates/kinds.js';
import { costOf } from '../candidates/remote/price.js';
import type { RemoteConfig } from '../candidates/remote/remote-fields.js';
import { formatProblem, IntegrityError } from '../core/support/errors.js';
import { canonicalJson } from '../core/support/json.js';
import { BASE_ARM, type Decision } from './decision.js';
import { callKey, checkUnfinished, createLog } from './journal.js';
import type { Entry } from './ledger/ledger.js';
import type { LoadedStudy } from './loaded-study.js';
import type { Lock } from './lock/lock.js';
import { FINGERPRINT_LENGTH } from './lock/locked-items.js';
import { hasCurrentMethods } from './migrate.js';
import { checkFinished } from './open-intact.js';
import { readRun, type StoredRun } from './open-run.js';
import { callPlanner } from './plan-calls.js';
import { readDecisions } from './read-decisions.js';
import { isExploration, withMachines } from './record.js';
import { RUN_FILES, writeRecord } from './run-folder.js';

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
  const starts = ledger.filter(({ event, shard }) => event === 'start' && !shard);
  for (const start of starts.reverse()) {
    if (!locks.some(({ digest }) => digest === start.lock)) continue;
    if (ledger.some(({ run, event }) => run === start.run && event === 'changed')) continue;
    const folder = resolve(specFolder, start.folder ?? '.');
    const files = [RUN_FILES.record, RUN_FILES.decisions];
    if (!files.every((name) => existsSync(join(folder, name)))) continue;
    try {
      const run = await readRun(folder);
      if (run.record.id !== start.run || isExploration(run.record)) continue;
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

/** Tests whether a decision made under one lock would be requested identically under another. */
export function untouchedBetween(
  { lock: before, record }: Pick<StoredRun, 'lock' | 'record'>,
  after: Lock,
): (decision: Decision) => boolean {
  const same = (part: (lock: Lock) => unknown): boolean =>
    canonicalJson([part(before) ?? null]) === canonicalJson([part(after) ?? null]);
  const candidates = Object.entries(after.resolved.candidates)
    .filter(
      ([name, config]) =>
        kindOf(config).runs !== 'recorded' &&
        !config.under_test &&
        name in before.resolved.candidates,
    )
    .map(([name]) => name)
    .filter((name) => same((lock) => dependencies(lock, name, after)));
  const probes = Object.keys(after.resolved.probes ?? {}).filter((name) =>
    same(({ resolved }) => [resolved.seed, resolved.probes?.[name] ?? null]),
  );
  const [was, is] = [rowsOf(before), rowsOf(after)];
  // An earlier version may have trained a built-in model differently, or scored an outage as the
  // model's failure. Those calls are made again.
  const isStale = ({ candidate, failure }: Decision): boolean => {
    if (hasCurrentMethods(record)) return false;
    const kind = kindOf(after.resolved.candidates[candidate]!);
    if (kind.runs === 'remote') return failure === 'error' || failure === 'timeout';
    return isFreeKind(kind) && kind.supervised?.(after.resolved.candidates[candidate]!) === true;
  };
  return (decision) => {
    const { candidate, item, arm } = decision;
    return (
      candidates.includes(candidate) &&
      !isStale(decision) &&
      is.has(item) &&
      was.get(item) === is.get(item) &&
      (arm === BASE_ARM || probes.includes(arm.split(':')[0]!))
    );
  };
}

/** What a decision depends on, apart from its row. Timeouts and concurrency affect failures and latency. */
function dependencies({ resolved, splits, inputs }: Lock, name: string, after: Lock): unknown {
  const config = resolved.candidates[name]!;
  // A stated price is applied to the recorded tokens.
  const price = after.resolved.candidates[name]!.price ? undefined : config.price;
  const learnt = [
    splits.train.sha256,
    resolved.dataset.group ?? null,
    splits.test.folds ? splits.test : null,
  ];
  return {
    config: { ...config, price, rate: undefined, repeats: undefined },
    inputs: inputs[name],
    questions: resolved.questions,
    state: resolved.dataset.state,
    seed:
      kindOf(config).runs === 'local' || kindOf(config).supervised?.(config)
        ? resolved.seed
        : undefined,
    learnt: kindOf(config).supervised?.(config) ? learnt : undefined,
  };
}

/** By id: its split and its content. */
function rowsOf({ splits, fingerprints }: Lock): Map<string, string> {
  return new Map(
    (['calibration', 'test'] as const).flatMap((split) =>
      splits[split].ids.map((id, at) => {
        const own = fingerprints?.[split].slice(
          at * FINGERPRINT_LENGTH,
          (at + 1) * FINGERPRINT_LENGTH,
        );
        return [id, `${split} ${own ?? splits[split].sha256}`] as const;
      }),
    ),
  );
}
