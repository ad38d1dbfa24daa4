import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { seenSentence } from '../../core/status.js';
import type { Problem } from '../../core/support/errors.js';
import { relockWarning } from '../../report/sections/history.js';
import { inputsHash, type Results } from '../../run/ledger/enter-run.js';
import { LEDGER_SUFFIX, readLedger, type Entry } from '../../run/ledger/ledger.js';
import { specChanges } from '../../run/lock/lock-changes.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import { shortDigest } from '../../run/lock/lock.js';
import { hasCurrentMethods } from '../../run/migrate.js';
import { checkSummary } from '../../run/open-intact.js';
import type { StoredRun } from '../../run/open-run.js';
import { decisionsHash } from '../../run/read-decisions.js';
import { isExploration, recordHash } from '../../run/record.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { resultsOf } from '../results/analyse-run.js';
import { attempting, conclude, type Findings } from './verification.js';

const UNHASHED =
  "This run's ledger has no hash of its summary, so an edited bound or sentence may go undetected.";

/** Checks the run's copy of the ledger, and returns it if its hash chain is intact. */
export async function checkLedger(
  run: StoredRun,
  summary: Summary | undefined,
  findings: Findings,
): Promise<Entry[] | undefined> {
  const { folder, record, lock } = run;
  const file = join(folder, RUN_FILES.ledger);
  const ledger = await attempting(findings, () => readLedger(file));
  if (!ledger) return undefined;
  const faults: Problem[] = [];
  const at = (entry: Entry, message: string): unknown =>
    faults.push({ file, line: ledger.indexOf(entry) + 1, message });
  const own = ledger.filter(({ run }) => run === record.id);
  for (const event of ['start', 'finish']) {
    if (!own.some((entry) => entry.event === event))
      faults.push({ file, message: `the entry for this run's ${event} is missing` });
  }
  for (const entry of own) {
    if (entry.lock !== lock.digest)
      at(entry, `this run was entered under another lock, ${shortDigest(entry.lock)}`);
    else if (entry.inputs !== undefined && entry.inputs !== inputsHash(lock))
      at(entry, "this run was entered with other inputs than the lock's");
    if (entry.status !== record.status) at(entry, `this run was entered as ${entry.status}`);
  }
  if (record.seen) findings.notes.push(`${seenSentence(record.seen)}.`);
  if (summary) findings.notes.push(...relockWarning(summary));
  if (lock.resolved.dataset.scored === 'dev')
    findings.notes.push('The run scored dev rows, not test rows.');
  const finish = own.findLast(({ event }) => event === 'finish');
  if (finish) {
    if (finish.decisions !== (await decisionsHash(folder)))
      at(finish, `${RUN_FILES.decisions} has changed since this entry`);
    if (finish.record !== recordHash(record))
      at(finish, `${RUN_FILES.record} has changed since this entry`);
    await attempting({ faults }, () => checkSummary(run, finish));
    if (!finish.summary && hasCurrentMethods(record))
      at(finish, 'this entry has no hash of the summary');
    else if (!finish.summary) findings.notes.push(UNHASHED);
    const isWhole =
      summary &&
      Object.values(summary.hypotheses).every(({ measures }) =>
        measures.every((name) => name in summary.measures),
      );
    for (const [key, stored] of Object.entries(isWhole ? resultsOf(summary) : {})) {
      const entered = finish[key as keyof Results];
      for (const { message } of entered ? specChanges(entered, stored, [key]) : [])
        at(finish, `${RUN_FILES.summary} differs from this entry: ${message}`);
    }
  }
  conclude(
    findings,
    faults,
    "The ledger's hash chain is intact, and holds this run's start and finish, with the hashes of its files, and its verdicts.",
  );
  return ledger;
}

/** Compares the run's ledger and lock with the spec's own, which reveals a rewritten or truncated copy. */
export async function checkOriginals(
  { folder, record, lock }: StoredRun,
  copy: readonly Entry[],
  specFolder: string,
  findings: Findings,
): Promise<void> {
  const spec = join(specFolder, record.spec_file);
  const [file, lockFile] = [besideSpec(spec, LEDGER_SUFFIX), besideSpec(spec, LOCK_SUFFIX)];
  const apart = resolve(specFolder) !== resolve(folder);
  if (apart && !isExploration(record) && existsSync(lockFile)) {
    const own = await attempting(findings, () => readLock(lockFile));
    const known = own && [own, ...(own.earlier ?? [])].some(({ digest }) => digest === lock.digest);
    const message = "this lock is neither the run's nor an amendment of it";
    if (own)
      conclude(findings, known ? [] : [{ file: lockFile, message }], "The spec's own lock agrees.");
    if (known && own.digest !== lock.digest)
      findings.notes.push('The spec was amended after this run.');
  }
  if (!apart || record.unlisted || !existsSync(file)) {
    findings.notes.push("The spec's own ledger is not available, so later runs cannot be seen.");
    return;
  }
  const kept = await attempting(findings, () => readLedger(file));
  if (!kept) return;
  const [inKept, inCopy] = [kept, copy].map((ledger) => new Set(ledger.map(({ hash }) => hash)));
  const at = copy.findIndex(({ hash }) => !inKept!.has(hash));
  const missing = {
    file,
    message: `this ledger lacks entry ${at + 1} of the run's copy of it`,
    hint: "If the run was made on another git branch, merge that branch and keep both sides' lines.",
  };
  conclude(findings, at < 0 ? [] : [missing], "The spec's own ledger agrees.");
  const later = kept.filter(
    ({ hash, event, shard }) => !inCopy!.has(hash) && event === 'start' && !shard,
  );
  if (later.length > 0)
    findings.notes.push(
      `The spec's ledger has ${later.length === 1 ? 'a later run' : `${later.length} later runs`}, which this run's report does not list.`,
    );
}
