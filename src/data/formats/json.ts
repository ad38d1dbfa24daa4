import { InputError } from '../../core/support/errors.js';
import { isRecord, type Json, type JsonObject } from '../../core/support/json.js';
import { MEGABYTE } from '../../core/support/limits.js';
import { listSome } from '../../core/support/suggest.js';
import { cellAt, pathSteps } from '../cell-path.js';
import { checkDepth, checkRowSize } from '../check-limits.js';
import { countLines, type Text } from '../decode-text.js';
import type { TableBuilder } from '../table-builder.js';
import { parseExactly, stringEnd } from './exact-json.js';

const MOST_DOCUMENT_SIZE = 256 * MEGABYTE;

/** Where a JSON document keeps its rows. */
export interface JsonLayout {
  lists?: string[];
  columns?: string[];
}

/**
 * A list of rows, one row on each line, or an object of `lists`. `start` is the first piece of
 * `text`.
 */
export async function readJson(
  text: Text,
  start: string,
  table: TableBuilder,
  { lists, columns }: JsonLayout,
): Promise<void> {
  const { file } = table;
  const add = (row: Json, line: number): void => {
    if (isRecord(row)) return table.addObject(row, line);
    if (columns && Array.isArray(row)) {
      table.setHeader(columns, line);
      return table.add(row, line);
    }
    const message = 'this row is not a JSON object';
    throw new InputError({ file, line, message, hint: 'Write { "column": … }.' });
  };
  const parse = (entry: string, line: number): void => {
    checkRowSize(entry.length, { file, line });
    add(parseExactly(entry, { file, line }), line);
  };

  if (/^\s*\[/.test(start)) {
    let count = 0;
    // If the whole list is on one line, messages give the row's index as its line number.
    return splitJsonList(text, file, (entry, line) => parse(entry, line === 1 ? ++count : line));
  }
  const addLists = (document: string, paths: readonly string[]): void =>
    rowsAt(document, paths, file).forEach((row, at) => add(row, at + 1));
  if (lists) return addLists(await wholeText(text, file), lists);
  if (/^\s*\{ *\n/.test(start)) {
    const whole = await wholeText(text, file);
    const document = parseExactly(whole, { file }, 0);
    const path = findRows(document, table);
    if (path === undefined) throw notRows(document, table);
    return addLists(whole, [path]);
  }

  // A file with one line can be a single row, or a whole document that holds the rows.
  let first: [string, number] | undefined;
  let lines = 0;
  await splitLines(text, file, (content, line) => {
    if (++lines === 1) return void (first = [content, line]);
    if (lines === 2) parse(...first!);
    parse(content, line);
  });
  if (first === undefined || lines > 1) return;
  checkRowSize(first[0].length, { file, line: first[1] });
  const only = parseExactly(first[0], { file, line: first[1] });
  const path = isRecord(only) && !hasNeeded([only], table) ? findRows(only, table) : undefined;
  return path === undefined ? add(only, first[1]) : addLists(first[0], [path]);
}

/** Only \n ends a line: U+2028, U+2029 and U+0085 may stand in a JSON string. */
async function splitLines(
  text: Text,
  file: string,
  take: (content: string, line: number) => void,
): Promise<void> {
  let [rest, line] = ['', 1];
  const end = (): void => {
    if (rest.trim() !== '') take(rest.trim(), line);
    [rest, line] = ['', line + 1];
  };
  for await (const piece of text) {
    piece.split('\n').forEach((part, at) => {
      if (at > 0) end();
      rest += part;
    });
    checkRowSize(rest.length, { file, line });
  }
  end();
}

async function wholeText(text: Text, file: string): Promise<string> {
  let whole = '';
  for await (const piece of text) {
    if ((whole += piece).length <= MOST_DOCUMENT_SIZE) continue;
    const message = `this JSON object is over the limit of ${MOST_DOCUMENT_SIZE / MEGABYTE} MB`;
    throw new InputError({ file, message, hint: 'Save its rows as JSONL.' });
  }
  return whole;
}

/** How many rows of a list are searched for the spec's columns. */
const SAMPLE_ROWS = 20;

/** Returns the rows that one JSON object holds under the given keys or paths. */
function rowsAt(text: string, paths: readonly string[], file: string): Json[] {
  const document = parseExactly(text, { file }, pathSteps(paths[0] ?? '').length + 2);
  return paths.flatMap((path) => {
    const list = isRecord(document) ? cellAt(document, path) : undefined;
    if (Array.isArray(list)) return list;
    const hint = listsHint(listsIn(document));
    throw new InputError({ file, message: `this JSON has no list "${path}"`, hint });
  });
}

/** Returns the path of the list of rows in a JSON object, if exactly one list has the needed columns. */
function findRows(document: Json, table: TableBuilder): string | undefined {
  const fitting = listsIn(document).filter(([, rows]) => hasNeeded(rows, table));
  if (fitting.length < 2) return fitting[0]?.[0];
  const message = 'several lists in this JSON could be the rows';
  throw new InputError({ file: table.file, message, hint: listsHint(fitting) });
}

function notRows(document: Json, { file, names }: TableBuilder): InputError {
  const lists = listsIn(document);
  return new InputError({
    file,
    message: `this JSON is not a list of rows${lists.length > 0 ? `, and no list in it has the columns ${listSome(names.needed)}` : ''}`,
    hint: listsHint(lists),
  });
}

export function hasNeeded(rows: readonly JsonObject[], { names }: TableBuilder): boolean {
  const missing = names.missingFrom(rows.flatMap((row) => Object.keys(row)));
  // A dataset that is not labelled yet has no label column, so one column may be missing.
  const absent = missing.filter((path) => rows.every((row) => cellAt(row, path) === undefined));
  return absent.length <= (names.needed.length > 1 ? 1 : 0);
}

type List = [path: string, sample: JsonObject[]];

function listsIn(value: Json, prefix = ''): List[] {
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]): List[] => {
    if (!Array.isArray(inner)) return listsIn(inner, `${prefix}${key}.`);
    const sample = inner.slice(0, SAMPLE_ROWS);
    return sample.length > 0 && sample.every(isRecord)
      ? [[prefix + key, sample as JsonObject[]]]
      : [];
  });
}

function listsHint(lists: readonly List[]): string {
  if (lists.length === 0) return 'Write [{ "column": … }, …], or one whole row on each line.';
  return `Name the list with \`rows:\`. The file has ${listSome(lists.map(([path]) => path))}.`;
}

/**
 * Calls `take` with the text of each entry of one JSON list, which may be too long for one string.
 */
async function splitJsonList(
  pieces: Text,
  file: string,
  take: (entry: string, line: number) => void,
): Promise<void> {
  let text = '';
  let [at, depth, line, entries] = [0, 0, 1, 0];
  let closed = false;
  const entryLine = (entry: string): number => line + countLines(/^\s*/.exec(entry)![0]);

  for await (const piece of pieces) {
    text += piece;
    let start = 0;
    for (; at < text.length && !closed; at++) {
      const char = text[at];
      if (char === '"') {
        const end = stringEnd(text, at);
        if (end < 0) break;
        at = end;
      } else if (depth === 1 && (char === ',' || char === ']')) {
        const entry = text.slice(start, at);
        closed = char === ']';
        if (!closed || entries > 0 || entry.trim() !== '') take(entry, entryLine(entry));
        entries++;
        line += countLines(entry);
        start = at + 1;
      } else if (char === '[' || char === '{') {
        checkDepth(depth++, { file, line });
        if (depth > 1) continue;
        line += countLines(text.slice(start, at));
        start = at + 1;
      } else if (char === ']' || char === '}') depth--;
    }
    text = text.slice(start);
    at -= start;
    const place = { file, line: entryLine(text) };
    if (closed && text.trim() !== '') {
      const hint = 'Write one list of rows, or one { "column": … } on each line.';
      throw new InputError({ ...place, message: 'not valid JSON: text follows the list', hint });
    }
    checkRowSize(text.length, place);
  }
  if (closed) return;
  const message = 'not valid JSON: the list is never closed';
  throw new InputError({ file, line: entryLine(text), message, hint: 'Is the file cut short?' });
}
