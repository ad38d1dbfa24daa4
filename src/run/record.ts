import { availableParallelism, cpus, totalmem } from 'node:os';
import { z } from 'zod';
import { hashJson } from '../core/support/hash.js';
import { canonicalJson } from '../core/support/json.js';
import { mapValues } from '../core/support/records.js';
import { VERSION } from '../core/support/version.js';
import { shardSchema } from './plan-calls.js';
import { dateEvidenceSchema } from './timestamps/evidence.js';

export const RUN_FORMAT = 2;

const count = z.int().min(0);
const amount = z.number().min(0);

const machineSchema = z.object({
  prereg: z.string(),
  node: z.string(),
  platform: z.string(),
  cpu: z.string(),
  cores: count,
  memory_gb: amount,
});

const candidateRecordSchema = z.object({
  runs: z.enum(['local', 'remote', 'recorded']),
  /** The largest number of its calls that were in flight at once. */
  concurrency: count,
  retries: count.optional(),
  timeout_ms: amount.optional(),
  /** The minimum time between the starts of two attempts. */
  gap_ms: amount.optional(),
  /** The time to load and train. No latency includes it. */
  setup_ms: amount,
  warmup_ms: amount,
  details: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
});

const loadSchema = z.object({
  /** How long the candidates were timed. */
  ms: amount,
  /** The share of that time in which the machine was busy. */
  busy: amount,
  /** The mean share of the machine's CPU that other processes used. */
  others: amount,
});

/** Local candidates that were loaded together and took turns. */
const batchSchema = z.object({
  /** By candidate, how many scored calls it had to make. */
  calls: z.record(z.string(), count),
  max_memory_mb: amount,
  /** Absent if the calls took under 100 ms, unless the spec judges their latency. */
  load: loadSchema.optional(),
});

/** run.json, which says how a run was made. The decisions are in decisions.jsonl. */
export const runRecordSchema = z.object({
  format: z.literal([1, RUN_FORMAT]),
  /** The version of the methods that analysed the run, or that began it while it is unfinished. */
  methods: z.int().optional(),
  /** Identifies the run in the ledger. */
  id: z.string(),
  /** The digest of the run's lock. */
  lock: z.string(),
  /** A hash of `locked_at` and `locked_with`, which the lock's digest does not cover. */
  lock_metadata: z.string().optional(),
  status: z.enum(['confirmatory', 'exploratory']),
  /**
   * Present if exploratory runs scored `rows` of the test rows before the lock, from the time `since`.
   * That makes a locked run exploratory. `assumed` means that their rows are no longer known.
   */
  seen: z
    .object({ rows: count, of: count, since: z.string(), assumed: z.literal(true).optional() })
    .optional(),
  /** For each candidate that is under test: the SHA-256 of each file that it ran. */
  code: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  /** The spec's folder, relative to the run folder. */
  spec_folder: z.string(),
  spec_file: z.string(),
  /** For a rerun of a published study: the bundle's names for data files outside the spec's folder. */
  paths: z.record(z.string(), z.string()).optional(),
  /** Present if the folder holds only a part of the items. */
  shard: shardSchema.optional(),
  /** The number of shards, if the run was merged. */
  merged_shards: count.optional(),
  /** Present if the spec's folder was read-only or published, so that only the run's own ledger lists it. */
  unlisted: z.literal(true).optional(),
  /** Present if decisions were copied from a run of an earlier lock, or with --retime from `retimed`. */
  reused: z
    .object({ decisions: count, from_lock: z.string(), retimed: z.string().optional() })
    .optional(),
  /** Evidence of when the lock was made. Present if the run is confirmatory. */
  dating: dateEvidenceSchema.optional(),
  started_at: z.string(),
  /** Absent until every decision is recorded. */
  finished_at: z.string().optional(),
  /** Present if the run was stopped by hand. `planned` is the number of test items in the lock. */
  stopped: z.object({ reason: z.string(), planned: count }).optional(),
  /** Present if a sequential run followed its rule: it scores the first `rows` test items of `of`. */
  sequential: z.object({ rows: count, of: count }).optional(),
  /** One entry for each distinct machine and version that worked on the run. */
  machines: z.array(machineSchema),
  candidates: z.record(z.string(), candidateRecordSchema),
  batches: z.array(batchSchema).optional(),
  /** One entry for each time that a candidate paused. The calls that paused it were not scored. */
  pauses: z
    .array(z.object({ at: z.string(), candidate: z.string(), message: z.string() }))
    .optional(),
  /** How many decisions the log held when the run last stopped making calls. */
  decisions_saved: count.optional(),
  /** How many decisions were missing from the end of the log after a crash, and were asked again. */
  decisions_lost: count.optional(),
  /** The candidates for which another model answered than in the previous run. */
  model_changes: z
    .array(z.object({ candidate: z.string(), from: z.array(z.string()), to: z.array(z.string()) }))
    .optional(),
  /** The hash of an unfinished record. The hash of a finished one is in the ledger. */
  checksum: z.string().optional(),
});

export type RunRecord = z.infer<typeof runRecordSchema>;
export type Load = z.infer<typeof loadSchema>;
export type Batch = z.infer<typeof batchSchema>;
export type Machine = z.infer<typeof machineSchema>;
export type CandidateRecord = z.infer<typeof candidateRecordSchema>;

/** The hash leaves out the spec's location, because a published run withholds it. */
export function recordHash(record: RunRecord): string {
  return hashJson({ ...record, spec_folder: undefined, spec_file: undefined, checksum: undefined });
}

/** Whether a run was made with --explore, and so under no lock but its own. */
export function isExploration({ status, seen }: Pick<RunRecord, 'status' | 'seen'>): boolean {
  return status === 'exploratory' && !seen;
}

/** One short hash for each candidate that is under test. */
export function codeHashes({ code }: Pick<RunRecord, 'code'>): Record<string, string> | undefined {
  return code && mapValues(code, (files) => hashJson(files).slice(0, 12));
}

export function hasSameCode(...runs: [Pick<RunRecord, 'code'>, Pick<RunRecord, 'code'>]): boolean {
  return hashJson(runs[0].code ?? {}) === hashJson(runs[1].code ?? {});
}

/** What a reader needs to judge a latency. It names no host and no user. */
export function thisMachine(): Machine {
  return {
    prereg: VERSION,
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? 'unknown',
    cores: availableParallelism(),
    memory_gb: Math.round(totalmem() / 2 ** 30),
  };
}

/** Each distinct machine once, in the order of first appearance. */
export function withMachines(known: readonly Machine[], more: readonly Machine[]): Machine[] {
  return [...new Map([...known, ...more].map((one) => [canonicalJson(one), one])).values()];
}
