import {
  appendFileSync,
  closeSync,
  existsSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  statSync,
} from 'node:fs';
import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { IntegrityError, messageOf, UnfinishedError } from '../core/support/errors.js';
import { writeAtomically } from '../core/support/files.js';
import { counted } from '../core/support/format.js';
import { sha256 } from '../core/support/hash.js';
import type { Decision } from './decision.js';
import { finishOf, readLedger } from './ledger/ledger.js';
import { hasChecksums } from './migrate.js';
import type { StoredRun } from './open-run.js';
import { decisionsHash, readDecisions, readLines } from './read-decisions.js';
import { RUN_FORMAT } from './record.js';
import { editedFile, RUN_FILES, writeRecord } from './run-folder.js';

const CHECKSUM_LENGTH = 16;

const checksumOf = (line: string): string => sha256(line).slice(0, CHECKSUM_LENGTH);

export interface UnfinishedLog {
  /** One for each complete line. */
  checksums: string[];
  /** The size in bytes of the complete lines. */
  size: number;
  /** How many decisions have a checksum but no line, as after a crash in the middle of a write. */
  lost: number;
}

/**
 * Checks the decisions of an unfinished run, which the ledger has no hash of yet. Each line must
 * match its entry in decisions.checksums, and no line that was saved at a pause may be missing.
 */
export async function checkUnfinished(
  run: Pick<StoredRun, 'folder' | 'record'>,
): Promise<UnfinishedLog> {
  const file = join(run.folder, RUN_FILES.decisions);
  const expected = await expectedChecksums(run);
  const checksums: string[] = [];
  let size = 0;
  for await (const lines of readLines(file)) {
    for (const { text, line, end } of lines) {
      const [checksum, stored] = [checksumOf(text), expected?.[checksums.length]];
      if (expected && stored === undefined) throw withoutChecksum(file, line);
      if (expected && stored !== checksum)
        throw editedFile(file, 'this decision was edited, or one before it was deleted', line);
      checksums.push(checksum);
      size = end;
    }
  }
  const hasPartialLine = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > size + 1;
  const deleted = (run.record.decisions_saved ?? 0) - checksums.length;
  if (deleted > (hasPartialLine ? 1 : 0))
    throw editedFile(file, `the log has lost ${counted(deleted, 'decision')} since the run paused`);
  return { checksums, size, lost: (expected?.length ?? checksums.length) - checksums.length };
}

/** Returns undefined if the lines need no checksums: the ledger covers them, or the run has none. */
async function expectedChecksums({
  folder,
  record,
}: Pick<StoredRun, 'folder' | 'record'>): Promise<string[] | undefined> {
  const file = join(folder, RUN_FILES.checksums);
  if (existsSync(file)) return readFileSync(file, 'utf8').split(/\r?\n/).slice(0, -1);
  const finish = finishOf(await readLedger(join(folder, RUN_FILES.ledger)), record.id);
  if (!finish) return hasChecksums(record) ? [] : undefined;
  if (finish.decisions === (await decisionsHash(folder))) return undefined;
  const log = join(folder, RUN_FILES.decisions);
  throw editedFile(log, 'the decisions changed after the run finished');
}

function withoutChecksum(file: string, line: number): IntegrityError {
  return new IntegrityError({
    file,
    line,
    message: `this decision is not listed in ${RUN_FILES.checksums}`,
    hint: 'If that file was not copied with the run, restore it. After a power failure, delete this line and the later ones, then resume.',
  });
}

/** One request to one candidate. It gives a decision for each question. */
export type Call = Pick<Decision, 'candidate' | 'item' | 'repeat' | 'arm'>;

export const callKey = ({ candidate, item, repeat, arm }: Call): string =>
  `${candidate} ${arm} ${repeat} ${item}`;

const asLines = (texts: readonly string[]): string => texts.map((text) => `${text}\n`).join('');

/** Starts the log of a run with decisions that were made earlier. */
export async function createLog(folder: string, decisions: readonly Decision[]): Promise<void> {
  const lines = decisions.map((decision) => JSON.stringify(decision));
  await writeAtomically(join(folder, RUN_FILES.checksums), asLines(lines.map(checksumOf)));
  await writeAtomically(
    join(folder, RUN_FILES.decisions),
    lines.map((line) => `${line}\n`),
  );
}

type OpenRun = Pick<StoredRun, 'folder' | 'record'>;

/** decisions.jsonl and its checksums, open for appending. It knows which calls are already made. */
export class Journal {
  /** By candidate, the USD that the log held when it was opened: in all, and for its dearest call. */
  readonly costs = new Map<string, { spent: number; dearest: number }>();
  /** By call, the questions that have a decision. */
  private readonly decided = new Map<string, string[]>();
  private readonly run: OpenRun;
  private readonly log: number;
  private readonly checksums: number;
  private lines = 0;
  private broken?: UnfinishedError;

  private constructor(run: OpenRun) {
    this.run = run;
    this.checksums = openSync(join(run.folder, RUN_FILES.checksums), 'a');
    this.log = openSync(join(run.folder, RUN_FILES.decisions), 'a');
  }

  /** Checks a log and opens it. An incomplete last line, left by a crash, is removed. */
  static async open(run: OpenRun): Promise<Journal> {
    const { folder, record } = run;
    const { checksums, size, lost } = await checkUnfinished(run);
    const path = join(folder, RUN_FILES.decisions);
    if (lost > 0) {
      record.decisions_lost = (record.decisions_lost ?? 0) + lost;
      record.decisions_saved = checksums.length;
      await writeRecord(folder, record);
    }
    await writeAtomically(join(folder, RUN_FILES.checksums), asLines(checksums));
    record.format = RUN_FORMAT;
    const journal = new Journal(run);
    await truncate(path, size);
    for await (const decision of readDecisions(path)) {
      const key = callKey(decision);
      const questions = [...(journal.decided.get(key) ?? []), decision.question];
      journal.decided.set(key, questions);
      journal.lines++;
      const { candidate, cost_usd, cached } = decision;
      if (cost_usd === undefined || cached) continue;
      const { spent = 0, dearest = 0 } = journal.costs.get(candidate) ?? {};
      // The questions of a call have equal shares of its cost.
      const ofCall = cost_usd * questions.length;
      journal.costs.set(candidate, { spent: spent + cost_usd, dearest: Math.max(dearest, ofCall) });
    }
    return journal;
  }

  /** Whether the log held this decision when it was opened. */
  has(call: Call, question: string): boolean {
    if (this.decided.size === 0) return false;
    return this.decided.get(callKey(call))?.includes(question) ?? false;
  }

  /** Written before it returns, so that a kill loses only the calls in flight. */
  append(decisions: readonly Decision[]): void {
    // After a partial write, the next line would be appended to the incomplete one.
    if (this.broken) throw this.broken;
    const lines = decisions
      .filter((decision) => !this.has(decision, decision.question))
      .map((decision) => JSON.stringify(decision));
    try {
      // The checksums come first, so that a kill never leaves a line without one.
      appendFileSync(this.checksums, asLines(lines.map(checksumOf)));
      appendFileSync(this.log, asLines(lines));
      this.lines += lines.length;
    } catch (error) {
      this.broken = new UnfinishedError({
        message: `could not write ${join(this.run.folder, RUN_FILES.decisions)}: ${messageOf(error)}`,
        hint: 'Free some disk space, then rerun the command to resume.',
      });
      throw this.broken;
    }
  }

  /** Flushes the log to disk, and then writes the run's record with the number of its lines. */
  async close(): Promise<void> {
    const descriptors = [this.checksums, this.log];
    try {
      if (this.broken) return;
      for (const descriptor of descriptors) fdatasyncSync(descriptor);
      this.run.record.decisions_saved = this.lines;
      await writeRecord(this.run.folder, this.run.record);
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }
}
