import type { Item, Notation } from '../core/item.js';
import type { Problem } from '../core/support/errors.js';
import { quoted } from '../core/support/format.js';
import type { Json } from '../core/support/json.js';
import { cellText, type Table } from './table.js';

export interface NoNumber {
  /** Completes "column X …". */
  fault: string;
  hint: string;
}

const MOST_SHOWN = 5;
const LONGEST = 400;
const pattern = (decimal: string, thousands: string): RegExp =>
  new RegExp(
    `^([-+]?)\\$?(?=[${decimal}]?\\d)(\\d*|[1-9]\\d{0,2}([${thousands}\\s'’])\\d{3}(?:\\3\\d{3})*)` +
      `(?:[${decimal}](\\d*))?(?:[eE]([-+]?\\d+))?\\s?(%?)$`,
  );
const WITH_POINT = pattern('.', ',');
const WITH_COMMA = pattern(',', '.');

function parsed(text: string, form: RegExp): number | undefined {
  const match = text.length <= LONGEST && form.exec(text.replace('−', '-'));
  if (!match) return undefined;
  const [, sign, whole, , fraction = '', exponent = '0', percent] = match;
  // Dividing by 100 would make 57.7% differ from 0.577, and a broken tie would move AUROC.
  const power = Number(exponent) - (percent ? 2 : 0);
  const value = Number(`${sign}${whole!.replace(/\D/g, '')}.${fraction}e${power}`);
  return Number.isFinite(value) ? value : undefined;
}

export function notationOf(cells: Iterable<Json | undefined>): Notation {
  const notation: Notation = {};
  for (const cell of cells) {
    if (typeof cell !== 'string') continue;
    const text = cell.trim();
    const [point, comma] = [parsed(text, WITH_POINT), parsed(text, WITH_COMMA)];
    if (point === undefined && comma === undefined) continue;
    if (comma === undefined) notation.point ??= text;
    if (point === undefined) notation.comma ??= text;
    if (text.endsWith('%')) notation.percent ??= text;
  }
  return notation;
}

/** Detects each column's number format on first use, and caches it. */
export function columnNotations({ rows }: Table): (column: string) => Notation {
  const judged = new Map<string, Notation>();
  return (column) => {
    if (!judged.has(column)) judged.set(column, notationOf(rows.map(({ cells }) => cells[column])));
    return judged.get(column)!;
  };
}

/** The number in a cell of a column that has this notation, or why there is none. */
export function readNumber(cell: Json | undefined, notation: Notation = {}): number | NoNumber {
  if (typeof cell === 'number' && Number.isFinite(cell)) return cell;
  const text = cellText(cell).trim();
  const refuse = (why: string, hint: string): NoNumber => ({
    fault: `holds ${quoted(text)}, ${why}`,
    hint,
  });
  const [point, comma] = [parsed(text, WITH_POINT), parsed(text, WITH_COMMA)];
  let value = point ?? comma;
  if (value === undefined)
    return refuse('which is not a number', 'Write it as 3, 0.25, 0,25 or 25%.');
  if (notation.point && notation.comma && /[.,]/.test(text))
    return refuse(
      `but it uses both decimal marks, as in "${notation.point}" and "${notation.comma}"`,
      'Use one decimal mark in the whole column.',
    );
  if (point !== undefined && comma !== undefined && point !== comma && !notation.point) {
    if (notation.comma) value = comma;
    else if (text.includes(',') || notation.commaNearby)
      return refuse(
        `which could be ${point} or ${comma}`,
        'Write it without a separator for thousands, or with a fourth decimal.',
      );
  }
  if (notation.percent && !text.endsWith('%') && Math.abs(value) > 1)
    return refuse(`beside "${notation.percent}"`, 'Give every cell a % sign, or none.');
  return value;
}

/** NaN for a cell that is empty, or is not surely one finite number. */
export function cellNumber(cell: Json | undefined, notation?: Notation): number {
  const value = readNumber(cell, notation);
  return typeof value === 'number' ? value : NaN;
}

export function itemNumber({ cells, origin }: Item, column: string): number {
  return cellNumber(cells[column], origin?.notation(column));
}

/**
 * The first few items whose cell is filled, but not with a number. `cellOf` may look in the state.
 */
export function numberProblems(
  items: readonly Item[],
  column: string,
  cellOf = (item: Item): Json | undefined => item.cells[column],
): Problem[] {
  const problems: Problem[] = [];
  for (const item of items) {
    if (cellText(cellOf(item)).trim() === '') continue;
    const read = readNumber(cellOf(item), item.origin?.notation(column));
    if (typeof read === 'number') continue;
    const message = `column "${column}" ${read.fault}`;
    problems.push({ file: item.origin?.file, line: item.line, message, hint: read.hint });
    if (problems.length === MOST_SHOWN) break;
  }
  return problems;
}
