import { collecting, InputError, type Problem } from '../core/support/errors.js';
import { allBytes, firstBytes, gunzipped, heldBytes, type Bytes } from './bytes.js';
import { ColumnNames } from './column-names.js';
import { decodeText, type Decoding, type Text } from './decode-text.js';
import { readJson, type JsonLayout } from './formats/json.js';
import { TableBuilder } from './table-builder.js';
import type { Table, Wanted } from './table.js';

const GZIP = '\x1f\x8b';
const EXPORT_IT = 'Use CSV, TSV, JSON, JSONL, Parquet or xlsx.';

/** Unsupported file types by their magic bytes, each with a description and a hint. */
const OTHER_FILES: [start: string, what: string, hint: string][] = [
  ['\xd0\xcf\x11\xe0', 'an old .xls workbook, or an encrypted one', 'Save it as .xlsx or CSV.'],
  [GZIP, 'compressed twice', 'Unpack it once.'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd', 'Unpack it, or use gzip.'],
  ['\xfd7zXZ', 'compressed with xz', 'Unpack it, or use gzip.'],
  ['%PDF-', 'a PDF, not a table', EXPORT_IT],
  ['version https://git-lfs', 'a Git LFS pointer, not the data', 'Run `git lfs pull`.'],
];
const MARKUP = /^\s*<(?:!doctype|!--|\?xml|html|head|body|meta|table)/i;
const PREAMBLE = /^\s*(?:```|(?:#|\/\/).*\n\s*(?:\[\s*)?\{\s*")/;
const YAML = /^(?:(?:---|#.*)?\n)*(?:(?:- )?[\w-]+:(?: .*)?\n+ *(?:- |[\w-]+:)|- \S.*\n+ *- )/;
const JSON_START = /^\s*(?:\{\s*["'}\n]|\[\s*[[{\]])/;

/**
 * The one reader of tables: datasets, recorded answers and logs all come through here. A file's
 * content decides its format, and its name serves only messages.
 */
export async function parseTable(
  content: Uint8Array | Bytes,
  file: string,
  { needed, optional, ids, encoding, setting, ...layout }: JsonLayout & Wanted & Decoding = {},
): Promise<Table> {
  let bytes = typeof content === 'function' ? content : heldBytes(content);
  let start = await startOf(bytes);
  if (start.startsWith(GZIP)) start = await startOf((bytes = await gunzipped(bytes, file)));
  const other = OTHER_FILES.find(([magic]) => start.startsWith(magic));
  if (other) throw new InputError({ file, message: `this file is ${other[1]}`, hint: other[2] });

  const names = new ColumnNames(needed, optional);
  const readBinary = await binaryReader(start);
  const table = new TableBuilder(file, names, ids);
  if (readBinary === undefined)
    return fromText(decodeText(bytes, file, { encoding, setting }), table, layout);
  await readBinary(await allBytes(bytes), table);
  return table.table();
}

async function startOf(bytes: Bytes): Promise<string> {
  return (await firstBytes(bytes)).toString('latin1', 0, 32);
}

async function binaryReader(
  start: string,
): Promise<((bytes: Buffer, table: TableBuilder) => Promise<void>) | undefined> {
  // The fifth byte opens a page or the footer, where a column named PAR1 would have text.
  if (start.startsWith('PAR1\x15')) return (await import('./formats/parquet.js')).readParquet;
  if (start.startsWith('PK\x03\x04')) return (await import('./formats/xlsx.js')).readXlsx;
  return undefined;
}

async function fromText(text: Text, table: TableBuilder, layout: JsonLayout): Promise<Table> {
  const { file } = table;
  const pieces = text[Symbol.asyncIterator]();
  try {
    const start = await topOf(pieces);
    async function* whole(): AsyncGenerator<string> {
      yield start;
      yield* { [Symbol.asyncIterator]: () => pieces };
    }
    if (MARKUP.test(start)) {
      const hint = 'If it is a download, fetch the raw file and not its page.';
      throw new InputError({ file, message: 'this file is HTML or XML, not a table', hint });
    }
    if (PREAMBLE.test(start)) {
      const message = 'a code fence or comment stands before the rows';
      throw new InputError({ file, line: 1, message, hint: 'Remove it.' });
    }
    if (JSON_START.test(start)) await readJson(whole(), start, table, layout);
    else await readCsvOrRejectYaml(whole(), start, table);
  } finally {
    await pieces.return?.();
  }
  const read = table.table();
  if (read.columns.length === 0) throw new InputError({ file, message: 'this file has no rows' });
  return read;
}

/** A title row can look like YAML, so a file is called YAML only if it fails as a table. */
async function readCsvOrRejectYaml(text: Text, start: string, table: TableBuilder): Promise<void> {
  const { readCsv } = await import('./formats/csv.js');
  if (!YAML.test(start)) return readCsv(text, start, table);
  const problems: Problem[] = [];
  await collecting(problems, () => readCsv(text, start, table));
  const { needed } = table.names;
  const found = table.names.countIn(table.table().columns) > 0 || needed.length === 0;
  if (found && problems.length === 0) return;
  const message = 'this file is YAML, which is not a supported format for rows';
  throw new InputError(found ? problems : { file: table.file, message, hint: EXPORT_IT });
}

/** Reads enough text to detect the format and find the header. */
async function topOf(pieces: AsyncIterator<string>): Promise<string> {
  let top = '';
  while (top.length < 250_000) {
    const piece = await pieces.next();
    if (piece.done) break;
    top += piece.value;
  }
  return top;
}
