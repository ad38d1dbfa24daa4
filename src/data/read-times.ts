import { InputError } from '../core/support/errors.js';
import { quoted } from '../core/support/format.js';
import { cellNumber, notationOf } from './cell-number.js';
import { DATE_ORDERS, type DateOrder } from './dataset-schema.js';
import { cellText, RowProblems, type Table } from './table.js';

/** As Unix seconds, this is 1973. Smaller numbers are sorted as plain numbers. */
const LEAST_EPOCH = 1e8;

interface Reading {
  order: DateOrder;
  times: number[];
  unread: number;
}

/** Each row's time as a number that sorts. The whole column decides the order of day and month. */
export async function readTimes(
  table: Table,
  column: string,
  declared?: DateOrder,
): Promise<number[]> {
  const cells = table.rows.map((row) => row.cells[column]);
  const notation = notationOf(cells);
  const numbers = cells.map((cell) => cellNumber(cell, notation));
  const epochs = numbers.map(epochMilliseconds);
  if (!epochs.includes(NaN)) return epochs;
  const texts = cells.map((cell) => cellText(cell).trim());
  // As numbers, 03.2023 would come before 04.2022.
  const months = texts.map(startOfMonth);
  if (!months.includes(NaN)) return months;
  // As numbers, 31012024 would come after 01022024.
  const compact = texts.every((text) => /^[0-3]\d[0-3]\d20\d\d$/.test(text));
  if (!compact && !numbers.includes(NaN)) return numbers;

  const { timeParser } = await import('./parse-time.js');
  const readings = (declared ? [declared] : DATE_ORDERS).map((order): Reading => {
    const parse = timeParser(order);
    const times = texts.map((text, at) => epochs[at] || parse(text));
    return { order, times, unread: times.filter(Number.isNaN).length };
  });
  const [best, ...others] = readings.sort((a, b) => a.unread - b.unread) as [Reading, ...Reading[]];
  const cellAt = (at: number): string => `${quoted(texts[at]!)} in column "${column}"`;

  // If the column is mostly plain numbers, report the cells that are not numbers.
  const counts = !compact && numbers.filter(Number.isNaN).length < best.unread;
  const problems = new RowProblems();
  table.rows.forEach((row, at) => {
    if (!Number.isNaN((counts ? numbers : best.times)[at])) return;
    problems.add(table, row, `${cellAt(at)} is not a time`, () =>
      others.some(({ times }) => !Number.isNaN(times[at]))
        ? `Other rows have the order ${best.order}. Use one order in the whole column.`
        : `Write a day that exists${declared ? `, in the order ${declared} or` : ','} as 2024-03-31 or 2024-03-31T14:05:00Z.`,
    );
  });
  problems.throwIfAny();

  for (const rival of others.filter(({ unread }) => unread === 0)) {
    const at = rival.times.findIndex((time, row) => time !== best.times[row]);
    if (at < 0) continue;
    const day = ({ times }: Reading): string => new Date(times[at]!).toISOString().slice(0, 10);
    throw new InputError({
      file: table.file,
      line: table.rows[at]!.line,
      message: `${cellAt(at)} could be ${day(best)} or ${day(rival)}, and no row settles it`,
      hint: `Add \`date_order: ${best.order}\` or \`date_order: ${rival.order}\` to the dataset.`,
    });
  }
  return best.times;
}

function startOfMonth(text: string): number {
  const { year, month } =
    (
      /^(?<month>\d\d?)[./-](?<year>(?:19|20)\d\d)$/.exec(text) ??
      /^(?<year>(?:19|20)\d\d)[/-](?<month>\d\d?)$/.exec(text)
    )?.groups ?? {};
  return Number(month) >= 1 && Number(month) <= 12
    ? Date.UTC(Number(year), Number(month) - 1)
    : NaN;
}

/** Logs mix seconds with milli-, micro- and nanoseconds; the size of the number tells which. */
function epochMilliseconds(number: number): number {
  if (!(number >= LEAST_EPOCH)) return NaN;
  if (number < 1e11) return number * 1000;
  return number / (number < 1e14 ? 1 : number < 1e17 ? 1e3 : 1e6);
}
