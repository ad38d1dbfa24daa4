import { RowProblems } from './row-problems.js';
import { cellText, type Row, type Table } from './table.js';

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Each row's time as a number that sorts. A time with no zone is taken as UTC, on any machine. */
export function readTimes(table: Table, column: string): Map<Row, number> {
  const problems = new RowProblems();
  const times = new Map<Row, number>();
  const textOf = (row: Row): string => cellText(row.cells[column]).trim();
  const numeric = table.rows.every((row) => /^-?\d+(\.\d+)?$/.test(textOf(row)));
  for (const row of table.rows) {
    const [, day, clock = '00:00', zone = 'Z'] = ISO.exec(textOf(row)) ?? [];
    const time = numeric ? Number(textOf(row)) : Date.parse(`${day}T${clock}${zone}`);
    if (!Number.isNaN(time)) times.set(row, time);
    else {
      const message = `"${textOf(row)}" in column "${column}" is not a time`;
      problems.add(table, row, message, () => 'Write it as 2024-03-31 or 2024-03-31T14:05:00Z.');
    }
  }
  problems.throwIfAny();
  return times;
}
