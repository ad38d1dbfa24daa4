import { aurocStatistic } from './auroc-statistic.js';
import { clopperPearsonInterval, tangoInterval } from './binomial-intervals.js';
import { eceStatistic } from './ece-statistic.js';
import { holmAdjusted, mcnemarExact } from './p-values.js';
import { estimateOf } from './statistic.js';

/** One outcome per row: true or 1 for a hit, and false or 0 for a miss. */
export type Outcomes = ArrayLike<boolean | number>;

export interface Estimate {
  estimate: number;
  lower: number;
  upper: number;
  /** The number of rows. */
  n: number;
}

export interface PairedComparison extends Estimate {
  /** The two-sided p-value of McNemar's exact test. */
  p: number;
}

/**
 * The share of hits among independent rows, with its exact (Clopper-Pearson) interval.
 *
 * @example
 * proportion([true, true, false]); // { estimate: 0.667, lower: 0.094, upper: 0.992, n: 3 }
 */
export function proportion(hits: Outcomes, { level = 0.95 }: { level?: number } = {}): Estimate {
  const values = checkedOutcomes('hits', hits);
  const count = values.filter(Boolean).length;
  const n = values.length;
  return { estimate: count / n, ...clopperPearsonInterval(count, n, checkedLevel(level)), n };
}

/**
 * The first share of hits minus the second, on the same independent rows, with Tango's interval.
 *
 * @example
 * compareProportions([1, 1, 1, 0], [1, 0, 0, 0]).estimate; // 0.5
 */
export function compareProportions(
  first: Outcomes,
  second: Outcomes,
  { level = 0.95 }: { level?: number } = {},
): PairedComparison {
  const a = checkedOutcomes('first', first);
  const b = checkedOutcomes('second', second, a.length);
  const wins = a.filter((hit, row) => hit > b[row]!).length;
  const losses = a.filter((hit, row) => hit < b[row]!).length;
  const n = a.length;
  const interval = tangoInterval(wins, losses, n, checkedLevel(level));
  return { estimate: (wins - losses) / n, ...interval, n, p: mcnemarExact(wins, losses) };
}

/**
 * The area under the ROC curve: the chance that a positive row scores higher than a negative row.
 * A tie counts as one half.
 *
 * @example
 * auroc([0.9, 0.5, 0.5], [true, true, false]); // 0.75
 */
export function auroc(scores: ArrayLike<number>, positive: Outcomes): number {
  const values = checked('scores', scores, 'a finite number', Number.isFinite);
  const labels = checkedOutcomes('positive', positive, values.length);
  if (labels.every((label) => label === labels[0]))
    throw new RangeError('AUROC needs at least one positive row and one negative row.');
  return estimateOf(aurocStatistic(values, labels), values.length);
}

/**
 * The mean gap between stated probability and accuracy, over bins of equal width.
 *
 * @example
 * expectedCalibrationError([0.9, 0.9], [true, false]); // 0.4
 */
export function expectedCalibrationError(
  probabilities: ArrayLike<number>,
  correct: Outcomes,
  { bins = 15 }: { bins?: number } = {},
): number {
  const values = checkedProbabilities('probabilities', probabilities);
  const hits = checkedOutcomes('correct', correct, values.length);
  if (!Number.isInteger(bins) || bins < 1 || bins > 1000)
    throw new RangeError(`bins is ${shown(bins)}, but must be a whole number from 1 to 1000.`);
  return estimateOf(eceStatistic(values, hits, { bins, level: 0.95 }), values.length);
}

/**
 * P-values adjusted for multiple tests by Holm's method, in the order given.
 *
 * @example
 * holmCorrection([0.04, 0.01]); // [0.04, 0.02]
 */
export function holmCorrection(pValues: ArrayLike<number>): number[] {
  return holmAdjusted(checkedProbabilities('pValues', pValues));
}

function checked(
  name: string,
  values: ArrayLike<unknown>,
  expected: string,
  isValid: (value: unknown) => boolean,
): number[] {
  if (!Array.isArray(values) && !ArrayBuffer.isView(values))
    throw new TypeError(`${name} is ${shown(values)}, but must be an array.`);
  if (!(values.length > 0)) throw new RangeError(`${name} is empty.`);
  return Array.from(values as ArrayLike<unknown>, (value, row) => {
    if (isValid(value)) return Number(value);
    throw new RangeError(`${name}[${row}] is ${shown(value)}, but must be ${expected}.`);
  });
}

function checkedOutcomes(name: string, values: Outcomes, rows?: number): number[] {
  const isOutcome = (value: unknown): boolean =>
    typeof value === 'boolean' || value === 0 || value === 1;
  const outcomes = checked(name, values, 'true, false, 1 or 0', isOutcome);
  if (rows !== undefined && outcomes.length !== rows)
    throw new RangeError(`${name} has ${outcomes.length} rows, but the first array has ${rows}.`);
  return outcomes;
}

function checkedProbabilities(name: string, values: ArrayLike<number>): number[] {
  const isProbability = (value: unknown): boolean =>
    typeof value === 'number' && value >= 0 && value <= 1;
  return checked(name, values, 'a number from 0 to 1', isProbability);
}

function checkedLevel(level: number): number {
  if (typeof level === 'number' && level >= 0.5 && level <= 0.9999) return level;
  throw new RangeError(`level is ${shown(level)}, but must be from 0.5 to 0.9999, such as 0.95.`);
}

function shown(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 40)) : String(value);
}
