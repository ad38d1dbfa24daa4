import type { Groups } from './statistic.js';

/** How the rows of a sample depend on each other, and the confidence level of the interval. */
export interface Design {
  level: number;
  /** Rows of one group may be correlated. Without groups, rows are independent. */
  groups?: Groups;
  /** The groups are blocks cut from one sequence, so their number is not a sample size. */
  blocks?: boolean;
  /** Multiplies the variance, to allow for variation that the rows cannot show. The default is 1. */
  inflation?: number;
}

/** The groups, unless every row is alone in its group. */
export function sharedGroups({ groups }: Pick<Design, 'groups'>): Groups | undefined {
  return groups && groups.count < groups.of.length ? groups : undefined;
}

export function groupSizes({ of, count }: Groups): Float64Array {
  const sizes = new Float64Array(count);
  for (const group of of) sizes[group]!++;
  return sizes;
}

/**
 * The degrees of freedom of a variance that is estimated from groups: Kish's effective number of
 * groups, (Σn)² ÷ Σn², less one. It is at least 1. One dominant group makes it small.
 *
 * @example
 * degreesOfFreedom({ of: Int32Array.of(0, 0, 1, 1, 2, 2), count: 3 }); // 2
 */
export function degreesOfFreedom(groups: Groups): number {
  const squares = groupSizes(groups).reduce((sum, size) => sum + size * size, 0);
  return Math.max(1, groups.of.length ** 2 / squares - 1);
}

/**
 * Kish's effective number of units for a figure whose rows have these weights: (Σw)² ÷ Σw², over the
 * total weight of each group, or of each row if there are no groups.
 *
 * @example
 * effectiveUnits([1, 1, 0, 0], { of: Int32Array.of(0, 0, 1, 2), count: 3 }); // 1
 */
export function effectiveUnits(weights: ArrayLike<number>, groups?: Groups): number {
  const totals = new Float64Array(groups?.count ?? weights.length);
  for (let row = 0; row < weights.length; row++) totals[groups?.of[row] ?? row]! += weights[row]!;
  let [sum, squares] = [0, 0];
  for (const total of totals) {
    sum += total;
    squares += total * total;
  }
  return sum ** 2 / squares;
}

/**
 * The largest share of a population that a sample of this many independent units could have missed
 * entirely. It is the exact upper bound of a proportion with no hit.
 *
 * @example
 * unseenShare(84, 0.95); // 0.043
 */
export function unseenShare(units: number, level: number): number {
  return 1 - ((1 - level) / 2) ** (1 / units);
}
