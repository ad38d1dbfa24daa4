import { join } from 'node:path';
import { z } from 'zod';
import { groupNames } from '../../analysis/measures/declared-measures.js';
import { SUMMARY_FORMAT, type Summary } from '../../analysis/summary/summary.js';
import { isRecord } from '../../core/support/json.js';
import { readStored } from '../../core/support/stored.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';

const object = z.object({});
const each = <T extends z.ZodType>(value: T): z.ZodRecord<z.ZodString, T> =>
  z.record(z.string(), value);

const bound = z.number().nullable();
const figure = z.object({ estimate: bound, lower: bound, upper: bound, n: z.number() });
const judged = {
  measures: each(figure),
  checks: z.array(z.object({ rule: z.string(), held: z.boolean() })),
  hypotheses: each(
    z.object({ verdict: z.enum(['GO', 'KILL', 'AMBIGUOUS', 'INVALID']), claim: z.string(), measures: z.array(z.string()) }),
  ),
};

/**
 * The parts of summary.json that commands read. `verify` compares all other values with a new
 * analysis of the decisions, so they need no schema.
 */
const summarySchema = z.object({
  ...judged,
  id: z.string(),
  title: z.string(),
  amendments: z.array(z.object({ changes: z.array(z.string()) })).optional(),
  status: z.string(),
  lock: z.string(),
  warnings: z.array(z.string()),
  run: z.object({ started_at: z.string(), machines: z.array(object) }),
  history: z.object({ number: z.int(), runs: z.array(object) }).optional(),
  dataset: z.object({ rows: each(z.int()) }),
  questions: each(z.object({ options: z.array(z.string()) })),
  original: z.object(judged).optional(),
  candidates: each(
    z.object({
      kind: z.string(),
      models: z.array(z.string()),
      questions: each(z.object({ accuracy: figure })),
      recalibration: z.object({ questions: each(object) }).optional(),
    }),
  ),
  gate: z.object({ guarantee: object, candidates: each(z.object({ policy: object })) }).optional(),
  point: z.object({ candidates: each(object) }).optional(),
  probes: each(z.object({ results: z.array(z.object({ figures: each(object) })) })).optional(),
}) as z.ZodType as z.ZodType<Summary>;

/** The summary.json of a folder as it was written, or undefined if it has none. */
export function readSummary(folder: string, name: string = RUN_FILES.summary): Promise<Summary | undefined> {
  return readStored(join(folder, name), SUMMARY_FORMAT, summarySchema);
}

/**
 * A summary that shows nothing of the dataset. A group's name is a cell, such as a customer, so it
 * becomes its position among the sorted names, unless the lock shows it anyway. The lists of errors
 * are emptied, since a wrong answer to a yes-or-no question gives away the label.
 *
 * Ledgers hold a hash of the result, so a stored summary must always give the same one.
 */
export function withoutData(
  summary: Summary,
  { lock, dataset }: Pick<RunWithData, 'lock' | 'dataset'>,
): Summary {
  const shown = new Set(stringsIn([lock.resolved, lock.splits.test.ids], false));
  const numbers = new Map(groupNames(dataset.test).map((name, at) => [name, `#${at + 1}`]));
  return JSON.parse(JSON.stringify(summary), (key, value: unknown) => {
    if (key === 'confident_errors' && Array.isArray(value)) return [];
    const isName = key === 'group' && typeof value === 'string' && !shown.has(value);
    return isName ? (numbers.get(value) ?? value) : value;
  }) as Summary;
}

/** Every string in a parsed value, in order. A map's keys count, since they can be options or fields. */
export function* stringsIn(value: unknown, keys = true): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value)) for (const item of value) yield* stringsIn(item, keys);
  else if (isRecord(value)) {
    for (const [key, inner] of Object.entries(value)) {
      if (keys) yield key;
      yield* stringsIn(inner, keys);
    }
  }
}
