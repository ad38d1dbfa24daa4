import { Masker, truncate } from '../../../core/masking/masker.js';
import { InputError } from '../../../core/support/errors.js';
import { quoted } from '../../../core/support/format.js';
import type { Json } from '../../../core/support/json.js';
import { MEGABYTE, MOST_ROW_SIZE } from '../../../core/support/limits.js';
import type { Tally } from '../../../core/support/records.js';
import { listSome, suggest } from '../../../core/support/suggest.js';
import { fileBytes, firstBytes, type Bytes } from '../../../data/bytes.js';
import { cellAt as cellAtPath } from '../../../data/cell-path.js';
import { parseTable } from '../../../data/parse-table.js';
import { cellText, type Row, type Table, type Wanted } from '../../../data/table.js';
import {
  boundedLines,
  FAULTS,
  lineBytes,
  parseLine,
} from '../../../data/transcripts/json-lines.js';

const TOO_LONG = `over the limit of ${MOST_ROW_SIZE / MEGABYTE} MB`;

export async function readLogTable(
  file: string,
  wanted: Wanted & { encoding?: string },
  skipped: Tally,
): Promise<Table> {
  const table = await parseTable(await withoutBrokenLines(await fileBytes(file), skipped), file, {
    ...wanted,
    setting: '--encoding',
  });
  if (table.rows.length === 0) throw new InputError({ file, message: 'this file has no rows' });
  return table;
}

/**
 * Leaves out the lines of a JSONL log that are over a limit. A gate's own log also has a broken
 * line wherever its process was killed while writing.
 */
async function withoutBrokenLines(bytes: Bytes, skipped: Tally): Promise<Bytes> {
  const start = (await firstBytes(bytes)).toString('utf8', 0, 64);
  if (!/^\uFEFF?\{ ?"/.test(start)) return bytes;
  const isGateLog = /^\uFEFF?\{"format":\d+,"id":/.test(start);
  const broken = new Set<number>();
  let number = 0;
  for await (const line of boundedLines(bytes)) {
    const isLong = line === undefined || line.length > MOST_ROW_SIZE;
    const fault = isLong ? TOO_LONG : line.trim() && parseLine(line).fault;
    number++;
    // A file whose lines end in CR arrives here as one line, which `parseTable` can read.
    if (!fault || (fault === FAULTS.invalid && (!isGateLog || /\r./.test(line!)))) continue;
    broken.add(number);
    skipped.add(`line: ${fault}`);
  }
  if (broken.size === 0) return bytes;
  return async function* () {
    let at = 0;
    // An empty line stands for each, so that messages give the right line numbers.
    for await (const line of lineBytes(bytes))
      yield Buffer.concat([...(broken.has(++at) ? [] : [line!]), Buffer.from('\n')]);
  };
}

/** Reads a cell by its column name, or by a path such as `request.body`. */
export function cellAt({ cells }: Row, column: string | undefined): Json | undefined {
  return column === undefined ? undefined : cellAtPath(cells, column);
}

export function textAt(row: Row, column: string | undefined): string {
  return cellText(cellAt(row, column)).trim();
}

/** Returns the column that a flag names, which must exist. Without a flag, tries the default names. */
export function findColumn(
  table: Table,
  flag: string,
  named: string | undefined,
  ...defaults: string[]
): string | undefined {
  const exists = (column: string): boolean =>
    table.rows.some((row) => cellAt(row, column) !== undefined);
  if (named === undefined) return defaults.find(exists);
  if (exists(named)) return named;
  throw new InputError({
    file: table.file,
    message: `there is no column "${named}" for --${flag}`,
    hint: suggest(named, table.columns),
  });
}

/** An answer, a tier or a question's name is short. A column of prose only happens to have that name. */
export function holdsProse({ rows }: Table, column: string): boolean {
  return rows.some((row) => /[^]{81}|\n/.test(textAt(row, column).slice(0, 81)));
}

/** The starts of a few cells, for a message. */
export function excerpts(cells: readonly string[]): string {
  const masker = new Masker();
  const starts = cells.map((cell, at) => (at < 4 ? masker.text(cell) : ''));
  return listSome(
    starts.map((cell) => quoted(cell.length > 24 ? `${truncate(cell, 24)}…` : cell)),
    4,
  );
}

export function requireColumn(table: Table, flag: string, named: string): string {
  return findColumn(table, flag, named)!;
}
