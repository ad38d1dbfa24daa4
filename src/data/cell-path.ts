import { isRecord, type Json, type JsonObject } from '../core/support/json.js';
import { parseExactly } from './formats/exact-json.js';

/**
 * Reads a cell by its column name, or by a path such as `data.text`, `choices.0` or
 * `messages[-1].content`. A path also enters JSON that a CSV cell holds as text.
 */
export function cellAt(cells: JsonObject, path: string): Json | undefined {
  if (Object.hasOwn(cells, path)) return cells[path];
  return isPath(path) ? follow(cells, pathSteps(path)) : undefined;
}

export const isPath = (column: string): boolean => /[.[]/.test(column);

export const pathSteps = (path: string): string[] => path.replace(/\[(-?\d+)\]/g, '.$1').split('.');

function follow(cell: Json | undefined, steps: readonly string[]): Json | undefined {
  if (steps.length === 0) return cell;
  const value = parsedCell(cell);
  if (Array.isArray(value))
    return /^-?\d+$/.test(steps[0]!)
      ? follow(value.at(Number(steps[0])), steps.slice(1))
      : undefined;
  if (!isRecord(value)) return undefined;
  // A key can itself contain dots, so the longest key is tried first.
  for (let length = steps.length; length > 0; length--) {
    const key = steps.slice(0, length).join('.');
    if (Object.hasOwn(value, key)) return follow(value[key], steps.slice(length));
  }
  return undefined;
}

/** Parses a cell that holds a JSON object or array as text. Other cells are returned unchanged. */
export function parsedCell(cell: Json | undefined): Json | undefined {
  if (typeof cell !== 'string' || !/^\s*[[{]/.test(cell)) return cell;
  try {
    // JSON.parse would round a long integer, which may be an id.
    return /(?<![\d.])\d{16}/.test(cell)
      ? parseExactly(cell, { file: '' }, 0)
      : (JSON.parse(cell) as Json);
  } catch {
    return cell;
  }
}

/**
 * Makes each path readable as `cells[path]`, and returns the paths that some row has. The new
 * properties are not enumerable, so a row's hash does not depend on which paths a spec names.
 */
export function addPathCells(rows: readonly { cells: JsonObject }[], paths: string[]): string[] {
  return paths.filter((path) => {
    const values = rows.map(({ cells }) => cellAt(cells, path));
    if (values.every((value) => value === undefined)) return false;
    rows.forEach(({ cells }, at) =>
      Object.defineProperty(cells, path, { value: values[at] ?? null, configurable: true }),
    );
    return true;
  });
}

/** Lists the paths of the plain values in a row, to suggest one in place of a misspelt path. */
export function pathsIn(cell: Json | undefined, prefix = ''): string[] {
  const value = parsedCell(cell);
  if (value === null || typeof value !== 'object') return [prefix.slice(0, -1)];
  const entries = Array.isArray(value) ? Object.entries(value.slice(0, 1)) : Object.entries(value);
  return entries.flatMap(([key, inner]) => pathsIn(inner, `${prefix}${key}.`));
}
