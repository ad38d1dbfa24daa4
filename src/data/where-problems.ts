import { z } from 'zod';
import type { Problem } from '../core/support/errors.js';
import { counted, quoted } from '../core/support/format.js';
import { compareText, type JsonObject } from '../core/support/json.js';
import { namedMap } from '../core/support/named-map.js';
import { listSome, suggest } from '../core/support/suggest.js';
import { normaliseLabel } from './labels.js';
import { cellText, namedValues, plainValue, type Where } from './table.js';

/**
 * Checks a filter, because a misspelt value would silently select no rows or all rows. `noun` is
 * what a row is called.
 */
export function whereProblems(
  where: Where,
  rows: readonly { cells: JsonObject }[],
  noun: string,
): Problem[] {
  return Object.entries(where).flatMap(([column, wanted]): Problem[] => {
    const path = ['where', column];
    if (!rows.some(({ cells }) => Object.hasOwn(cells, column))) {
      const hint = suggest(column, Object.keys(rows[0]?.cells ?? {}));
      return [{ path, message: `the ${noun}s have no column "${column}"`, hint }];
    }
    const counts = new Map<string, number>();
    for (const { cells } of rows) {
      const value = plainValue(cellText(cells[column]));
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const named = namedValues(wanted).map(plainValue);
    const normalised = new Set(named.map(normaliseLabel));
    const similar = [...counts].filter(
      ([value]) => !named.includes(value) && normalised.has(normaliseLabel(value)),
    );
    if (similar.length > 0) {
      const spellings = similar.map(
        ([value, count]) => `${quoted(value)} in ${counted(count, noun)}`,
      );
      const others = JSON.stringify(similar.slice(0, 5).map(([value]) => value));
      const message = `column "${column}" also has ${listSome(spellings, 5)}, which \`where\` does not match because of case or spacing`;
      const hint = `List every spelling that you mean. If they are different values, name those to keep under \`is\` and those to drop under \`not\`, as in { is: …, not: ${others} }.`;
      return [{ path, message, hint }];
    }
    return namedValues(wanted)
      .filter((value) => !counts.has(plainValue(value)))
      .map((value) => ({
        path,
        warning: true,
        message: `no ${noun} has "${value}" in column "${column}"`,
        hint: suggest(value, [...counts.keys()].sort(compareText)),
      }));
  });
}

const values = z.union([z.string(), z.array(z.string()).min(1)]);

export const whereSchema = namedMap(
  z.union([values, z.strictObject({ is: values.optional(), not: values })]),
).describe(
  'Keeps the rows whose column equals a value, one of a list, or { not: value }. { is, not } tells similar spellings apart.',
);
