import type { Groups, Statistic, Weights } from './statistic.js';

/**
 * Turns each statistic into the mean of its values in the single groups, also known as a macro
 * average. A group in which any of them is undefined is left out of all, so that they stay paired.
 * The new statistics take only weights that are equal within each group. `firstRows` has one row of
 * each group that is kept.
 *
 * @example
 * const groups = { of: Int32Array.of(0, 0, 0, 1), count: 2 };
 * groupMeanStatistics([meanStatistic([1, 1, 1, 0])], groups).statistics[0].at(ones, 4); // 0.5
 */
export function groupMeanStatistics(
  statistics: readonly Statistic[],
  groups: Groups,
): { statistics: Statistic[]; left: number; firstRows: number[] } {
  const members = Array.from({ length: groups.count }, (): number[] => []);
  groups.of.forEach((group, row) => members[group]!.push(row));
  const only = new Int32Array(groups.of.length);
  const defined = members
    .map((rows) => {
      for (const row of rows) only[row] = 1;
      const values = statistics.map((statistic) => statistic.at(only, rows.length));
      for (const row of rows) only[row] = 0;
      return { row: rows[0]!, values };
    })
    .filter(({ values }) => values.every(Number.isFinite));
  const meanOf = (_: Statistic, which: number): Statistic => ({
    at(weights) {
      let [sum, count] = [0, 0];
      for (const { row, values } of defined) {
        sum += weights[row]! * values[which]!;
        count += weights[row]!;
      }
      return sum / count;
    },
  });
  return {
    statistics: statistics.map(meanOf),
    left: groups.count - defined.length,
    firstRows: defined.map(({ row }) => row),
  };
}

export interface Stratum {
  statistic: Statistic;
  /** The stratum's weight in the mean. The default is its number of rows. */
  weight?(weights: Weights, total: number): number;
}

/**
 * The weighted mean of a statistic that is computed within each stratum, so that rows of different
 * strata are never compared. `build` is given the rows of one stratum.
 *
 * @example
 * stratifiedStatistic(folds, (rows) => ({ statistic: aurcStatistic(pick(scores, rows), pick(right, rows)) }));
 */
export function stratifiedStatistic(
  strata: Int32Array,
  build: (rows: Int32Array) => Stratum,
): Statistic {
  const all = strata.map((_, row) => row);
  const parts = [...new Set(strata)].map((stratum) => {
    const rows = all.filter((row) => strata[row] === stratum);
    return { rows, own: new Int32Array(rows.length), stratum: build(rows) };
  });
  return {
    at(weights) {
      let [sum, weightSum] = [0, 0];
      for (const { rows, own, stratum } of parts) {
        let total = 0;
        for (let at = 0; at < rows.length; at++) total += own[at] = weights[rows[at]!]!;
        const weight = stratum.weight?.(own, total) ?? total;
        if (weight === 0) continue;
        sum += weight * stratum.statistic.at(own, total);
        weightSum += weight;
      }
      return sum / weightSum;
    },
  };
}
