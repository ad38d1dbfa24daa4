import type { Item } from '../core/item.js';
import { groupBy } from '../core/support/records.js';
import type { Random } from '../stats/random.js';
import type { DatasetSpec } from './dataset-schema.js';
import { byId, dealFolds } from './draw-splits.js';
import { stateKey } from './leakage/state-keys.js';
import { readTimes } from './read-times.js';
import type { Table } from './table.js';

/** Sets `time` and `duplicates` on the items, which intervals allow for. `table` is the dataset's `file`. */
export async function markCorrelatedRows(
  items: readonly Item[],
  table: Table | undefined,
  dataset: DatasetSpec,
): Promise<void> {
  if (table && dataset.time !== undefined) {
    const times = await readTimes(table, dataset.time, dataset.date_order);
    const byRow = new Map(table.rows.map(({ cells }, at) => [cells, times[at]!]));
    for (const item of items) item.time = byRow.get(item.cells);
  }
  if (dataset.folds !== undefined) {
    for (const copies of duplicateSets(items))
      for (const item of copies) item.duplicates = copies[0]!.id;
  }
}

/**
 * Gives each item its fold, and keeps rows with the same state in one fold. Otherwise a model would
 * be tested on rows that it was trained on.
 */
export function dealFoldsWithDuplicates(
  items: readonly Item[],
  count: number,
  random: Random,
): void {
  const unitOf = joinedUnits(items, items.length / count);
  // dealFolds keeps rows together if they share a group or, without groups, an id.
  const sorted = items.toSorted(byId);
  const proxies = sorted.map((item) => ({
    ...item,
    [item.group === undefined ? 'id' : 'group']: unitOf(item),
  }));
  dealFolds(proxies, count, random);
  sorted.forEach((item, at) => (item.fold = proxies[at]!.fold));
}

/**
 * Joins the groups, or single rows, that share a state. Common states could chain all groups
 * together, so groups are not joined beyond `mostRows`. The leakage check reports what remains.
 */
function joinedUnits(items: readonly Item[], mostRows: number): (item: Item) => string {
  const ownName = (item: Item): string => item.group ?? item.id;
  const sizes = new Map([...groupBy(items, ownName)].map(([name, rows]) => [name, rows.length]));
  const parents = new Map<string, string>();
  const unitOf = (item: Item): string => {
    let name = ownName(item);
    while (parents.has(name)) name = parents.get(name)!;
    return name;
  };
  for (const [first, ...copies] of duplicateSets(items)) {
    for (const copy of copies) {
      const [larger, smaller] = [unitOf(first!), unitOf(copy)].sort(
        (a, b) => sizes.get(b)! - sizes.get(a)!,
      ) as [string, string];
      const rows = sizes.get(larger)! + sizes.get(smaller)!;
      if (larger === smaller || (copy.group !== undefined && rows > mostRows)) continue;
      parents.set(smaller, larger);
      sizes.set(larger, rows);
    }
  }
  return unitOf;
}

function duplicateSets(items: readonly Item[]): Item[][] {
  return [...groupBy(items.toSorted(byId), ({ state }) => stateKey(state))]
    .filter(([key, copies]) => key !== '' && copies.length > 1)
    .map(([, copies]) => copies);
}
