import { z } from 'zod';
import type { BySplit } from '../../core/item.js';
import { hashJson } from '../../core/support/hash.js';
import { isRecord, type JsonObject } from '../../core/support/json.js';
import type { ResolvedSpec } from '../../spec/schema.js';

export const LOCK_FORMAT = 3;

const each = <T extends z.ZodType>(value: T): z.ZodRecord<z.ZodString, T> =>
  z.record(z.string(), value);

const eachSplit = <T>(value: z.ZodType<T>): z.ZodType<BySplit<T>> =>
  z.object({ train: value, dev: value.optional(), calibration: value, test: value, unused: value });

/**
 * The structure of a resolved spec. The settings inside were validated when the lock was made, and
 * the digest protects them. Validating them again would apply this version's rules to an older lock.
 */
const resolvedSchema = z.object({
  id: z.string(),
  title: z.string(),
  seed: z.int(),
  repeats: z.int(),
  dataset: z.object({}),
  questions: each(z.object({ name: z.string(), type: z.string(), options: z.array(z.string()) })),
  candidates: each(z.object({ kind: z.string() })),
  intervals: z.object({ level: z.number(), resamples: z.int() }),
  measures: each(z.object({ metric: z.string() })),
  checks: z.array(z.string()),
  hypotheses: each(z.object({ claim: z.string(), go: z.string(), kill: z.string() })),
}) as z.ZodType as z.ZodType<ResolvedSpec>;

const lockedSplitSchema = z.object({
  /** Covers the id and every cell of each row. */
  sha256: z.string(),
  ids: z.array(z.string()),
  /** Under cross-validation, the fold of each id. */
  folds: z.array(z.int()).optional(),
});

const amendmentSchema = z.object({
  /** The digest of the lock that this one replaces. */
  previous: z.string(),
  reason: z.string(),
  changes: z.array(z.string()),
  /** Whether the ledger listed a finished run when the amendment was made. */
  results_seen: z.boolean(),
  /** How many runs the ledger listed then, finished or not. */
  runs_before: z.int(),
});

/** The part of a lock that its digest covers. */
const lockContentSchema = z.object({
  format: z.literal([1, 2, LOCK_FORMAT]),
  generator: z.string(),
  /** The spec as it was written, parsed. */
  spec: z.custom<JsonObject>(isRecord, 'expected an object'),
  /** The spec with its defaults filled in. A run uses this, not the defaults of its own version. */
  resolved: resolvedSchema,
  splits: eachSplit(lockedSplitSchema),
  /** The SHA-256 of each input of each candidate. */
  inputs: each(each(z.string())),
  amendment: amendmentSchema.optional(),
});

const singleLockSchema = lockContentSchema.extend({
  digest: z.string(),
  /** From the clock of the machine that wrote the lock, so it proves nothing. */
  locked_at: z.string(),
  locked_with: z.string(),
  /** A short hash of each row, in the order of the ids. It identifies the row that changed. */
  fingerprints: eachSplit(z.string()).optional(),
});

export const lockSchema = singleLockSchema.extend({
  earlier: z.array(singleLockSchema).optional(),
});

export type LockedSplit = z.infer<typeof lockedSplitSchema>;
export type Amendment = z.infer<typeof amendmentSchema>;
export type LockContent = z.infer<typeof lockContentSchema>;

export interface StoredLock extends z.infer<typeof singleLockSchema> {
  /** The locks that it amends, oldest first. The `previous` of each amendment links them. */
  earlier?: StoredLock[];
}

/** A lock in today's form. */
export interface Lock extends StoredLock {
  earlier?: Lock[];
  /** The lock as it was written, which is what its digest covers and what is written again. */
  stored: StoredLock;
}

/** The identity of a lock. The same study has the same digest, whenever and wherever it is locked. */
export function digestOf(lock: LockContent & Partial<StoredLock>): string {
  const incidental = {
    digest: undefined,
    locked_at: undefined,
    locked_with: undefined,
    fingerprints: undefined,
    earlier: undefined,
  };
  return hashJson({ ...lock, ...incidental });
}

/** A hash of when and by which version a lock, and each lock that it amends, was written. */
export function metadataHash(lock: Lock): string {
  return hashJson([...(lock.earlier ?? []), lock].map((one) => [one.locked_at, one.locked_with]));
}

/** A prefix of a digest, for display. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 12);
}
