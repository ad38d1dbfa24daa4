import type { Random } from '../stats/random.js';
import { shuffled } from '../stats/shuffled.js';
import { canonicalJson, compareText } from '../support/json.js';
import { groupBy } from '../support/records.js';
import type { Item } from './item.js';

export const byId = (a: Item, b: Item): number => compareText(a.id, b.id);

/**
 * Divides items by shares. Groups stay whole; without groups, each combination of labels is
 * divided in those shares. The order of the items changes nothing.
 */
export function divide(
  items: readonly Item[],
  shares: readonly number[],
  random: Random,
): Item[][] {
  const parts = shares.map((): Item[] => []);
  for (const unit of stratified(items, random)) {
    // Sainte-Laguë's rule keeps every stretch of the sequence near the shares, so every stratum too.
    const fullness = shares.map((share, at) => (parts[at]!.length + unit.length / 2) / share);
    const emptiest = parts[fullness.indexOf(Math.min(...fullness))]!;
    for (const item of unit) emptiest.push(item);
  }
  return parts;
}

/** A simple random sample, as the intervals assume. Whole groups are drawn until it is full. */
export function drawSample(items: readonly Item[], size: number, random: Random): [Item[], Item[]] {
  const [drawn, rest]: [Item[], Item[]] = [[], []];
  for (const unit of shuffled(unitsOf(items), random)) {
    const part = drawn.length < size ? drawn : rest;
    for (const item of unit) part.push(item);
  }
  return [drawn, rest];
}

function unitsOf(items: readonly Item[]): Item[][] {
  return [...groupBy(items.toSorted(byId), (item) => item.group ?? item.id).values()];
}

function stratified(items: readonly Item[], random: Random): Item[][] {
  const units = shuffled(unitsOf(items), random);
  if (items[0]?.group !== undefined) return units;
  const strata = groupBy(units, ([item]) => canonicalJson(item!.labels));
  return [...strata.keys()].sort(compareText).flatMap((labels) => strata.get(labels)!);
}
