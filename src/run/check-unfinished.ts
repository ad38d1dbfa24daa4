import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { IntegrityError } from '../core/support/errors.js';
import { counted } from '../core/support/format.js';
import { sha256 } from '../core/support/hash.js';
import { finishOf, readLedger } from './ledger/ledger.js';
import { hasChecksums } from './migrate.js';
import type { StoredRun } from './open-run.js';
import { decisionsHash, readLines } from './read-decisions.js';
import { editedFile, RUN_FILES } from './run-folder.js';

const CHECKSUM_LENGTH = 16;

export const checksumOf = (line: string): string => sha256(line).slice(0, CHECKSUM_LENGTH);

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
