import { incompleteBeta } from './beta.js';
import { proportionRows } from './effective-rows.js';

/** A limit on a rate, and the accepted chance of certifying something that breaks it. */
export interface RateLimit {
  limit: number;
  risk: number;
}

export interface Certificate {
  threshold: number | null;
  /** Without a threshold, the factor by which the rows must grow, or null if more would not help. */
  shortfall?: number | null;
}

const MOST_ROWS = 1_000_000;

/**
 * How many independent rows would estimate a rate as precisely as these rows do, for a one-sided
 * test at `risk`. A row without a group is independent.
 */
export function independentRows(
  groups: readonly (string | undefined)[],
  isHit: (row: number) => boolean,
  risk: number,
  rowsOf = proportionRows,
): number {
  const numbers = new Map<string | number, number>();
  const of = Int32Array.from(groups, (group, row) => {
    if (!numbers.has(group ?? row)) numbers.set(group ?? row, numbers.size);
    return numbers.get(group ?? row)!;
  });
  if (numbers.size <= 1) return numbers.size;
  const hits = of.map((_, row) => Number(isHit(row)));
  return rowsOf(hits, {
    groups: { of, count: numbers.size },
    level: Math.max(0.5, 1 - 2 * risk),
  });
}

/** The p-value of the exact binomial test that a true rate is under `limit`. `rows` may be fractional. */
export function ratePValue(rate: number, rows: number, limit: number): number {
  return rate >= 1 ? 1 : incompleteBeta(1 - limit, rows * (1 - rate), rows * rate + 1);
}

/** The fewest independent rows that pass the test with no hit: 59 for a limit and risk of 5%. */
export function rowsWithoutError({ limit, risk }: RateLimit): number {
  return Math.ceil(Math.log(risk) / Math.log1p(-limit));
}

/** The factor by which `rows` must grow to certify this rate, or null if a million are too few. */
export function growthToCertify(
  rate: number,
  rows: number,
  { limit, risk }: RateLimit,
): number | null {
  if (rate >= limit) return null;
  for (let size = Math.floor(rows) + 1; size <= MOST_ROWS; size = Math.ceil(size * 1.02))
    if (ratePValue(Math.ceil(rate * size - 1e-9) / size, size, limit) <= risk) return size / rows;
  return null;
}

/**
 * Rounds `value` towards `bound` to as few significant digits as stay short of `bound`, and to at
 * least two. A threshold that lies between two observed scores is then easy to read.
 *
 * @example
 * roundTowards(0.87341, 0.8712); // 0.873
 */
export function roundTowards(value: number, bound: number): number {
  if (value === 0) return 0;
  const direction = Math.sign(bound - value);
  for (let digits = 2; digits <= 15; digits++) {
    const nearest = Number(value.toPrecision(digits));
    const step = 10 ** (Math.floor(Math.log10(Math.abs(value))) - digits + 1);
    const rounded =
      (nearest - value) * direction >= 0
        ? nearest
        : Number((nearest + direction * step).toPrecision(digits));
    if ((bound - rounded) * direction > 0) return rounded;
  }
  return value;
}
