import { Readable } from 'node:stream';
import { InputError } from '../../core/support/errors.js';
import { MOST_TITLE_ROWS } from '../../core/support/limits.js';
import { checkColumns, checkRowSize } from '../check-limits.js';
import { countLines, type Text } from '../decode-text.js';
import { checkTitles, findHeader, type Header, type TextRow } from '../find-header.js';
import { isBlank, type TableBuilder } from '../table-builder.js';
import type { Place } from '../table.js';
import Papa from 'papaparse';

const DELIMITERS = [',', '\t', ';', '|'];
/** Excel's first line, which names the delimiter. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(?=\n)/i;

interface Trial extends Dialect {
  header?: Header;
  /** Scores that are compared in order. Higher is better. */
  scores: number[];
}

/** `start` is the first piece of `text`. */
export async function readCsv(text: Text, start: string, table: TableBuilder): Promise<void> {
  const [separatorLine = '', declared] = SEPARATOR_LINE.exec(start) ?? [];
  const top = start.slice(separatorLine.length);
  const trials = await Promise.all(
    (declared ? [declared] : DELIMITERS).map((delimiter) => tryDelimiter(top, delimiter, table)),
  );
  const { header, ...dialect } = trials.reduce((best, one) => (isLikelier(one, best) ? one : best));
  if (header) checkTitles(header, table.file);

  async function* afterSeparatorLine(): AsyncGenerator<string> {
    let skipped = separatorLine.length;
    for await (const piece of text) {
      yield piece.slice(skipped);
      skipped = 0;
    }
  }
  let hasHeader = false;
  await splitCsv(afterSeparatorLine(), table.file, dialect, ({ cells, line }) => {
    if (hasHeader) table.add(cells, line);
    else if (line >= (header?.line ?? 0) && !cells.every(isBlank)) {
      table.setHeader(cells, line);
      hasHeader = true;
    }
  });
}

/** Scores a delimiter by how many of the spec's columns it reveals, then by rows of equal width. */
async function tryDelimiter(
  text: string,
  delimiter: string,
  { file, names }: TableBuilder,
): Promise<Trial> {
  const top: TextRow[] = [];
  try {
    await splitCsv([text], file, { delimiter, spaced: false }, (row) => {
      if (!row.cells.every(isBlank)) top.push(row);
      return top.length <= MOST_TITLE_ROWS;
    });
  } catch (error) {
    // If this delimiter is chosen, reading the whole file reports the error.
    if (!(error instanceof InputError)) throw error;
  }
  const header = findHeader(top, names);
  const width = header?.cells.length ?? 0;
  const consistent = width > 1 ? top.filter(({ cells }) => cells.length === width).length : 0;
  const spaced = width > 1 && header!.cells.slice(1).every((name) => name.startsWith(' '));
  return { delimiter, spaced, header, scores: [header?.found ?? 0, consistent] };
}

function isLikelier(a: Trial, b: Trial): boolean {
  const at = a.scores.findIndex((score, index) => score !== b.scores[index]);
  return at >= 0 && a.scores[at]! > b.scores[at]!;
}

export interface Dialect {
  delimiter: string;
  /** Whether a space after a delimiter belongs to it, as in `text, label`. */
  spaced: boolean;
}

/** Splits CSV text with Papa Parse. Passes each row to `take`, which returns false to stop early. */
async function splitCsv(
  text: Text | string[],
  file: string,
  { delimiter, spaced }: Dialect,
  take: (row: TextRow) => boolean | void,
): Promise<void> {
  let [line, sinceLastRow] = [1, 0];
  // Papa Parse has no optional space after a delimiter. That space is moved in front of the
  // delimiter as a \r, which decoded text never holds, and is restored inside quoted cells.
  const hideSpaces = (lines: string): string =>
    spaced ? lines.split(`${delimiter} `).join(`\r${delimiter}`) : lines;
  const restoreSpaces = (cell: string): string =>
    cell.split(`\r${delimiter}`).join(`${delimiter} `).replace('\r', '');

  async function* wholeLines(): AsyncGenerator<string> {
    let rest = '';
    for await (const piece of text) {
      checkRowSize(sinceLastRow, { file, line });
      sinceLastRow += piece.length;
      const end = piece.lastIndexOf('\n') + 1;
      if (end > 0) yield hideSpaces(rest + piece.slice(0, end));
      rest = end > 0 ? piece.slice(end) : rest + piece;
    }
    checkRowSize(sinceLastRow, { file, line });
    yield hideSpaces(`${rest}\n`);
  }

  const source = Readable.from(wholeLines(), { highWaterMark: 0 });
  await new Promise<unknown>((complete, error) => {
    Papa.parse<string[]>(source.on('error', error), {
      delimiter,
      newline: '\n',
      complete,
      error,
      step({ data, errors: [fault] }, parser) {
        const place = { file, line };
        if (fault) throw invalidQuotes(fault, place);
        checkColumns(data.length, place);
        const cells = spaced ? data.map(restoreSpaces) : data;
        const lines = cells.reduce((sum, cell) => sum + countLines(cell), 1);
        if (delimiter === '\t' && lines > 1) checkStrayQuotes(cells, place);
        [line, sinceLastRow] = [line + lines, 0];
        if (take({ line: place.line, cells }) === false) parser.abort();
      },
    });
  }).finally(() => source.destroy());
}

function invalidQuotes({ code }: Papa.ParseError, place: Place): InputError {
  const fault =
    code === 'MissingQuotes'
      ? 'opens a quote that is never closed'
      : 'has an unclosed quote, or text after its closing quote';
  return new InputError({
    ...place,
    message: `not valid CSV: a cell in this row ${fault}`,
    hint: 'A cell that starts with a quote must end with one, and its inner quotes are doubled.',
  });
}

/** Many tools write TSV with no quoting, so two stray quotes would merge the rows between them. */
function checkStrayQuotes(cells: readonly string[], place: Required<Place>): void {
  const lines = cells.join('\t').split('\n');
  // With two columns and two lines, a cell with one tab and one line break looks the same.
  if (cells.length < 2 || cells.length + lines.length < 5) return;
  if (lines.some((line) => line.split('\t').length !== cells.length)) return;
  const column = cells.findIndex((cell) => cell.includes('\n')) + 1;
  throw new InputError({
    ...place,
    message: `column ${column} opens a quote that ends in line ${place.line + lines.length - 1}, yet each of these lines looks like a row`,
    hint: 'Write the file with quoting, or save it as CSV or JSONL.',
  });
}
