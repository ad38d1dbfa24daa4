import { createHash } from 'node:crypto';
import type { Item } from '../core/item.js';
import { sha256 } from '../core/support/hash.js';
import { compareText, type JsonObject } from '../core/support/json.js';
import { folded, leavesOf } from './leakage/state-keys.js';
import { cellText } from './table.js';

/**
 * Hashes a row's content. Column order, a cell's JSON type and empty cells change nothing. The
 * order of fields inside a cell does, because candidates see it.
 */
export function hashRow(cells: JsonObject): string {
  const filled = Object.keys(cells)
    .sort(compareText)
    .map((column) => [column, cellText(cells[column])])
    .filter(([, text]) => text !== '');
  return sha256(JSON.stringify(filled));
}

/** Hashes rows independently of their order. */
export function hashRows(rows: readonly JsonObject[]): string {
  const hash = createHash('sha256');
  for (const row of rows.map(hashRow).sort(compareText)) hash.update(row);
  return hash.digest('hex');
}

/**
 * Two 60-bit hashes, either of which identifies a row by its content: one of its state, and one of
 * all its cells but the labels. They cover no name of a column, and no case or spacing.
 */
export function contentHashes(
  { state, cells }: Item,
  questions: Record<string, { label: string }>,
): string[] {
  const labels = Object.values(questions).map(({ label }) => label);
  const others = Object.keys(cells).flatMap((name) =>
    labels.includes(name) ? [] : [cells[name]!],
  );
  return [state, others].flatMap((content) => {
    const values = leavesOf(content).flatMap(([, text]) => folded(text) || []);
    if (values.length === 0) return [];
    return createHash('sha256').update(values.sort().join('\n')).digest('base64url').slice(0, 10);
  });
}
