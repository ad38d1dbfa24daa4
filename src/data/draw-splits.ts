import { SPLITS, type Item, type Split } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import { InputError } from '../core/support/errors.js';
import { quoted } from '../core/support/format.js';
import { canonicalJson, compareText } from '../core/support/json.js';
import { groupBy } from '../core/support/records.js';
import { seededRandom, shuffled, type Random } from '../stats/random.js';
import type { DatasetSpec } from './dataset-schema.js';
import type { SourceKey } from './read-tables.js';
import { readTimes } from './read-times.js';
import type { Table } from './table.js';

/** The splits that one file's rows go to, with their shares. Dev rows are taken out of train later. */
export function sharesOf(
  { split, folds, calibration }: DatasetSpec,
  key: SourceKey,
): [Split, number][] {
  if (folds !== undefined) return [['test', 1]];
  if (key === 'file') {
    // Rounding keeps the test rows the same when `train: 0.3` becomes `train: 0.2, dev: 0.1`.
    const train = split?.dev ? Number(((split.train ?? 0) + split.dev).toFixed(12)) : split?.train;
    const shares = { ...split, train };
    return SPLITS.flatMap((name) => (shares[name] ? [[name, shares[name]]] : []));
  }
  if (key !== 'train' || typeof calibration !== 'number') return [[key, 1]];
  return [
    ['train', 1 - calibration],
    ['calibration', calibration],
  ];
}

interface Source {
  key: SourceKey;
  table: Table;
  dataset: DatasetSpec;
  questions: readonly LabelledQuestion[];
  seed: number;
}

/**
 * Returns the split of each of a table's rows. `items` are those rows, in the same order. The draw
 * includes unlabelled rows and ignores the label log, so adding labels moves no row.
 */
export async function drawSplits(items: readonly Item[], source: Source): Promise<Split[]> {
  const { key, table, dataset, questions, seed } = source;
  const splits = sharesOf(dataset, key);
  const shares = splits.map(([, share]) => share);
  const columnOf = new Map(questions.map(({ name, label }) => [name, label]));
  const blind = items.map((item, at) => {
    const collected = table.rows[at]!.logged?.labels;
    if (!collected?.size) return item;
    // One label answers every question that reads its column.
    const filled = new Set([...collected.keys()].map((name) => columnOf.get(name)));
    const own = Object.entries(item.labels).filter(([name]) => !filled.has(columnOf.get(name)));
    return { ...item, labels: Object.fromEntries(own) };
  });
  let parts = [blind];
  if (shares.length > 1 && dataset.time !== undefined) {
    const times = await readTimes(table, dataset.time, dataset.date_order);
    const byItem = new Map(blind.map((item, at) => [item, times[at]!]));
    parts = divideByTime(blind, shares, (item) => byItem.get(item)!);
  } else if (shares.length > 1) parts = divide(blind, shares, seededRandom(seed, 'split'));
  const drawn = new Map<Item, Split>();
  parts.forEach((part, at) => part.forEach((item) => drawn.set(item, splits[at]![0])));
  return keepPicked(
    items,
    blind.map((item) => drawn.get(item)!),
    source,
  );
}

/**
 * Keeps each row that `prereg label` picked, and its group, in the split that it was picked for.
 * Otherwise a new seed or more rows could move a model-labelled training row into test.
 */
function keepPicked(
  items: readonly Item[],
  drawn: Split[],
  { key, table, dataset }: Source,
): Split[] {
  const allowed = sharesOf(dataset, key).map(([split]) => split);
  const byGroup = new Map<string | undefined, Split>();
  table.rows.forEach(({ logged, line }, at) => {
    if (logged === undefined) return;
    const { id, split } = logged.pick;
    const timed = dataset.time !== undefined;
    if (!allowed.includes(split) || (timed && split !== drawn[at])) {
      throw new InputError({
        file: table.file,
        line,
        message: `the row ${quoted(id)} was picked for the ${split} split, but the spec now puts it in ${drawn[at]}`,
        hint: `Restore the ${timed ? 'rows and ' : ''}splits that it was picked under, or remove its lines from ${dataset.labels}.`,
      });
    }
    if (items[at]!.group !== undefined) byGroup.set(items[at]!.group, split);
  });
  return drawn.map(
    (split, at) => table.rows[at]!.logged?.pick.split ?? byGroup.get(items[at]!.group) ?? split,
  );
}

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
    // The Sainte-Laguë method keeps every run of rows, and so every stratum, close to the shares.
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

/**
 * Divides items into stretches of time, the earliest first. A group counts as of its latest row, so
 * nothing is learnt from later than it is tested. Rows of one moment stay together.
 */
export function divideByTime(
  items: readonly Item[],
  shares: readonly number[],
  timeOf: (item: Item) => number,
): Item[][] {
  const latest = (unit: Item[]): number =>
    unit.reduce((time, item) => Math.max(time, timeOf(item)), -Infinity);
  const moments = [...groupBy(unitsOf(items), latest)].sort(([a], [b]) => a - b);
  const parts = shares.map((): Item[] => []);
  let [part, end, placed] = [0, shares[0]! * items.length, 0];
  for (const [, units] of moments) {
    const rows = units.flat();
    while (part < shares.length - 1 && placed + rows.length / 2 > end)
      end += shares[++part]! * items.length;
    for (const item of rows) parts[part]!.push(item);
    placed += rows.length;
  }
  return parts;
}

/** Gives each item its fold, from 0. Groups stay whole, and the largest are assigned first. */
export function dealFolds(items: readonly Item[], count: number, random: Random): void {
  const sizes = new Array<number>(count).fill(0);
  for (const unit of stratified(items, random).sort((a, b) => b.length - a.length)) {
    const fold = sizes.indexOf(Math.min(...sizes));
    sizes[fold]! += unit.length;
    for (const item of unit) item.fold = fold;
  }
}
