import {
  growthToCertify,
  independentRows,
  ratePValue,
  roundTowards,
  rowsWithoutError,
  type Certificate,
  type RateLimit,
} from './certify-rate.js';
import { binomialCdf } from './distributions.js';
import { firstPassing } from './search.js';

export interface ConfidentRow {
  confidence: number;
  right: boolean;
  group?: string;
}

/** One test, on the `rows` most confident rows. A start adds its share of the risk. */
interface Step {
  rows: number;
  risk: number;
}

const MOST_STEPS = 100;
/** A start needs at least this share of the rows that pass with no error. */
const SMALLEST_START = 0.7;

/**
 * The lowest confidence at which the error rate is shown to be at most `limit`, by fixed-sequence
 * testing from several starts (Angelopoulos and others 2021, "Learn then Test"). Each test is
 * binomial. One that passes hands its risk to the next, and one that fails loses it (Wiens 2003).
 *
 * The tests are placed by rank, without the labels. For independent rows the risk is exact if
 * less confident answers are no more often right. With groups, each test uses the effective number
 * of rows, which is approximate.
 */
export function certifyError(rows: readonly ConfidentRow[], rateLimit: RateLimit): Certificate {
  const { limit, risk } = rateLimit;
  if (rows.length === 0) return { threshold: null, shortfall: 2 * rowsWithoutError(rateLimit) };
  const ranked = rows.toSorted((a, b) => b.confidence - a.confidence);
  const groups = ranked.map(({ group }) => group);
  const isGrouped = groups.some((group) => group !== undefined);
  let wrong = 0;
  const errorsUpTo = ranked.map(({ right }) => (wrong += Number(!right)));

  // Equal confidences always share a tier, so a step extends to the end of its tie.
  const riskByEnd = new Map<number, number>();
  for (const step of planSteps(ranked.length, rateLimit)) {
    const { confidence } = ranked[step.rows - 1]!;
    const end = firstPassing(0, ranked.length, (at) => ranked[at]!.confidence < confidence);
    riskByEnd.set(end, (riskByEnd.get(end) ?? 0) + step.risk);
  }
  // The errors among the most confident rows are too few to show how they cluster, so the design
  // effect is also measured on twice as many rows, or on all rows if those have no error either.
  const effectiveAt = (end: number): number => {
    if (!isGrouped) return end;
    const hasErrors = (size: number): boolean => errorsUpTo[size - 1]! > 0;
    const near = [end, Math.min(2 * end, ranked.length)].filter(hasErrors);
    const sizes = near.length > 0 ? near : [hasErrors(ranked.length) ? ranked.length : end];
    const worth = (size: number): number =>
      independentRows(groups.slice(0, size), (row) => !ranked[row]!.right, risk) / size;
    return end * Math.min(...sizes.map(worth));
  };
  const tests = [...riskByEnd].map(([end, added]) => ({
    end,
    added,
    rate: errorsUpTo[end - 1]! / end,
  }));

  let [acted, available] = [0, 0];
  for (const { end, added, rate } of tests) {
    available += added;
    if (available > 0 && ratePValue(rate, effectiveAt(end), limit) <= available) acted = end;
    else available = 0;
  }
  if (acted > 0) {
    const next = ranked[acted]?.confidence ?? -Infinity;
    return { threshold: roundTowards(ranked[acted - 1]!.confidence, next) };
  }
  const starts = tests
    .filter(({ added }) => added > 0)
    .map(({ end, rate }) => ({ rate, effective: effectiveAt(end) }));
  const factors = starts.flatMap(
    ({ rate, effective }) =>
      growthToCertify(plausibleRate(rate, effective, rateLimit), effective, {
        limit,
        risk: risk / starts.length,
      }) ?? [],
  );
  return { threshold: null, shortfall: factors.length > 0 ? Math.min(...factors) : null };
}

/** A handful of rows over the limit does not show that the true rate is over it. */
function plausibleRate(rate: number, rows: number, rateLimit: RateLimit): number {
  const { limit } = rateLimit;
  if (rate < limit || rows >= rowsWithoutError(rateLimit)) return rate;
  const atLeastAsMany = 1 - binomialCdf(Math.ceil(rate * rows) - 1, Math.ceil(rows), limit);
  return atLeastAsMany > 0.05 ? limit / 2 : rate;
}

/** Starts lie at half of the rows, a quarter, and so on. The last step takes every row. */
function planSteps(rows: number, { limit, risk }: RateLimit): Step[] {
  const smallest = Math.max(SMALLEST_START * rowsWithoutError({ limit, risk }), rows / MOST_STEPS);
  const starts: number[] = [];
  for (let size = rows / 2; size >= smallest; size /= 2) starts.unshift(size);
  if (starts.length === 0) starts.push(1);

  const steps: Step[] = [{ rows, risk: 0 }];
  starts.forEach((start, at) => {
    const accumulated = { limit, risk: (risk * (at + 1)) / starts.length };
    let size = nextEfficientSize(start, rows, accumulated);
    let added = risk / starts.length;
    do {
      steps.push({ rows: size, risk: added });
      added = 0;
      size = nextEfficientSize(size + rows / MOST_STEPS, rows, accumulated);
    } while (size < (starts[at + 1] ?? rows));
  });
  return steps.sort((a, b) => a.rows - b.rows);
}

/**
 * The first size from `least` at which one more error passes: 59, 93, 124 and so on at 5%. A test
 * at any size in between would allow no more errors, and could only end the sequence sooner.
 */
function nextEfficientSize(least: number, most: number, { limit, risk }: RateLimit): number {
  const before = Math.ceil(least) - 1;
  if (before >= most) return most;
  const passes = (errors: number, size: number): boolean =>
    ratePValue(errors / size, size, limit) <= risk;
  const errors = firstPassing(-1, before, (count) => !passes(count, before));
  return firstPassing(before, most, (size) => passes(errors, size));
}
