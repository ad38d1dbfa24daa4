import { binomialCdf } from './distributions.js';

/** The decisions at or above one threshold. */
export interface Acted {
  threshold: number;
  rows: number;
  errors: number;
}

/**
 * The lowest threshold whose error is shown to be at most `maxError`, by Learn then Test
 * (Angelopoulos and others 2021). The chance of certifying any threshold whose true error is higher
 * is at most `risk`, if the rows are independent and the grid was fixed without them.
 *
 * Each threshold gets an exact binomial test and an equal share of the risk. Going down the grid,
 * one that passes hands its risk to the next (the fallback procedure of Wiens 2003), which
 * certifies all that Bonferroni's rule would, and often more.
 *
 * @example
 * certifyThreshold([{ threshold: 0.9, rows: 59, errors: 0 }], 0.05, 0.05); // 0.9
 */
export function certifyThreshold(
  grid: readonly Acted[],
  maxError: number,
  risk: number,
): number | null {
  let lowest: number | null = null;
  let handed = 0;
  for (const { threshold, rows, errors } of [...grid].sort((a, b) => b.threshold - a.threshold)) {
    const allowed = handed + risk / grid.length;
    const passes = binomialCdf(errors, rows, maxError) <= allowed;
    if (passes) lowest = threshold;
    handed = passes ? allowed : 0;
  }
  return lowest;
}

const STEP = 1.1;
const MOST_ROWS = 1_000_000;

/**
 * About how many rows would certify a threshold, if they behaved as these `rows` did. It is null
 * if a million rows are not enough, for example when every threshold's error rate is too high.
 *
 * @example
 * rowsToCertify([{ threshold: 0, rows: 10, errors: 0 }], 10, 0.05, 0.05); // a little over 59
 */
export function rowsToCertify(
  grid: readonly Acted[],
  rows: number,
  maxError: number,
  risk: number,
): number | null {
  if (!grid.some((acted) => acted.errors < maxError * acted.rows)) return null;
  for (let scale = STEP; scale * rows <= MOST_ROWS; scale *= STEP) {
    const grown = grid.map(({ threshold, ...counts }) => ({
      threshold,
      rows: Math.floor(counts.rows * scale),
      errors: Math.ceil(counts.errors * scale),
    }));
    if (certifyThreshold(grown, maxError, risk) !== null) return Math.ceil(scale * rows);
  }
  return null;
}
