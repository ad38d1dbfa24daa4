import type { Problem } from '../support/errors.js';
import { compareText } from '../support/json.js';
import { suggest } from '../support/suggest.js';
import type { Item } from './item.js';
import { cellText, type Where } from './table.js';

/** A misspelt value in a measure's `where` would quietly select no rows, or all of them. */
export function whereProblems(where: Where, items: readonly Item[]): Problem[] {
  return Object.entries(where).flatMap(([column, wanted]): Problem[] => {
    const path = ['where', column];
    if (!items.some((item) => Object.hasOwn(item.cells, column))) {
      const columns = Object.keys(items[0]?.cells ?? {});
      return [
        {
          path,
          message: `the test rows have no column "${column}"`,
          hint: suggest(column, columns),
        },
      ];
    }
    const present = new Set(items.map((item) => cellText(item.cells[column])));
    const values = [typeof wanted === 'object' && 'not' in wanted ? wanted.not : wanted].flat();
    return values
      .filter((value) => !present.has(value))
      .map((value) => ({
        path,
        warning: true,
        message: `no test row has "${value}" in column "${column}"`,
        hint: suggest(value, [...present].sort(compareText)),
      }));
  });
}
