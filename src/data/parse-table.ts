import { extname } from 'node:path';
import { InputError } from '../support/errors.js';
import { parseCsv } from './formats/csv.js';
import { parseJson, parseJsonLines, type JsonLayout } from './formats/json.js';
import type { Table } from './table.js';

/** The one reader of tables: datasets and recorded answers both come through here. */
export async function parseTable(
  bytes: Uint8Array,
  file: string,
  layout: JsonLayout = {},
): Promise<Table> {
  const text = decode(bytes, file);
  const extension = extname(file).toLowerCase();
  if (extension === '.csv') return parseCsv(text, file);
  if (extension === '.json') return parseJson(text, file, layout);
  if (extension === '.jsonl' || extension === '.ndjson') return parseJsonLines(text, file);
  throw new InputError({
    file,
    message: 'this kind of file is not supported',
    hint: 'Use .csv, .jsonl or .json.',
  });
}

function decode(bytes: Uint8Array, file: string): string {
  try {
    // Line ends are folded inside cells too, so that a checkout on Windows keeps its lock.
    return new TextDecoder('utf-8', { fatal: true })
      .decode(bytes)
      .replaceAll('\r\n', '\n')
      .normalize('NFC');
  } catch {
    throw new InputError({ file, message: 'this is not UTF-8 text', hint: 'Save it as UTF-8.' });
  }
}
