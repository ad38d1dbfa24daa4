import type { Notation } from '../../core/item.js';
import type { Json } from '../../core/support/json.js';
import { notationOf, readNumber } from '../../data/cell-number.js';
import { cellText, type Row, type RowProblems, type Table } from '../../data/table.js';
import type { Layout } from './layout.js';

export const RECORDED_FIELDS = [
  'id',
  'question',
  'answer',
  'confidence',
  'probabilities',
  'latency_ms',
  'latency_s',
  'cost_usd',
  'error',
  'probability',
  'model',
  'usage',
  'input_tokens',
  'output_tokens',
  'cached_input_tokens',
  'reasoning_tokens',
] as const;

export type Field = (typeof RECORDED_FIELDS)[number];

/** Reads one row's cells by field name. `fault` reports an invalid cell. */
export interface Cells {
  place: { file: string; line: number };
  raw: (field: Field) => Json | undefined;
  text: (field: Field) => string;
  notation: (field: Field) => Notation | undefined;
  fault: (field: Field, message: string, hint?: string) => undefined;
}

const TEXT: Field[] = ['id', 'question', 'answer', 'error', 'model', 'usage'];
/** fastText and some float32 models report a probability slightly above 1. */
const ROUNDING_ABOVE_ONE = 1e-3;

/**
 * How R, pandas and databases write an empty cell. This does not apply to answers, since these
 * words can be labels.
 */
export const NOTHING = /^(?:|na|n\/a|nan|null|none)$/i;

export function cellsReader(
  table: Table,
  { columns, optionColumns }: Layout,
  problems: RowProblems,
): (row: Row) => Cells {
  const rawIn = ({ cells }: Row, field: Field): Json | undefined => {
    if (field !== 'probabilities' || !optionColumns)
      return columns[field] === undefined ? undefined : cells[columns[field]];
    const filled = [...optionColumns].filter(
      ([, column]) => !NOTHING.test(cellText(cells[column]).trim()),
    );
    if (filled.length === 0) return undefined;
    return Object.fromEntries(filled.map(([option, column]) => [option, cells[column]!]));
  };
  const notationIn = (field: Field): Notation => {
    const names =
      field === 'probabilities' && optionColumns
        ? [...optionColumns.values()]
        : [columns[field] ?? []].flat();
    return notationOf(names.flatMap((column) => table.rows.map(({ cells }) => cells[column])));
  };
  const notations = new Map(
    RECORDED_FIELDS.filter((field) => !TEXT.includes(field)).map((field) => [
      field,
      notationIn(field),
    ]),
  );
  const commaNearby = [...notations.values()].find(({ comma }) => comma)?.comma;
  for (const notation of notations.values()) notation.commaNearby = commaNearby;
  return (row) => ({
    place: { file: table.file, line: row.line },
    raw: (field) => rawIn(row, field),
    text: (field) => cellText(rawIn(row, field)),
    notation: (field) => notations.get(field),
    fault: (field, message, hint) =>
      void problems.add(
        table,
        row,
        `column "${columns[field] ?? field}" ${message}`,
        hint === undefined ? undefined : () => hint,
      ),
  });
}

export function numberIn(
  cells: Cells,
  field: Field,
  most = Infinity,
  cell = cells.raw(field),
): number | undefined {
  const text = cellText(cell).trim();
  if (NOTHING.test(text)) return undefined;
  const value = readNumber(cell, cells.notation(field));
  if (typeof value !== 'number') return cells.fault(field, value.fault, value.hint);
  if (value >= 0 && value <= most + ROUNDING_ABOVE_ONE) return Math.min(value, most);
  const hint =
    most === 1 ? 'It must lie between 0 and 1, or have a % sign.' : 'It cannot be negative.';
  return cells.fault(field, `holds ${text}`, hint);
}
