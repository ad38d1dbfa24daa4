import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { codeOf, InputError, IntegrityError } from '../../core/support/errors.js';
import { writeAtomically } from '../../core/support/files.js';
import { hashJson } from '../../core/support/hash.js';
import { isRecord } from '../../core/support/json.js';

export const LEDGER_FORMAT = 3;
export const LEDGER_SUFFIX = '.ledger.jsonl';

const bound = z.number().nullable();
const headlineSchema = z.object({
  estimate: bound,
  lower: bound,
  upper: bound,
  n: z.number(),
  unit: z.string(),
});

export type Headline = z.infer<typeof headlineSchema>;

/** One line of spec.ledger.jsonl. A run that has a start and no finish was abandoned, or is under way. */
export const entrySchema = z.looseObject({
  format: z.literal([1, 2, LEDGER_FORMAT]),
  event: z
    .enum(['start', 'finish', 'changed'])
    .describe('changed: an input differed after the calls.'),
  at: z.string().describe("By the writer's own clock."),
  run: z.string().describe('The id in run.json.'),
  lock: z.string(),
  status: z.enum(['confirmatory', 'exploratory']),
  shard: z.string().optional(),
  inputs: z
    .string()
    .optional()
    .describe("A hash of the rows and the candidates' files, as then found."),
  explored: z
    .object({ on: z.enum(['dev', 'test']), rows: z.int(), sha256: z.string() })
    .optional()
    .describe(
      'For the start of an exploration: the rows that it scores, and a hash of row_hashes.',
    ),
  row_hashes: z
    .array(z.string())
    .optional()
    .describe(
      'Of the explored rows that no earlier entry lists. A published ledger withholds them.',
    ),
  code: z
    .record(z.string(), z.string())
    .optional()
    .describe('For start: a hash of the files of each candidate that is under test.'),
  decisions: z.string().optional().describe('For finish: the SHA-256 of decisions.jsonl.'),
  record: z.string().optional().describe('For finish: a hash of run.json, without its two paths.'),
  summary: z
    .object({ whole: z.string(), without_data: z.string() })
    .optional()
    .describe(
      'For finish: hashes of summary.json without its history, as written and as published without data.',
    ),
  verdicts: z.record(z.string(), z.string()).optional().describe('For finish.'),
  measures: z
    .record(z.string(), headlineSchema)
    .optional()
    .describe('For finish: the measures that the hypotheses use.'),
  accuracy: z
    .record(z.string(), z.record(z.string(), headlineSchema))
    .optional()
    .describe('For finish: by candidate, then by question.'),
  models: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe('For finish: the models that answered, by candidate.'),
  stopped: z.boolean().optional(),
  folder: z
    .string()
    .optional()
    .describe('Relative to the spec. No hash covers it, so it can be withheld.'),
  previous: z.string().nullable().describe('The hash of the entry before.'),
  joins: z
    .array(z.string())
    .optional()
    .describe('After a merge: the hashes of the last entries of the other branches.'),
  hash: z.string().describe('The SHA-256 of the other keys, as JSON with sorted keys.'),
});

export type Entry = z.infer<z.ZodObject<typeof entrySchema.shape>>;
export type Event = Omit<Entry, 'format' | 'at' | 'previous' | 'joins' | 'hash'>;

const hashOf = (entry: Omit<Entry, 'hash'>): string =>
  hashJson({ ...entry, folder: undefined, row_hashes: undefined, hash: undefined });

const parentsOf = ({ previous, joins = [] }: Entry): string[] =>
  previous === null ? joins : [previous, ...joins];

/** The next entry of a ledger. It links to the end of every branch, so that none can be dropped. */
export function chained(ledger: readonly Entry[], event: Event): Entry {
  const previous = ledger.at(-1)?.hash ?? null;
  const linked = new Set([previous, ...ledger.flatMap(parentsOf)]);
  const joins = ledger.map(({ hash }) => hash).filter((hash) => !linked.has(hash));
  const entry = {
    format: LEDGER_FORMAT,
    at: new Date().toISOString(),
    ...event,
    previous,
    ...(joins.length > 0 && { joins }),
  } as const;
  return { ...entry, hash: hashOf(entry) };
}

/** Every entry of the ledgers, once. Each entry still comes after the entries that it links to. */
export function joinLedgers(...ledgers: (readonly Entry[])[]): Entry[] {
  const joined = new Map<string, Entry>();
  for (const entry of ledgers.flat()) if (!joined.has(entry.hash)) joined.set(entry.hash, entry);
  return [...joined.values()];
}

export function isBranched(ledger: readonly Entry[]): boolean {
  return ledger.some(({ previous }, at) => previous !== (ledger[at - 1]?.hash ?? null));
}

/** The entry that closed a run, if it has finished. */
export function finishOf(ledger: readonly Entry[], id: string): Entry | undefined {
  return ledger.findLast(({ event, run }) => event === 'finish' && run === id);
}

const GIT_CONFLICT_MARKER = /^(?:<{7}|\|{7}|={7}|>{7})/;

/**
 * The entries of a ledger, or none if there is no file. Entries link to their parents by hash, as
 * git commits do, so the lines of two branches form a valid ledger when they are simply put
 * together. An edited entry or a missing parent is an IntegrityError.
 */
export async function readLedger(file: string): Promise<Entry[]> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  });
  const entries = new Map<string, Entry>();
  for (const [at, written] of text
    .replace(/^\uFEFF/, '')
    .split('\n')
    .entries()) {
    if (written.trim() === '' || GIT_CONFLICT_MARKER.test(written)) continue;
    const place = { file, line: at + 1 };
    const refuse = (message: string): never => {
      const hint = 'Restore the ledger from version control.';
      throw new IntegrityError({ ...place, message, hint });
    };
    const value = parsed(written);
    if (isRecord(value) && typeof value.format === 'number' && value.format > LEDGER_FORMAT)
      throw new InputError({
        ...place,
        message: `this entry has format ${value.format}`,
        hint: 'Upgrade prereg-eval.',
      });
    const [issue] = entrySchema.safeParse(value).error?.issues ?? [];
    if (issue)
      refuse(`this line is not a ledger entry: ${[...issue.path, issue.message].join(': ')}`);
    const entry = value as Entry;
    const hasOwnRows = !entry.row_hashes || hashJson(entry.row_hashes) === entry.explored?.sha256;
    if (entry.hash !== hashOf(entry) || !hasOwnRows) refuse('this ledger entry was edited');
    if (!parentsOf(entry).every((parent) => entries.has(parent)))
      refuse('a ledger entry before this one was removed or moved');
    if (!entries.has(entry.hash)) entries.set(entry.hash, entry);
  }
  return [...entries.values()];
}

export function writeLedger(file: string, entries: readonly Entry[]): Promise<void> {
  return writeAtomically(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
