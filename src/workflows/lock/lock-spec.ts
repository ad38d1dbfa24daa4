import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import { canonicalJson, compareText, isRecord, type JsonObject } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import { writeStored } from '../../core/support/stored.js';
import { findLeakage } from '../../data/leakage/find-leakage.js';
import { leakageWarnings } from '../../data/leakage/leakage-warnings.js';
import { LEDGER_SUFFIX, readLedger, type Entry } from '../../run/ledger/ledger.js';
import { seenRows } from '../../run/ledger/seen-rows.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { pathMask } from '../../run/lock/absolute-paths.js';
import { lockChanges } from '../../run/lock/lock-changes.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import { digestOf, type Amendment, type Lock, type StoredLock } from '../../run/lock/lock.js';
import { makeLock } from '../../run/lock/make-lock.js';
import { openLocked } from '../../run/lock/open-locked.js';
import { isCalibrated } from '../../run/plan-calls.js';
import { runFolderOf } from '../../run/run-folder.js';
import { readSpec } from '../../spec/read-spec.js';
import { powerWarnings } from '../plan/power-warnings.js';
import { openStudy, seenWarnings } from '../study/open-study.js';

export interface LockResult {
  /** The lock's file. */
  path: string;
  digest: string;
  /** False where the spec already had this lock. */
  created: boolean;
  warnings: Problem[];
}

/** Writes spec.lock.json beside a spec. A lock that is there is checked, and never replaced. */
export async function lockSpec(
  specPath: string,
  { progress = () => {} }: { progress?: Progress } = {},
): Promise<LockResult> {
  const path = besideSpec(specPath, LOCK_SUFFIX);
  const existing = await readLock(path);
  if (existing) {
    await openLocked(await readSpec(specPath), existing, progress).catch((error: unknown) => {
      if (!(error instanceof IntegrityError)) throw error;
      const hint =
        'Declare the change with `prereg amend --reason …`, or lock a copy of the spec that has new test rows.';
      throw new IntegrityError([
        ...error.problems.slice(0, -1),
        { file: path, message: 'a different lock is here, and it was left as it is', hint },
      ]);
    });
    return { path, digest: existing.digest, created: false, warnings: [] };
  }
  const { study, warnings } = await openStudy(specPath, progress);
  warnings.push(...leakageWarnings(findLeakage(study.items, study.spec)).map(study.file.locate));
  warnings.push(...powerWarnings(study));
  const lock = await makeLock(study, progress);
  warnings.push(...seenWarnings(await seenRows(study, lock), study));
  await writeStored(path, lock.stored);
  return { path, digest: lock.digest, created: true, warnings };
}

export interface AmendOptions {
  reason: string;
  progress?: Progress;
}

export interface AmendResult extends Amendment {
  /** The lock's file. */
  path: string;
  digest: string;
  warnings: Problem[];
}

/** Replaces a spec's lock with one that is chained to it, and keeps the old one inside. */
export async function amendSpec(
  specPath: string,
  { reason, progress = () => {} }: AmendOptions,
): Promise<AmendResult> {
  if (reason.trim() === '')
    throw new InputError({
      message: 'an amendment needs a reason',
      hint: 'Add --reason "…". Every report shows it.',
    });
  if (runFolderOf(specPath) !== undefined)
    throw new InputError({
      message: `${specPath} is a run's copy of its spec, and amending it would damage that run`,
      hint: 'Amend the original, or copy the spec, its lock and its ledger to another folder.',
    });
  const path = besideSpec(specPath, LOCK_SUFFIX);
  const old = await readLock(path);
  if (!old)
    throw new IntegrityError({
      message: `${specPath} has no lock to amend`,
      hint: `Run \`prereg lock ${specPath}\`.`,
    });

  const { study, warnings } = await openStudy(specPath, progress);
  const fresh = await makeLock(withPins(study, old), progress);
  const changes = lockChanges(old, fresh).map(({ message }) => message);
  if (changes.length === 0)
    throw new InputError(`${specPath} still matches its lock, so there is nothing to amend`);

  const ledger = await readLedger(besideSpec(specPath, LEDGER_SUFFIX));
  const amendment = {
    previous: old.digest,
    reason: reason.trim(),
    changes,
    ...whatWasSeen(ledger),
  };
  const { earlier = [], ...previous } = old.stored;
  const amended = { ...fresh.stored, amendment };
  const lock: StoredLock = {
    ...amended,
    digest: digestOf(amended),
    earlier: [...earlier, previous],
  };
  warnings.push(...seenWarnings(await seenRows(study, fresh), study));
  await writeStored(path, lock);
  return { path, digest: lock.digest, ...amendment, warnings };
}

/** A candidate that is written as before keeps its pinned revision and its defaults. */
function withPins(study: LoadedStudy, old: Lock): LoadedStudy {
  const { hide, reveal } = pathMask(study.file.written);
  const entry = ({ candidates, fields = null }: JsonObject, name: string): string | undefined =>
    isRecord(candidates) && Object.hasOwn(candidates, name)
      ? canonicalJson([candidates[name], fields])
      : undefined;
  const written = hide(study.file.written);
  const candidates = mapValues(study.spec.candidates, (config, name) => {
    const [before, pinned] = [entry(old.spec, name), old.resolved.candidates[name]];
    return pinned && before !== undefined && before === entry(written, name)
      ? reveal(pinned)
      : config;
  });
  // The first lock's rules are applied to the new decisions too, so they need its calibration rows.
  const calibrated =
    study.spec.calibrated &&
    Object.keys(candidates)
      .filter(
        (name) =>
          isCalibrated(study.spec, name) ||
          (name in old.resolved.candidates && isCalibrated(old.resolved, name)),
      )
      .sort(compareText);
  return { ...study, spec: { ...study.spec, candidates, calibrated } };
}

/** Runs on dev rows show nothing of the results. */
function whatWasSeen(whole: readonly Entry[]): Pick<Amendment, 'results_seen' | 'runs_before'> {
  const onDev = whole.filter(({ explored }) => explored?.on === 'dev').map(({ run }) => run);
  const ledger = whole.filter(({ run }) => !onDev.includes(run));
  return {
    results_seen: ledger.some(({ event, shard }) => event === 'finish' && shard === undefined),
    runs_before: new Set(ledger.map(({ run }) => run)).size,
  };
}
