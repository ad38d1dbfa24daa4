import { rm, writeFile } from 'node:fs/promises';
import { stateText } from '../core/item.js';
import { Masker } from '../core/masking/masker.js';
import type { Question } from '../core/question.js';
import { codeOf, InputError } from '../core/support/errors.js';
import { quoted } from '../core/support/format.js';
import { sha256 } from '../core/support/hash.js';
import { groupBy } from '../core/support/records.js';
import { fileBytes } from './bytes.js';
import { normaliseLabel, optionHint, optionReader } from './labels.js';
import { parseTable } from './parse-table.js';
import { cellText, missingColumns, RowProblems } from './table.js';
import { stateOf } from './to-items.js';

// The sheets of `label` and `monitor`, which go through a spreadsheet and come back changed.

/** Excel holds 32,767 characters in a cell, and moves the rest into the next row. */
const LONGEST_CELL = 30_000;

function fitted(text: string): string {
  const half = LONGEST_CELL / 2;
  return text.length > LONGEST_CELL ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text;
}

/** Writes a new CSV that only its owner can read. A spreadsheet shows every cell as text. */
export async function writeSheet(file: string, rows: readonly string[][]): Promise<void> {
  const { stringify } = await import('csv-stringify/sync');
  const csv = stringify(
    rows.map((cells) => cells.map(fitted)),
    // The byte order mark says that it is UTF-8. Some spreadsheets split at semicolons or tabs.
    { bom: true, escape_formulas: true, quoted_match: /[\r\n;\t]/ },
  );
  await writeFile(file, csv, { flag: 'wx', mode: 0o600 }).catch(async (error: unknown) => {
    if (codeOf(error) === 'ENOENT')
      throw new InputError({ file, message: 'its folder does not exist' });
    if (codeOf(error) === 'EEXIST') {
      const hint = 'It may hold labels. Name a new file.';
      throw new InputError({
        file,
        message: 'this file already exists, and was not changed',
        hint,
      });
    }
    // A full disk leaves a part, which would block the next attempt.
    await rm(file, { force: true });
    throw error;
  });
}

/** Hashes of a row's texts: one as it is, and one without what a spreadsheet may rewrite. */
export interface Fingerprint {
  exact: string;
  loose: string;
}

/** A number, a date, a truth value or the error of a formula. */
const REWRITTEN = /^(?:[\d\s.,:/%$€+e-]*(?:[a-z]{3}[\d\s,:/-]+)?|\d+-[a-z]{3}|true|false|#\S+)$/i;
const REWRITTEN_ID = /^(?=.*\d)[\d\s.,:/+e-]*(?:[a-z]{3}[\d\s,:/-]*)?$/i;

export function fingerprint(texts: readonly string[]): Fingerprint {
  const cells = texts.map((text) => fitted(text.replace(/^'/, '')).normalize('NFC').trim());
  const hash = (change: (cell: string) => string): string =>
    sha256(cells.map(change).join('\0')).slice(0, 16);
  return {
    exact: hash((cell) => cell.replace(/\s/g, '')),
    // An encoding such as windows-1252 writes ? for each character that it lacks.
    loose: hash((cell) =>
      cell.length < 40 && REWRITTEN.test(cell)
        ? ''
        : cell
            .slice(0, 10_000)
            .replace(/[^a-z\d]/gi, '')
            .slice(0, 2000)
            .toLowerCase(),
    ),
  };
}

export interface SheetLayout {
  /** The columns that show a row's text. A sheet may leave them out. */
  texts: readonly string[];
  /** The question that each label column answers. */
  labels: ReadonlyMap<string, Question>;
  encoding?: string;
  /** If given, it gets the ids that match no row. Otherwise those are errors. */
  onStray?: (id: string) => void;
}

export interface SheetLabel {
  id: string;
  question: string;
  label: string;
}

/**
 * Reads the filled cells of a sheet, for the rows that are known by their id. It throws, naming
 * the lines, unless each label is an option and stands beside its own row's text.
 */
export async function readSheet(
  file: string,
  rows: ReadonlyMap<string, Fingerprint>,
  { texts, labels, encoding, onStray }: SheetLayout,
): Promise<SheetLabel[]> {
  const needed = ['id', ...labels.keys()];
  const reading = { needed, optional: texts, encoding, setting: '--encoding' as const };
  const table = await parseTable(await fileBytes(file), file, reading);
  const wanted = needed.map((column) => ({ column, path: [] }));
  const missing = table.rows.length > 0 ? missingColumns(table, wanted) : [];
  if (missing.length > 0) throw new InputError(missing);

  const problems = new RowProblems();
  const findRow = rowFinder(rows);
  const columns = [...labels].map(([name, one]) => [name, one, typedLabelReader(one)] as const);
  const given = new Map<string, SheetLabel>();
  const hasTexts = texts.every((column) => table.columns.includes(column));
  for (const line of table.rows) {
    const textOf = (column: string): string => cellText(line.cells[column]).trim();
    if (columns.every(([column]) => textOf(column) === '')) continue;
    const shown = hasTexts ? texts.map((column) => stateText(stateOf(line.cells, column))) : [];
    const { id, fault } = findRow(textOf('id'), shown);
    if (id === undefined) {
      const hint =
        'Keep the ids and texts as they were exported, with the columns formatted as text, and sort whole rows only.';
      const stray = `there is no row with the id ${quoted(textOf('id'))}`;
      if (fault === undefined && onStray) onStray(textOf('id'));
      else problems.add(table, line, fault ?? stray, () => hint);
      continue;
    }
    for (const [column, { name: question, options }, read] of columns) {
      const [text, key] = [textOf(column), JSON.stringify([id, question])];
      if (text === '') continue;
      const label = read(text);
      if (label === undefined) {
        const message = `the label ${quoted(text)} is not an option of "${question}"`;
        problems.add(table, line, message, () => optionHint(text, options));
      } else if ((given.get(key)?.label ?? label) !== label) {
        problems.add(table, line, `the row ${quoted(id)} appears twice, with different labels`);
      } else given.set(key, { id, question, label });
    }
  }
  problems.throwIfAny();
  return [...given.values()];
}

/** Accepts an option in any case or spacing, unless two options differ only in that. */
function typedLabelReader(question: Question): (text: string) => string | undefined {
  const exactly = optionReader(question);
  const similar = groupBy(question.options, normaliseLabel);
  return (text) => {
    const matches = similar.get(normaliseLabel(text));
    // An option comes first, because `positive: no` would turn the answer no into yes.
    return matches?.length === 1 ? matches[0] : exactly(text);
  };
}

/** What is left of an id in a spreadsheet, which turns 007 into 7 and puts ' before a formula. */
export function plainId(id: string): string {
  const text = id.replace(/^'/, '').normalize('NFC').trim().toLowerCase();
  return /^[+-]?\d{1,15}(?:\.\d+)?$/.test(text) ? String(Number(text)) : text;
}

/** Makes a function that finds a line's row. With no `id` and no `fault`, the line matches no row. */
function rowFinder(
  rows: ReadonlyMap<string, Fingerprint>,
): (written: string, shown: string[]) => { id?: string; fault?: string } {
  const byId = groupBy(rows.keys(), plainId);
  const byText = groupBy(rows.keys(), (id) => rows.get(id)!.exact);
  return (written, shown) => {
    const alike = byId.get(plainId(written)) ?? [];
    const named = alike.length === 1 ? alike[0] : alike.find((id) => id === written);
    const ambiguous = `the id ${quoted(written)} may be that of several rows`;
    if (shown.join('').trim() === '')
      return named === undefined && alike.length > 1 ? { fault: ambiguous } : { id: named };

    const { exact, loose } = fingerprint(shown);
    const owners = byText.get(exact) ?? [];
    if (named !== undefined && rows.get(named)!.exact === exact) return { id: named };
    // A long number is rounded, and 1-2 becomes a date, so only the text still identifies the row.
    const isRewritten = alike.length === 0 && REWRITTEN_ID.test(written) && /\D|0$/.test(written);
    const fitting = owners.filter((id) =>
      isRewritten ? REWRITTEN_ID.test(id) : alike.includes(id),
    );
    if (fitting.length > 0) return fitting.length === 1 ? { id: fitting[0] } : { fault: ambiguous };
    if (named === undefined) return alike.length > 1 ? { fault: ambiguous } : {};
    const has = `this line has the id ${quoted(written)}, but`;
    if (owners.length > 0) return { fault: `${has} the text of row ${quoted(owners[0]!)}` };
    // A log's states are masked, and a table of the user's own has them as they were.
    const masked = fingerprint(shown.map((text) => new Masker().text(text)));
    return [loose, masked.loose].includes(rows.get(named)!.loose)
      ? { id: named }
      : { fault: `${has} not the text that this row has now` };
  };
}
