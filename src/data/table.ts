import type { Json, JsonObject } from '../support/json.js';

export interface Row {
  /** Where the row starts in its file, for messages. */
  line: number;
  /** Its place among the file's rows, from 1. A filter does not change it. */
  number: number;
  cells: JsonObject;
}

export interface Table {
  /** The file's name, for messages. */
  file: string;
  columns: string[];
  rows: Row[];
}

/** Where a fault lies. */
export interface Place {
  file: string;
  line?: number;
}

/** The columns that a caller reads. They find the header, delimiter and sheet, and fix the names. */
export interface Wanted {
  needed?: readonly string[];
  optional?: readonly string[];
  /** Those among them that join one file to another. */
  ids?: readonly string[];
}

/** Keeps the rows whose cell equals the value, or one of the values; `not` keeps the others. */
export type Where = Record<string, string | string[] | { not: string | string[] }>;

/** A cell as text, so that 7 in one file and "7" in another are the same. */
export function cellText(cell: Json | undefined): string {
  if (cell === undefined || cell === null) return '';
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

export function matches(cells: JsonObject, where: Where): boolean {
  return Object.entries(where).every(([column, wanted]) => {
    const text = cellText(cells[column]);
    if (typeof wanted === 'string' || Array.isArray(wanted)) return [wanted].flat().includes(text);
    return ![wanted.not].flat().includes(text);
  });
}
