import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { mapSplits } from '../../core/item.js';
import { withFolderLock } from '../../core/support/folder-lock.js';
import { hashJson } from '../../core/support/hash.js';
import { contentHashes } from '../../data/hash-rows.js';
import { besideSpec } from '../lock/lock-file.js';
import type { Lock } from '../lock/lock.js';
import type { RunWithData, StoredRun } from '../open-run.js';
import { shardText } from '../plan-calls.js';
import { decisionsHash } from '../read-decisions.js';
import { codeHashes, isExploration, recordHash } from '../record.js';
import { RUN_FILES } from '../run-folder.js';
import {
  chained,
  joinLedgers,
  LEDGER_SUFFIX,
  readLedger,
  writeLedger,
  type Entry,
  type Event,
} from './ledger.js';

export function inputsHash({ splits, inputs }: Lock): string {
  return hashJson({ splits: mapSplits(splits, ({ sha256 }) => sha256), inputs });
}

/** `inherited` adds the history that led to the run elsewhere, such as the ledgers of its shards. */
export async function enterStart(
  specPath: string,
  run: RunWithData,
  inherited: readonly Entry[] = [],
): Promise<Entry[]> {
  const folder = relative(dirname(resolve(specPath)), resolve(run.folder))
    .split(sep)
    .join('/');
  if (!run.record.unlisted) await mergeLedgersByUnion(dirname(specPath));
  const code = codeHashes(run.record);
  const start = { event: 'start', inputs: inputsHash(run.lock), code, folder } as const;
  return enter(specPath, run, (ledger) => ({ ...start, ...listedRows(run, ledger) }), inherited);
}

function listedRows(
  { record, lock: { resolved }, dataset: { test } }: RunWithData,
  ledger: readonly Entry[],
): Pick<Entry, 'explored' | 'row_hashes'> {
  if (!isExploration(record)) return {};
  const hashes = new Set(test.flatMap((item) => contentHashes(item, resolved.questions)));
  for (const hash of ledger.flatMap(({ row_hashes = [] }) => row_hashes)) hashes.delete(hash);
  const row_hashes = [...hashes].sort();
  const on = resolved.dataset.scored ?? 'test';
  return { explored: { on, rows: test.length, sha256: hashJson(row_hashes) }, row_hashes };
}

export type Results = Pick<Entry, 'summary' | 'verdicts' | 'measures' | 'accuracy' | 'models'>;

export async function enterFinish(
  specPath: string,
  run: StoredRun,
  results: Results = {},
): Promise<Entry[]> {
  const decisions = await decisionsHash(run.folder);
  const stopped = run.record.stopped && true;
  const hashes = { inputs: inputsHash(run.lock), decisions, record: recordHash(run.record) };
  return enter(specPath, run, () => ({ event: 'finish', ...hashes, ...results, stopped }));
}

export function enterChange(specPath: string, run: StoredRun): Promise<Entry[]> {
  return enter(specPath, run, () => ({ event: 'changed' }));
}

/** Adds to the spec's ledger, and leaves a copy of it in the run folder. A run starts only once. */
async function enter(
  specPath: string,
  { folder, record }: StoredRun,
  factsOf: (ledger: readonly Entry[]) => Omit<Event, 'run' | 'lock' | 'status'>,
  inherited: readonly Entry[] = [],
): Promise<Entry[]> {
  const copy = join(folder, RUN_FILES.ledger);
  const file = record.unlisted ? copy : besideSpec(specPath, LEDGER_SUFFIX);
  const { id: run, lock, status, shard } = record;
  return withFolderLock({ folder: dirname(file), subject: 'ledger', tries: 500 }, async () => {
    // A run that was moved to another checkout brings the entries that the checkout lacks.
    const entries = joinLedgers(await readLedger(file), await readLedger(copy), inherited);
    const facts = factsOf(entries);
    if (facts.event !== 'start' || !entries.some((entry) => entry.run === run))
      entries.push(
        chained(entries, { ...facts, run, lock, status, shard: shard && shardText(shard) }),
      );
    for (const target of new Set([file, copy])) await writeLedger(target, entries);
    return entries;
  });
}

const PATTERN = `/*${LEDGER_SUFFIX}`;

/** Tells git to keep the lines of both branches when it merges a ledger in this folder. */
async function mergeLedgersByUnion(folder: string): Promise<void> {
  if (!isInRepository(resolve(folder))) return;
  const file = join(folder, '.gitattributes');
  const text = existsSync(file) ? await readFile(file, 'utf8') : '';
  if (text.includes(LEDGER_SUFFIX)) return;
  const line = `${/[^\n]$/.test(text) ? '\n' : ''}${PATTERN} merge=union\n`;
  // Without the attribute git reports a conflict, and the conflicted ledger is still readable.
  await appendFile(file, line).catch(() => undefined);
}

function isInRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  return dirname(folder) !== folder && isInRepository(dirname(folder));
}
