import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { InputError } from '../../../core/support/errors.js';
import type { Json } from '../../../core/support/json.js';
import type { Tally } from '../../../core/support/records.js';
import { suggest } from '../../../core/support/suggest.js';
import { fileBytes, firstBytes, heldBytes, type Bytes } from '../../../data/bytes.js';
import { cellAt as cellAtPath } from '../../../data/cell-path.js';
import { parseTable } from '../../../data/parse-table.js';
import { cellText, type Row, type Table, type Wanted } from '../../../data/table.js';
import { parseRecord } from '../../../data/transcripts/json-lines.js';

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

/** A gate's own log has a broken line wherever its process was killed while writing. */
async function withoutBrokenLines(bytes: Bytes, skipped: Tally): Promise<Bytes> {
  if (!/^\{"format":\d+,"id":/.test((await firstBytes(bytes)).toString('utf8', 0, 32)))
    return bytes;
  const kept: Buffer[] = [];
  // Latin-1 keeps each byte as it is, for `parseTable` to decode.
  const input = Readable.from(bytes(), { objectMode: false }).setEncoding('latin1');
  for await (const line of createInterface({ input, crlfDelay: Infinity })) {
    const isWhole = line.trim() === '' || parseRecord(line) !== undefined;
    if (!isWhole) skipped.add('line: not valid JSON');
    kept.push(Buffer.from(isWhole ? `${line}\n` : '\n', 'latin1'));
  }
  return heldBytes(Buffer.concat(kept));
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

export function requireColumn(table: Table, flag: string, named: string): string {
  return findColumn(table, flag, named)!;
}
