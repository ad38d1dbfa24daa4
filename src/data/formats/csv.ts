import { InputError, messageOf } from '../../support/errors.js';
import type { Row, Table } from '../table.js';

export async function parseCsv(text: string, file: string): Promise<Table> {
  const { parse } = await import('csv-parse/sync');
  let columns: string[] | undefined;
  const rows: Row[] = [];
  let nextLine = 1;

  const take = (record: string[], { lines }: { lines: number }): null => {
    const line = nextLine;
    nextLine = lines + 1;
    if (record.every((cell) => cell.trim() === '')) return null;
    if (columns === undefined) {
      columns = header(record, file, line);
    } else if (record.length === columns.length) {
      const cells = Object.fromEntries(columns.map((column, at) => [column, record[at]!]));
      rows.push({ line, number: rows.length + 1, cells });
    } else {
      const message = `this row has ${record.length} cells, but the header has ${columns.length}`;
      throw new InputError({
        file,
        line,
        message,
        hint: 'Put quotes around a cell that holds a comma.',
      });
    }
    return null;
  };

  try {
    parse(text, { relax_column_count: true, on_record: take });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const hint = 'A cell that holds a quote must be quoted, with the inner quote doubled.';
    throw new InputError({
      file,
      line: nextLine,
      message: `not valid CSV: ${messageOf(error)}`,
      hint,
    });
  }
  return { file, columns: columns ?? [], rows };
}

function header(record: string[], file: string, line: number): string[] {
  const columns = record.map((name) => name.trim());
  const twice = columns.find((name, at) => name !== '' && columns.indexOf(name) !== at);
  if (twice === undefined) return columns;
  throw new InputError({
    file,
    line,
    message: `two columns are named "${twice}"`,
    hint: 'Rename one.',
  });
}
