// Everything that depends on the version that wrote a lock or a run. Other files see today's form.

import { kindOf } from '../candidates/kinds.js';
import { collecting, InputError, UnavailableError } from '../core/support/errors.js';
import { isRecord } from '../core/support/json.js';
import type { ResolvedSpec } from '../spec/schema.js';
import type { Lock, StoredLock } from './lock/lock.js';
import type { RunRecord } from './record.js';

/**
 * The version of the analysis and the reports, which each run records. Raise it whenever a release
 * would write another summary or report for the same decisions, and extend `mayHaveMoved` if an
 * estimate changes.
 */
export const METHODS = 3;

/** Formats 1 and 2 kept the version in the lock, and a lock without one meant version 1. */
const lockedMethods = ({ resolved }: StoredLock): number =>
  (resolved as { methods?: number }).methods ?? 1;

/** The only columns of recorded answers that format 1 looked for. */
const FORMAT_1_FIELDS = [
  'id',
  'question',
  'answer',
  'confidence',
  'probabilities',
  'latency_ms',
  'latency_s',
  'cost_usd',
  'error',
];

/** A stored lock in today's form. Its digests must have been checked. */
export function upgradeLock(stored: StoredLock): Lock {
  const lock = { ...stored, stored, earlier: stored.earlier?.map(upgradeLock) };
  if (stored.format >= 3) return lock;
  const resolved: ResolvedSpec & { methods?: number } = structuredClone(stored.resolved);
  delete resolved.methods;
  // A gate that named no grid was locked with a default one, which stood for none.
  if (!isRecord(stored.spec.gate) || !('grid' in stored.spec.gate)) delete resolved.gate?.grid;
  // The hash of recorded answers covers the names of the columns that were matched.
  for (const config of lockedMethods(stored) === 1 ? Object.values(resolved.candidates) : [])
    if (kindOf(config).answersTable) config.known_columns = FORMAT_1_FIELDS;
  return { ...lock, resolved };
}

/** Formats 1 and 2 stored no encoding. Besides UTF-8 and files with a mark, they read these. */
const GUESSED_ENCODINGS = ['windows-1252', 'utf-16le', 'utf-16be'];

/**
 * Calls `read`. If it fails under a lock that stored no encoding, `settings.encoding` becomes the
 * one with which it succeeds. The lock's hashes then confirm that the text is the locked one.
 */
export async function withLockedEncoding<T>(
  lock: Lock,
  settings: { encoding?: string },
  read: () => Promise<T>,
): Promise<T> {
  try {
    return await read();
  } catch (error) {
    const isGuessed =
      lock.format < 3 && error instanceof InputError && !(error instanceof UnavailableError);
    for (const encoding of isGuessed ? GUESSED_ENCODINGS : []) {
      settings.encoding = encoding;
      const result = await collecting([], read);
      if (result !== undefined) return result;
    }
    throw error;
  }
}

/** Whether an unfinished run has checksums. Format 1 had none. */
export const hasChecksums = ({ format }: RunRecord): boolean => format > 1;

/** Whether this version's analysis and reports are those that the run recorded. */
export const hasCurrentMethods = ({ methods }: RunRecord): boolean => methods === METHODS;

/**
 * Whether a change of methods explains why a stored value differs from a recomputed one. `key` is
 * its key in the summary, or "recorded answers".
 */
export function mayHaveMoved(
  { lock, record }: { lock: Lock; record: RunRecord },
  { key, metric = '' }: { key: string; metric?: string },
): boolean {
  const isOriginal = key.startsWith('original.');
  const rules = isOriginal ? lock.earlier![0]! : lock;
  if ((record.methods ?? lockedMethods(rules.stored)) > 1) return false;
  // Version 1 scored other rows of a stopped run, ranked rows across folds, left kill rules out of
  // a correction, and read fewer forms of recorded answers. It also chose other thresholds, and a
  // summary stores only those of its last lock.
  return (
    record.stopped !== undefined ||
    (isOriginal && rules.resolved.gate !== undefined) ||
    (lock.resolved.dataset.folds !== undefined && /auroc|aurc|tied_at_top/.test(metric)) ||
    key.endsWith('.level') ||
    key === 'recorded answers'
  );
}
