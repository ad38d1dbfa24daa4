import { shuffled, type Random } from '../../stats/random.js';

const FOLDS = 5;
/** Further folds would add time to a large training set, and hardly change what is chosen on them. */
const ENOUGH_HELD_OUT = 1500;

/** The first folds that together hold enough rows. There are none if all rows are in one group. */
export function heldOutFolds(
  labels: readonly number[],
  groups: readonly (string | undefined)[],
  random: Random,
  enough = ENOUGH_HELD_OUT,
): number[][] {
  const folds = makeFolds(labels, groups, FOLDS, random);
  if (folds.length < 2) return [];
  return folds.filter((_, at) => folds.slice(0, at).flat().length < enough);
}

/**
 * Deals row numbers into at most `count` folds, none of them empty. A group stays whole, and rows
 * without one are spread evenly by label.
 */
export function makeFolds(
  labels: readonly number[],
  groups: readonly (string | undefined)[],
  count: number,
  random: Random,
): number[][] {
  const units = new Map<string | number, number[]>();
  labels.forEach((_, row) => {
    const name = groups[row] ?? row;
    if (!units.has(name)) units.set(name, []);
    units.get(name)!.push(row);
  });
  const dealt = shuffled([...units.values()], random).sort(
    (a, b) => b.length - a.length || labels[a[0]!]! - labels[b[0]!]!,
  );
  const folds = Array.from({ length: Math.min(count, dealt.length) }, (): number[] => []);
  for (const unit of dealt) {
    const smallest = folds.reduce((best, fold) => (fold.length < best.length ? fold : best));
    for (const row of unit) smallest.push(row);
  }
  return folds;
}
