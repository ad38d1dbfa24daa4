import type { Item, State } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { quoted } from '../core/support/format.js';
import { isRecord, type Json, type JsonObject } from '../core/support/json.js';
import { columnNotations } from './cell-number.js';
import type { DatasetSpec } from './dataset-schema.js';
import { hasNoLabel, labelReader, labelsIn, optionHint } from './labels.js';
import { cellText, RowProblems, type Row, type Table } from './table.js';

/** Checks the cells that the spec names, in every table, before anything is split on them. */
export function checkRows(
  tables: readonly Table[],
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
): void {
  const problems = new RowProblems();
  const readers = questions.map(labelReader);
  const seen = new Map<string, { table: Table; row: Row }>();
  for (const table of tables) {
    for (const row of table.rows) {
      const filled = (column: string | undefined, role: string): string | undefined => {
        if (column === undefined) return undefined;
        const text = cellText(row.cells[column]);
        if (text.trim() !== '') return text;
        problems.add(
          table,
          row,
          `the ${role} in column "${column}" is empty`,
          () => 'Fill it in, or remove the row.',
        );
        return undefined;
      };
      filled(dataset.group, 'group');
      const id = filled(dataset.id, 'id')?.trim();
      const first = id === undefined ? undefined : seen.get(id);
      if (first) {
        const message = `the id ${quoted(id!)} in column "${dataset.id}" is also at ${first.table.file}:${first.row.line}`;
        problems.add(
          table,
          row,
          message,
          () => 'Each row needs its own id, and splits may not share one.',
        );
      } else if (id !== undefined) seen.set(id, { table, row });
      questions.forEach((question, at) => {
        const cell = row.cells[question.label];
        if (readers[at]!(cell) !== undefined || hasNoLabel(cell, dataset)) return;
        const [label, second] = labelsIn(cell) as [string, string?];
        if (second !== undefined) {
          const message = `column "${question.label}" holds several labels: ${quoted(cellText(cell))}`;
          const hint = `Keep one label in each row, or give \`label:\` the path of one entry. If the list is one label, add it to \`options:\`.`;
          return problems.add(table, row, message, () => hint);
        }
        const message = `the label ${quoted(label)} in column "${question.label}" is not an option of "${question.name}"`;
        problems.add(table, row, message, () =>
          label === '-1'
            ? 'If it means that the row has no label, add `unlabelled: -1` to the dataset.'
            : question.type === 'noul'
              ? 'Use yes/no, true/false or 1/0, or say which word means yes with `positive:`.'
              : optionHint(label, question.options),
        );
      });
    }
  }
  problems.throwIfAny();
}

/** Makes a reader of rows that `checkRows` has passed. */
export function itemReader(
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
): (id: string, table: Table, row: Row) => Item {
  const readers = questions.map(labelReader);
  const origins = new Map<Table, Item['origin']>();
  const originOf = (table: Table): Item['origin'] => {
    if (!origins.has(table))
      origins.set(table, { file: table.file, notation: columnNotations(table) });
    return origins.get(table);
  };
  return (id, table, { cells, line }) => ({
    id,
    group: dataset.group === undefined ? undefined : cellText(cells[dataset.group]).trim(),
    state: stateOf(cells, dataset.state),
    labels: Object.fromEntries(
      questions.flatMap(({ name, label }, at) => {
        const marked = dataset.unlabelled !== undefined && hasNoLabel(cells[label], dataset);
        const option = marked ? undefined : readers[at]!(cells[label]);
        return option === undefined ? [] : [[name, option]];
      }),
    ),
    cells,
    origin: originOf(table),
    line,
  });
}

/** pandas writes an object into a CSV as Python shows it, which is not JSON. */
export function pythonDicts(tables: readonly Table[], { state = [] }: DatasetSpec): Problem[] {
  return tables.flatMap(({ file, rows }) =>
    [state].flat().flatMap((column): Problem[] => {
      const row = rows.find(({ cells }) => {
        const cell = cells[column];
        return typeof cell === 'string' && /^\{'[^']*': /.test(cell) && cell.endsWith('}');
      });
      if (row === undefined) return [];
      const message = `column "${column}" holds a Python dict, which is read as one text and not as fields`;
      const hint = 'Write the cells with json.dumps, or save the file as JSONL or Parquet.';
      return [{ file, line: row.line, message, hint, warning: true }];
    }),
  );
}

/** The state of a row: one column's value, or an object of several columns. */
export function stateOf(cells: JsonObject, columns: DatasetSpec['state']): State {
  if (columns === undefined) return '';
  if (typeof columns === 'string') return field(cells[columns]);
  return Object.fromEntries(columns.map((column) => [column, field(cells[column])]));
}

/** A CSV holds an object as JSON text; it must give the state that JSONL gives. */
function field(cell: Json | undefined): State {
  if (isRecord(cell)) return cell;
  const text = cellText(cell);
  if (!text.startsWith('{')) return text;
  try {
    return JSON.parse(text) as JsonObject;
  } catch {
    return text;
  }
}

/** The items as another `dataset.group` would have grouped them, where they still have its column. */
export function regrouped(items: readonly Item[], column: string | undefined): Item[] {
  return items.map((item) => {
    if (column === undefined) return { ...item, group: undefined };
    return { ...item, group: cellText(item.cells[column]).trim() || item.group };
  });
}
