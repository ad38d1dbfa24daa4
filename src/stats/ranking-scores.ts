/** Rows of one list that have the same score, so that their order is left to chance. */
export interface TiedRows {
  /** How many rows rank above them. */
  above: number;
  rows: number;
  relevant: number;
}

/**
 * A list's ties, best first. The figures below are means over every order of the tied rows; see
 * McSherry and Najork (2008), "Computing information retrieval performance measures efficiently in
 * the presence of tied scores". Each needs a list with a relevant row.
 *
 * @example
 * reciprocalRank(rankedTies([{ score: 1, relevant: true }, { score: 1, relevant: false }])); // 0.75
 */
export function rankedTies(list: readonly { score: number; relevant: boolean }[]): TiedRows[] {
  const sorted = list.toSorted((a, b) => (a.score === b.score ? 0 : b.score - a.score));
  const ties: TiedRows[] = [];
  sorted.forEach(({ score, relevant }, above) => {
    if (score !== sorted[above - 1]?.score) ties.push({ above, rows: 0, relevant: 0 });
    ties.at(-1)!.rows++;
    if (relevant) ties.at(-1)!.relevant++;
  });
  return ties;
}

/** One over the place of the first relevant row. */
export function reciprocalRank(ties: readonly TiedRows[]): number {
  const { above, rows, relevant } = ties.find((tie) => tie.relevant > 0)!;
  let [expected, noneYet] = [0, 1];
  for (let passed = 0; passed <= rows - relevant; passed++) {
    const here = relevant / (rows - passed);
    expected += (noneYet * here) / (above + passed + 1);
    noneYet *= 1 - here;
  }
  return expected;
}

/** The share of the relevant rows that are among the first k. */
export function recallAt(ties: readonly TiedRows[], k: number): number {
  let [found, all] = [0, 0];
  for (const { above, rows, relevant } of ties) {
    found += (relevant * Math.min(rows, Math.max(0, k - above))) / rows;
    all += relevant;
  }
  return found / all;
}

/** The gain of the whole list, discounted by log2(place + 1), over that of the best order. */
export function normalisedGain(ties: readonly TiedRows[]): number {
  let [gain, all] = [0, 0];
  for (const { above, rows, relevant } of ties) {
    gain += (relevant / rows) * discounts(above, rows);
    all += relevant;
  }
  return gain / discounts(0, all);
}

function discounts(above: number, rows: number): number {
  let sum = 0;
  for (let place = above + 1; place <= above + rows; place++) sum += 1 / Math.log2(place + 1);
  return sum;
}
