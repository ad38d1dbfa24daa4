import { InputError } from '../core/support/errors.js';
import type { ColumnNames } from './column-names.js';
import { countLines } from './decode-text.js';
import { isBlank } from './table-builder.js';

export interface TextRow {
  line: number;
  cells: string[];
}

export interface Header extends TextRow {
  /** How many of the wanted columns it names. */
  found: number;
  above: TextRow[];
}

const filled = ({ cells }: TextRow): number => cells.filter((cell) => !isBlank(cell)).length;

/**
 * The row that names the most wanted columns; among equals, the first that is more than a title.
 */
export function findHeader(top: readonly TextRow[], names: ColumnNames): Header | undefined {
  let best: Header | undefined;
  for (const [at, row] of top.entries()) {
    const found = names.countIn(row.cells);
    const followsTitle = best?.found === found && filled(best) === 1 && filled(row) > 1;
    // pandas leaves the first name of a header empty, as in ",text".
    const mayBeTitle = names.needed.length > 0 || !isBlank(best?.cells[0] ?? '');
    if (best === undefined || found > best.found || (followsTitle && mayBeTitle))
      best = { ...row, found, above: top.slice(0, at) };
  }
  return best;
}

/** Detects a title such as "Tickets, March", where the comma is punctuation. */
const isProse = ({ cells }: TextRow): boolean => cells.slice(1).every((cell) => /^ \S/.test(cell));

/** Sorting a sheet can move its header down, and the rows right above it are then data. */
export function checkTitles(header: Header, file: string): void {
  const last = header.above.at(-1);
  if (last === undefined || last.line + countLines(last.cells.join()) + 1 < header.line) return;
  const full = header.above.find(
    (row) => filled(row) >= Math.max(2, filled(header)) && (isProse(header) || !isProse(row)),
  );
  if (full === undefined) return;
  throw new InputError({
    file,
    line: full.line,
    message: `this row looks like data, but stands above the header in line ${header.line}`,
    hint: 'Move it below the header, or remove it.',
  });
}
