import readWorkbook from 'read-excel-file/node';
import { InputError } from '../../core/support/errors.js';
import type { Json } from '../../core/support/json.js';
import { MOST_TITLE_ROWS } from '../../core/support/limits.js';
import { listSome } from '../../core/support/suggest.js';
import { damaged } from '../bytes.js';
import { checkColumns, checkRowSize, checkUnpacked } from '../check-limits.js';
import { checkTitles, findHeader, type Header, type TextRow } from '../find-header.js';
import { isBlank, type TableBuilder } from '../table-builder.js';
import { cellText } from '../table.js';
import { dateText, integerCell } from './typed-cells.js';
import AdmZip from 'adm-zip';

interface Sheet {
  name: string;
  rows: Json[][];
  header: Header;
}

export async function readXlsx(bytes: Buffer, table: TableBuilder): Promise<void> {
  const { file } = table;
  const sheets = await sheetsOf(bytes, table).catch((error: unknown) => {
    throw damaged(file, 'xlsx', error);
  });
  if (sheets.length === 0) return;
  const { rows, header } = chooseSheet(sheets, table);
  checkTitles(header, file);
  // A table can start in any column.
  const used = header.cells.map((_, at) =>
    rows.some((row, index) => index >= header.line - 1 && !isBlank(row[at])),
  );
  const names = header.cells.filter((_, at) => used[at]);
  table.setHeader(names, header.line);

  let unpacked = 0;
  for (let line = header.line + 1; line <= rows.length; line++) {
    const cells = rows[line - 1]!.filter((_, at) => used[at]);
    if (cells.includes(NO_VALUE)) {
      const message = `the formula in column "${names[cells.indexOf(NO_VALUE)]}" has no value`;
      throw new InputError({ file, line, message, hint: 'Open the workbook, and save it again.' });
    }
    const size = cells.reduce((sum: number, cell) => sum + cellText(cell).length, 0);
    checkRowSize(size, { file, line });
    // Count the expanded size, because many cells can refer to one shared string.
    checkUnpacked((unpacked += size), bytes.length, file);
    table.add(cells, line);
  }
}

async function sheetsOf(bytes: Buffer, { file, names }: TableBuilder): Promise<Sheet[]> {
  const parseNumber = (text: string): number | string =>
    /^-?\d+$/.test(text) ? integerCell(BigInt(text)) : Number(text);
  const sheets = await readWorkbook(checkedWorkbook(bytes, file), {
    trim: false,
    parseNumber,
  });
  return sheets.flatMap(({ sheet, data }) => {
    const rows = data.map((row) => row.map(cellOf));
    const top: TextRow[] = [];
    for (let at = 0; at < rows.length && top.length <= MOST_TITLE_ROWS; at++)
      if (!rows[at]!.every(isBlank)) top.push({ line: at + 1, cells: rows[at]!.map(cellText) });
    const header = findHeader(top, names);
    return header ? { name: sheet, rows, header } : [];
  });
}

function cellOf(value: unknown): Json {
  if (!(value instanceof Date)) return value as Json;
  // A time is stored as a fraction of a day, which the reader rounds down.
  const time = value.getTime();
  return dateText(new Date((time + 1) % 1000 === 0 ? time + 1 : time));
}

function chooseSheet(sheets: readonly Sheet[], { file, names }: TableBuilder): Sheet {
  const needed = sheets.filter(({ header }) => names.hasNeeded(header.cells));
  const most = Math.max(...sheets.map(({ header }) => header.found));
  const fitting = needed.length > 0 ? needed : sheets.filter(({ header }) => header.found === most);
  if (fitting.length === 1) return fitting[0]!;
  const listed = listSome(fitting.map(({ name }) => name));
  throw new InputError(
    needed.length > 0
      ? {
          file,
          message: `several sheets hold the columns: ${listed}`,
          hint: 'Save the one that you mean as a file of its own.',
        }
      : { file, message: `no sheet holds the columns ${listSome(names.needed)}; it has ${listed}` },
  );
}

/** A placeholder for a formula that was never calculated. No XML text can hold this character. */
export const NO_VALUE = '\uffff';

const UNCOMPRESSED = 0;
/** The reader holds a sheet as a full grid, however few cells are filled. */
const BYTES_PER_ROW = 48;
const BYTES_PER_CELL = 8;
const ROW_OR_CELL = /<(?:\w+:)?(row|c)\s[^<>]*>/g;
const ERROR_TYPE = /(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']/g;
const UNCALCULATED =
  /<c (r="\w+")[^<>]*(?<!t="str")><f\b[^<>]*(?:\/>|>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g;
const LOCAL_TIME = /(<(?:\w+:)?c\s[^<>]*?\bt=["']d["'][^<>]*><(?:\w+:)?v>[\d-]+T[\d:.]+)</g;
const RELATION = /<(?:\w+:)?Relationship\s[^<>]*>/g;
const SHEET = /<(?:\w+:)?sheet\s[^<>]*\/>/g;

/**
 * Checks a workbook's size limits and checksums, which read-excel-file does not do. Also rewrites
 * the cells that it would misread: it reads error values and uncalculated formulas as empty, and
 * times with no zone as local times.
 */
function checkedWorkbook(bytes: Buffer, file: string): Buffer {
  const entries = new AdmZip(bytes)
    .getEntries()
    .filter(({ entryName }) => /\.(?:xml|rels)$/.test(entryName));
  if (!entries.some(({ entryName }) => entryName === 'xl/workbook.xml')) {
    const hint = 'Unpack it, or save it as .xlsx or CSV.';
    throw new InputError({ file, message: 'this is a zip archive, not an xlsx workbook', hint });
  }
  // adm-zip rejects an entry that is larger than its declared size or fails its checksum.
  const declared = entries.reduce((sum, entry) => sum + entry.header.size, 0);
  checkUnpacked(declared, bytes.length, file);

  const parts = new Map<string, Buffer>();
  let grids = 0;
  for (const entry of entries) {
    const content = entry.getData();
    const xml = content.toString();
    checkUnpacked((grids += gridSize(xml, file)), bytes.length, file);
    const marked = xml
      .replace(ERROR_TYPE, '$1"str"')
      .replace(LOCAL_TIME, '$1Z<')
      .replace(UNCALCULATED, `<c $1 t="str"><v>${NO_VALUE}</v></c>`);
    parts.set(entry.entryName, marked === xml ? content : Buffer.from(marked));
  }
  dropChartSheets(parts);
  const checked = new AdmZip();
  for (const [name, content] of parts) checked.addFile(name, content).header.method = UNCOMPRESSED;
  return checked.toBuffer();
}

/** A sheet that is only a chart has no cells, and the reader fails on it. */
function dropChartSheets(parts: Map<string, Buffer>): void {
  const idIn = (tag: string): string | undefined => /[\s:][Ii]d=["']([^"']+)/.exec(tag)?.[1];
  const relations = parts.get('xl/_rels/workbook.xml.rels')?.toString().match(RELATION) ?? [];
  const charts = new Set(relations.filter((tag) => /\/chartsheet["']/.test(tag)).map(idIn));
  if (charts.size === 0) return;
  const workbook = parts.get('xl/workbook.xml')!.toString();
  const kept = workbook.replace(SHEET, (tag) => (charts.has(idIn(tag)) ? '' : tag));
  parts.set('xl/workbook.xml', Buffer.from(kept));
}

function gridSize(xml: string, file: string): number {
  let [rows, filledRows, columns] = [0, 0, 0];
  for (const [tag, kind] of xml.matchAll(ROW_OR_CELL)) {
    const [, letters = '', digits = '0'] = /\sr\s*=\s*["']([A-Z]*)(\d+)/.exec(tag) ?? [];
    rows = Math.max(rows, Number(digits));
    if (kind === 'row' || tag.endsWith('/>')) continue;
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    checkColumns(column, { file, line: Number(digits) });
    [filledRows, columns] = [rows, Math.max(columns, column)];
  }
  return rows * BYTES_PER_ROW + filledRows * columns * BYTES_PER_CELL;
}
