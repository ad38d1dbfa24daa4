import { existsSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { SPLITS, type Split } from '../../core/item.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { withFolderLock } from '../../core/support/folder-lock.js';
import { counted } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { besideSpec, LOCK_SUFFIX } from '../../run/lock/lock-file.js';
import { readSpec } from '../../spec/read-spec.js';
import { openPool, statusOf, type Pool, type RowStatus } from './open-pool.js';
import { pickRows, type Picking } from './pick-rows.js';

export interface LabelOptions extends Picking {
  /** Writes the rows to this new CSV file. */
  sheet?: string;
  /** Reads the labels from a filled sheet. */
  import?: string;
  /** Of the imported sheet, if it is not UTF-8 and has no byte-order mark. */
  encoding?: string;
  /** The model that filled the imported sheet, if a person did not. */
  fromModel?: string;
  /** The candidate that labels the remaining training rows. */
  by?: string;
  maxCost?: number;
  keepGoing?: boolean;
  /** If false, `by` does not use the cache of remote replies. */
  cache?: boolean;
  /** Asks a person for the labels of these rows. Without it or `sheet`, no row is picked. */
  ask?: (pool: Pool, rows: PlacedRow[]) => Promise<void>;
  progress?: Progress;
  notify?: (sentence: string) => void;
  signal?: AbortSignal;
}

export interface LabelResult {
  /** The path of the label log. */
  log: string;
  /** `options` and `instructions` are by label column. */
  sheet?: {
    path: string;
    rows: number;
    options: Record<string, readonly string[]>;
    instructions: Record<string, string>;
  };
  /** How many rows got a new or changed label. */
  added: number;
  splits: Partial<Record<Split, Record<RowStatus, number>>>;
  /** The spec has a lock, which new labels do not enter until it is amended. */
  locked: boolean;
  warnings: Problem[];
}

/** Collects labels for a spec's unlabelled rows in a log beside it. The dataset's files are only read. */
export async function labelSpec(
  specPath: string,
  options: LabelOptions = {},
): Promise<LabelResult> {
  if (options.sheet !== undefined && existsSync(options.sheet)) {
    throw new InputError({
      message: `${options.sheet} already exists, and may hold labels`,
      hint: `Read it with --import ${options.sheet}, or choose another name.`,
    });
  }
  // A missing spec is reported before the lock file would create its folder.
  await readSpec(specPath);
  return withFolderLock(
    { folder: dirname(specPath), subject: `label-${basename(specPath)}` },
    async () => {
      const pool = await openPool(specPath, options.progress ?? (() => {}));
      const done = await collect(pool, options);
      return {
        log: relative('.', pool.logPath),
        ...done,
        splits: tally(pool),
        locked: existsSync(besideSpec(specPath, LOCK_SUFFIX)),
        warnings: pool.warnings,
      };
    },
  );
}

async function collect(
  pool: Pool,
  options: LabelOptions,
): Promise<Pick<LabelResult, 'added' | 'sheet'>> {
  const {
    by,
    sheet,
    ask,
    maxCost,
    cache,
    keepGoing,
    notify,
    signal = new AbortController().signal,
  } = options;
  if (by !== undefined) {
    const { labelBy } = await import('./label-by.js');
    return { added: await labelBy(pool, by, { maxCost, keepGoing, cache, notify, signal }) };
  }
  if (options.import !== undefined) {
    const { importSheet } = await import('./sheet.js');
    return { added: await importSheet(pool, options.import, options) };
  }
  if (sheet === undefined && ask === undefined) return { added: 0 };
  const rows = await pickRows(pool, options);
  pool.warnings.push(...fewGroupsWarnings(pool, rows));
  if (sheet === undefined) {
    if (rows.length > 0) await ask!(pool, rows);
    return { added: rows.filter((row) => statusOf(pool, row).endsWith('labelled')).length };
  }
  if (rows.length === 0) {
    const hint =
      options.take === undefined
        ? 'Pick some with --take N.'
        : 'To see skipped rows again, add --skipped.';
    throw new InputError({ message: 'no rows are waiting for a label', hint });
  }
  await (await import('./sheet.js')).exportSheet(pool, rows, sheet);
  const allowed = Object.fromEntries(pool.questions.map(({ label, options }) => [label, options]));
  const instructions = Object.fromEntries(pool.questions.map((it) => [it.label, it.instructions]));
  return { added: 0, sheet: { path: sheet, rows: rows.length, options: allowed, instructions } };
}

function tally(pool: Pool): LabelResult['splits'] {
  const splits: LabelResult['splits'] = {};
  for (const split of SPLITS) {
    for (const row of pool.rows.values()) {
      if (row.split !== split) continue;
      splits[split] ??= { labelled: 0, model_labelled: 0, pending: 0, skipped: 0, unlabelled: 0 };
      splits[split][statusOf(pool, row)]++;
    }
  }
  return splits;
}

const FEWEST_GROUPS = 10;

/** Warns of each scored split in `drawn` whose labelled and waiting rows come from few groups. */
function fewGroupsWarnings(pool: Pool, drawn: readonly PlacedRow[]): Problem[] {
  if (pool.spec.dataset.group === undefined) return [];
  return (['calibration', 'test'] as const).flatMap((split) => {
    if (!drawn.some((row) => row.split === split)) return [];
    const all = [...pool.rows.values()].filter((row) => row.split === split);
    const picked = all.filter((row) => statusOf(pool, row) !== 'unlabelled');
    const groups = groupCount(picked);
    if (groups >= FEWEST_GROUPS) return [];
    return {
      message: `the ${split} split has ${counted(picked.length, 'row')} so far, from only ${counted(groups, 'group')}, so the intervals will be very wide`,
      hint:
        groupCount(all) >= FEWEST_GROUPS
          ? `Whole groups are drawn. Take more rows with --split ${split} --take N, until there are at least ${FEWEST_GROUPS} groups.`
          : `The whole split has only ${counted(groupCount(all), 'group')}. Add rows from more groups, or give the split a larger share.`,
      warning: true,
    };
  });
}

function groupCount(rows: readonly PlacedRow[]): number {
  return new Set(rows.map(({ item }) => item.group ?? item)).size;
}
