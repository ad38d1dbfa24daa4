import type pc from 'picocolors';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { oneLine } from '../core/support/format.js';
import { muted, type Column, type Span, type TableBlock, type Text } from './document.js';

export interface Screen {
  colours: ReturnType<typeof pc.createColors>;
  width: number;
}

/** Applies colours and removes control characters. All document text must pass through this. */
export function styleText(text: Text, { colours }: Screen): string {
  const paints: Record<Span['style'], (text: string) => string> = {
    code: colours.cyan,
    strong: colours.bold,
    muted: colours.dim,
    warning: colours.yellow,
    link: colours.underline,
  };
  return [text]
    .flat()
    .map((part) =>
      typeof part === 'string' ? oneLine(part) : paints[part.style](oneLine(part.text)),
    )
    .join('');
}

export function wrapLine(line: string, width: number): string[] {
  return wrapAnsi(line, Math.max(1, width), { hard: true }).split('\n');
}

/** Wraps a line, indenting continuation lines by the width of the label. */
export function hangingIndent(label: string, line: string, { width }: Screen): string[] {
  const indent = stringWidth(label);
  // A long label would leave no room beside it.
  if (indent > width * 0.6) return wrapLine(label + line, width);
  return wrapLine(line, width - indent).map((part, at) => (at ? ' '.repeat(indent) : label) + part);
}

function padLine(line: string, width: number, align?: 'right'): string {
  const space = ' '.repeat(Math.max(0, width - stringWidth(line)));
  return align === 'right' ? space + line : line + space;
}

const GAP = '  ';
const NARROWEST = 14;

/** Renders a grid if it fits the screen, and otherwise a list for each row, so no number is truncated. */
export function terminalTable({ columns, rows }: TableBlock, screen: Screen): string[] {
  const titles = columns.map(({ title }) => styleText(muted(title), screen));
  const body = rows.map((row) => row.map((cell) => styleText(cell, screen)));
  const widths = fittedWidths(columns, [titles, ...body], screen.width);
  if (widths === undefined) {
    const widest = Math.max(...titles.slice(1).map((title) => stringWidth(title)));
    return body.flatMap(([first = '', ...cells]) => [
      ...wrapLine(first, screen.width),
      ...cells.flatMap((cell, at) =>
        hangingIndent(GAP + padLine(titles[at + 1]!, widest) + GAP, cell, screen),
      ),
    ]);
  }
  return [titles, ...body].flatMap((row) => {
    const cells = row.map((cell, at) => wrapLine(cell, widths[at]!));
    const height = Math.max(...cells.map((lines) => lines.length));
    return Array.from({ length: height }, (_, line) =>
      cells
        .map((lines, at) => padLine(lines[line] ?? '', widths[at]!, columns[at]!.align))
        .join(GAP),
    );
  });
}

function fittedWidths(columns: Column[], rows: string[][], room: number): number[] | undefined {
  const widths = columns.map((_, at) => Math.max(...rows.map((row) => stringWidth(row[at] ?? ''))));
  const total = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
  for (let excess = total - room; excess > 0; excess--) {
    const shrinkable = widths.map((width, at) => (columns[at]!.wraps ? width : 0));
    const widest = Math.max(...shrinkable);
    if (widest <= NARROWEST) return undefined;
    widths[shrinkable.lastIndexOf(widest)] = widest - 1;
  }
  return widths;
}
