import { InputError, messageOf } from '../../support/errors.js';
import { isRecord, type Json, type JsonObject } from '../../support/json.js';
import type { Row, Table } from '../table.js';

/** Where a JSON document keeps its rows. */
export interface JsonLayout {
  lists?: string[];
  columns?: string[];
}

export function parseJsonLines(text: string, file: string): Table {
  const rows: Row[] = [];
  text.split('\n').forEach((content, index) => {
    if (content.trim() === '') return;
    const line = index + 1;
    rows.push({
      line,
      number: rows.length + 1,
      cells: asRow(parse(content, file, line), file, line),
    });
  });
  return tableOf(rows, file);
}

/** A list of rows. Their place in the list stands in for a line. */
export function parseJson(text: string, file: string, { lists, columns }: JsonLayout): Table {
  const document = parse(text, file);
  const list = lists && isRecord(document) ? lists.flatMap((key) => document[key] ?? []) : document;
  if (!Array.isArray(list)) {
    throw new InputError({
      file,
      message: 'this JSON is not a list of rows',
      hint: 'Write [{ "column": … }, …].',
    });
  }
  const rows = list.map((entry, index) => {
    const named =
      columns && Array.isArray(entry)
        ? Object.fromEntries(columns.map((name, at) => [name, entry[at] ?? null]))
        : entry;
    return { line: index + 1, number: index + 1, cells: asRow(named, file, index + 1) };
  });
  return tableOf(rows, file);
}

function parse(text: string, file: string, line?: number): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new InputError({ file, line, message: `not valid JSON: ${messageOf(error)}` });
  }
}

function asRow(value: Json, file: string, line: number): JsonObject {
  if (isRecord(value)) return value;
  throw new InputError({
    file,
    line,
    message: 'this row is not a JSON object',
    hint: 'Write { "column": … }.',
  });
}

function tableOf(rows: Row[], file: string): Table {
  const columns = new Set<string>();
  for (const row of rows) for (const column of Object.keys(row.cells)) columns.add(column);
  return { file, columns: [...columns], rows };
}
