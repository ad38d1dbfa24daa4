import type { Item } from '../../src/core/item.js';
import { groupBy } from '../../src/core/support/records.js';
import { sum } from '../../src/workflows/verify/independent/arithmetic.js';
import type { Estimate } from './structure.js';

/** One way to divide the counted rows into units that are independent of each other. */
export interface Design {
  /** The row numbers of each unit. */
  units: number[][];
  /** The units are consecutive blocks of time or of rounds. */
  blocks: boolean;
  rows: number;
  level: number;
  /** The factor on the variance. */
  inflation: number;
}

/** Most studies have no groups, so all figures share one list of the single rows. */
const singles: number[][] = [];

/** An item without a key is a unit of its own. */
export function unitsBy(items: readonly Item[], key: (item: Item) => unknown): number[][] {
  if (items.some((item) => key(item) !== undefined))
    return [...groupBy(items.keys(), (row) => key(items[row]!) ?? row).values()];
  while (singles.length < items.length) singles.push([singles.length]);
  return singles.slice(0, items.length);
}

/** The designs that docs/intervals.md lists. A default interval spans the intervals of all of them. */
export function designsOf(
  { items, rounds, wholeGroups }: Estimate,
  level: number,
  inflation: number,
): Design[] {
  const rows = items.length;
  const design = (units: number[][], blocks = false): Design => ({
    units,
    blocks,
    rows,
    level,
    inflation,
  });
  const groups = unitsBy(items, ({ group }) => group);
  const designs = [design(groups)];
  if (groups.length > 5 && items.every(({ time }) => time !== undefined))
    designs.push(
      design(
        consecutive(groups, (row) => items[row]!.time!, 5),
        true,
      ),
    );
  if (wholeGroups) return designs;
  const copies = unitsBy(items, ({ duplicates }) => duplicates);
  if (copies.length < rows) designs.push(design(copies));
  for (const round of rounds) {
    const roundOf = (row: number): number => round[row]!;
    const blocks = consecutive([...groupBy(round.keys(), roundOf).values()], roundOf, 20);
    if (blocks.length > 1 && blocks.length < rows) designs.push(design(blocks, true));
  }
  return designs;
}

function consecutive(units: number[][], timeOf: (row: number) => number, most: number): number[][] {
  const last = new Map(
    units.map((unit) => [unit, unit.map(timeOf).reduce((a, b) => Math.max(a, b))]),
  );
  const sorted = units.toSorted((a, b) => last.get(a)! - last.get(b)!);
  const count = Math.min(most, units.length);
  const start = (block: number): number => Math.ceil((block * units.length) / count);
  return Array.from({ length: count }, (_, block) =>
    sorted.slice(start(block), start(block + 1)).flat(),
  );
}

export const kishFreedom = (units: number[][], rows: number): number =>
  Math.max(1, rows ** 2 / sum(units.map(({ length }) => length ** 2)) - 1);

/** The share of a population that so many units could all have missed. */
export const unseen = (units: number, { level, inflation }: Design): number =>
  -Math.expm1((Math.log((1 - level) / 2) * inflation) / units);

/** The variance of an estimate, from its values without each unit. */
export function jackknifeVariance(values: number[]): number {
  const centre = sum(values) / values.length;
  return sum(values.map((value) => (value - centre) ** 2)) * (1 - 1 / values.length);
}
