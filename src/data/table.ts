import { InputError, type Problem } from '../core/support/errors.js';
import type { Json, JsonObject } from '../core/support/json.js';
import { suggest } from '../core/support/suggest.js';
import { cellAt, isPath, pathsIn } from './cell-path.js';
import type { LoggedRow } from './label-log.js';

export interface Row {
  /** Where the row starts in its file, for messages. */
  line: number;
  /** Its place among the file's rows, from 1. A filter does not change it. */
  number: number;
  cells: JsonObject;
  /** Set if `prereg label` picked the row. It lists only the labels that filled an empty cell. */
  logged?: LoggedRow;
}

export interface Table {
  /** The file's name, for messages. */
  file: string;
  columns: string[];
  rows: Row[];
  /** The names of each Hugging Face `ClassLabel` column, in the order of their indexes. */
  classes?: ReadonlyMap<string, string[]>;
  /** How many rows a filter dropped. */
  filtered?: number;
}

/** The location of an error. */
export interface Place {
  file: string;
  line?: number;
}

/**
 * The columns that a caller reads. They find the header, delimiter and sheet, and fix the names.
 */
export interface Wanted {
  needed?: readonly string[];
  optional?: readonly string[];
  /** The id columns, which join one file to another. */
  ids?: readonly string[];
}

/** Keeps the rows whose cell equals the value, or one of the values; `not` keeps the others. */
export type Where = Record<
  string,
  string | string[] | { is?: string | string[]; not: string | string[] }
>;

/** A cell as text, so that 7 in one file and "7" in another are the same. */
export function cellText(cell: Json | undefined): string {
  if (cell === undefined || cell === null) return '';
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

/**
 * pandas writes a whole column of integers as 7.0 once it has had a gap. Other text gives
 * undefined.
 */
export function floatedInteger(text: string): string | undefined {
  return /^-?\d+(?=\.0$)/.exec(text)?.[0];
}

/** Normalises values that tools write differently: True and TRUE become true, and 7.0 becomes 7. */
export function plainValue(text: string): string {
  return /^(?:true|false)$/i.test(text) ? text.toLowerCase() : (floatedInteger(text) ?? text);
}

/** The values that a filter names for one column, whether to keep or to drop them. */
export function namedValues(wanted: Where[string]): string[] {
  return (
    typeof wanted === 'object' && 'not' in wanted ? [wanted.is ?? [], wanted.not] : [wanted]
  ).flat();
}

export function matches(cells: JsonObject, where: Where): boolean {
  return Object.entries(where).every(([column, wanted]) => {
    const value = plainValue(cellText(cellAt(cells, column)));
    const isAmong = (values: string | string[]): boolean =>
      [values].flat().some((one) => plainValue(one) === value);
    if (typeof wanted !== 'object' || !('not' in wanted)) return isAmong(wanted);
    return !isAmong(wanted.not) && (wanted.is === undefined || isAmong(wanted.is));
  });
}

const MOST_SHOWN = 10;

/** A column that a spec names, and the key that names it. */
export interface WantedColumn {
  column: string;
  path: (string | number)[];
}

export function missingColumns(table: Table, wanted: readonly WantedColumn[]): Problem[] {
  if (table.rows.length === 0) return [{ file: table.file, message: 'this file has no rows' }];
  return wanted
    .filter(({ column }) => !table.columns.includes(column))
    .map(({ column, path }) => ({
      path,
      message: `${table.file} has no column "${column}"`,
      hint: suggest(column, isPath(column) ? pathsIn(table.rows[0]!.cells) : table.columns),
    }));
}

/** Collects errors in rows. One mistake can affect every row, so only the first few are listed. */
export class RowProblems {
  private readonly shown: Problem[] = [];
  count = 0;

  add(table: Table, row: Row, message: string, hint?: () => string): void {
    if (++this.count > MOST_SHOWN) return;
    this.shown.push({ file: table.file, line: row.line, message, hint: hint?.() });
  }

  /** Adds an error that does not belong to one row. */
  note(message: string): void {
    this.count++;
    this.shown.push({ message });
  }

  throwIfAny(): void {
    const rest = this.count - this.shown.length;
    const more =
      rest > 0
        ? [
            {
              file: this.shown.findLast((problem) => problem.file)?.file,
              message: `and ${rest} more`,
            },
          ]
        : [];
    if (this.count > 0) throw new InputError([...this.shown, ...more]);
  }
}
