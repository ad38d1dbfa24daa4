import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InputError, IntegrityError } from '../core/support/errors.js';
import { isWritable, writeAtomically } from '../core/support/files.js';
import { readStored, writeStored } from '../core/support/stored.js';
import type { SpecFile } from '../spec/read-spec.js';
import { metadataHash, shortDigest, type Lock } from './lock/lock.js';
import { hasChecksums, METHODS } from './migrate.js';
import { shardText } from './plan-calls.js';
import {
  hasSameCode,
  isExploration,
  recordHash,
  RUN_FORMAT,
  runRecordSchema,
  type RunRecord,
} from './record.js';
import { gatherEvidence } from './timestamps/gather-evidence.js';

/** The files of a run folder. */
export const RUN_FILES = {
  record: 'run.json',
  spec: 'spec.yaml',
  lock: 'spec.lock.json',
  ledger: 'spec.ledger.jsonl',
  decisions: 'decisions.jsonl',
  checksums: 'decisions.checksums',
  /** What an unfinished run has counted against the cost cap. */
  charges: 'charges.log',
  summary: 'summary.json',
  /** For a run that an earlier version recorded: its summary by the current methods. */
  reanalysis: 'summary.current.json',
  markdown: 'report.md',
  html: 'report.html',
  figures: 'figures',
} as const;

/** The settings that distinguish the runs of one lock. */
export type RunKind = Pick<RunRecord, 'status' | 'seen' | 'code' | 'shard' | 'paths'>;

/** The run folder or bundle that a spec lies in, if the spec is that run's copy. */
export function runFolderOf(specPath: string): string | undefined {
  const folder = dirname(specPath);
  const isCopy =
    basename(specPath) === RUN_FILES.spec && existsSync(join(folder, RUN_FILES.record));
  return isCopy ? folder : undefined;
}

/** The name follows from the lock, so that the same command finds an unfinished run again. */
export function defaultRunFolder(lock: Lock, kind: RunKind): string {
  const { shard } = kind;
  const suffix = isExploration(kind) ? '-explore' : '';
  const part = shard ? `-shard-${shard.index}-of-${shard.count}` : '';
  return join('results', `${lock.resolved.id}-${lock.digest.slice(0, 8)}${suffix}${part}`);
}

/** The folders BASE, BASE-2, BASE-3 and so on: the last one that holds a run, and the next one. */
export function numberedFolders(base: string): { last?: string; next: string } {
  const name = basename(base);
  const at = (number: number): string => (number === 1 ? base : `${base}-${number}`);
  const numbers = (existsSync(dirname(base)) ? readdirSync(dirname(base)) : [])
    .filter((other) => other.startsWith(name))
    .map((other) => Number(other.slice(name.length + 1) || 1))
    .filter((number) => existsSync(join(at(number), RUN_FILES.record)));
  const last = Math.max(0, ...numbers);
  return { last: last > 0 ? at(last) : undefined, next: at(last + 1) };
}

/** The error for a file of a run that is not what the run wrote. */
export function editedFile(file: string, message: string, line?: number): IntegrityError {
  const hint = 'Restore the file, or start a new run with another --out.';
  return new IntegrityError({ file, line, message, hint });
}

export async function readRecord(folder: string): Promise<RunRecord | undefined> {
  const file = join(folder, RUN_FILES.record);
  const stored = await readStored(file, RUN_FORMAT, runRecordSchema);
  if (!stored) return undefined;
  const { checksum, ...record } = stored;
  const needsChecksum = hasChecksums(record) && record.finished_at === undefined;
  if (checksum === (needsChecksum ? recordHash(record) : undefined)) return record;
  throw editedFile(file, 'this record was edited: it does not match its checksum');
}

/** Once a run has finished, the ledger holds its hashes, and its own checksums are removed. */
export async function writeRecord(folder: string, record: RunRecord): Promise<void> {
  const isFinished = record.finished_at !== undefined;
  const checksum = isFinished || !hasChecksums(record) ? undefined : recordHash(record);
  const stored = { ...record, checksum };
  await writeStored(join(folder, RUN_FILES.record), stored);
  for (const name of isFinished ? [RUN_FILES.checksums, RUN_FILES.charges] : [])
    await rm(join(folder, name), { force: true });
}

/** Gives the record of the run in a folder, starting one if there is none. */
export async function openRunFolder(
  folder: string,
  file: Pick<SpecFile, 'path' | 'folder' | 'text'>,
  lock: Lock,
  kind: RunKind,
): Promise<RunRecord> {
  const { status, seen, code, shard, paths } = kind;
  const hint = 'Choose another folder with --out.';
  const existing = await readRecord(folder);
  if (existing && existing.lock !== lock.digest) {
    throw new InputError({
      message: `${folder} holds a run of another lock (${shortDigest(existing.lock)})`,
      hint: lock.earlier?.some(({ digest }) => digest === existing.lock)
        ? `The spec was amended since, so that run can be neither resumed nor stopped. ${hint} The first run of an amended lock reuses its decisions.`
        : hint,
    });
  }
  if (existing && !hasSameCode(existing, kind))
    throw new InputError({ message: `${folder} holds a run of other code under test`, hint });
  if (existing && isExploration(existing) !== isExploration(kind)) {
    throw new InputError({
      message: `${folder} holds a run that is ${existing.status}, and this one is ${status}`,
      hint,
    });
  }
  const [held, wanted] = [existing?.shard, shard].map((part) =>
    part ? `shard ${shardText(part)}` : 'a whole run',
  );
  if (existing && held !== wanted) {
    throw new InputError({ message: `${folder} holds ${held}, not ${wanted}`, hint });
  }
  const taken = Object.values(RUN_FILES).find((name) => existsSync(join(folder, name)));
  if (!existing && taken !== undefined) {
    throw new InputError({
      message: `${folder} is not a run folder, but holds a ${taken} that a run would replace`,
      hint,
    });
  }

  const record: RunRecord = existing ?? {
    format: RUN_FORMAT,
    methods: METHODS,
    id: randomUUID(),
    lock: lock.digest,
    lock_metadata: metadataHash(lock),
    status,
    ...(seen && { seen }),
    ...(code && { code }),
    spec_folder: relative(resolve(folder), file.folder).split(sep).join('/') || '.',
    spec_file: relative(file.folder, resolve(file.path)),
    ...(shard && { shard }),
    ...(paths && { paths }),
    ...(!(await takesLedger(file)) && { unlisted: true }),
    ...(!isExploration(kind) && { dating: await gatherEvidence(file, lock) }),
    started_at: new Date().toISOString(),
    machines: [],
    candidates: {},
  };
  // The record is written first, so that a half-written folder can be resumed.
  if (!existing) await writeRecord(folder, record);
  if (!existsSync(join(folder, RUN_FILES.lock))) {
    await writeAtomically(join(folder, RUN_FILES.spec), file.text);
    await writeStored(join(folder, RUN_FILES.lock), lock.stored);
  }
  return record;
}

/** Whether a run may add to the ledger beside a spec. A run folder and a bundle are never changed. */
async function takesLedger({ path, folder }: Pick<SpecFile, 'path' | 'folder'>): Promise<boolean> {
  // The data folder of a bundle, or one that was given with --data, may have no spec at all.
  return existsSync(path) && runFolderOf(path) === undefined && (await isWritable(folder));
}
