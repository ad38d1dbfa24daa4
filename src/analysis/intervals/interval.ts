import { note, type Note } from '../../core/note.js';
import { bootstrapInterval, type BootstrapPlan } from '../../stats/bootstrap-interval.js';
import type { Design } from '../../stats/design.js';
import type { Statistic } from '../../stats/statistic.js';
import type { Figure } from '../summary/summary.js';

/** A figure whose interval is wanted, with what its metric knows about its structure. */
export interface Target {
  statistic: Statistic;
  estimate: number;
  range: readonly [number, number];
  /** For a proportion, its hits; for a difference of two, also those that are subtracted. */
  proportion?: { hits: Uint8Array; minus?: Uint8Array };
  /** For a ratio of two proportions, the hits of each. */
  ratio?: { hits: Uint8Array; over: Uint8Array };
  /** For a quantile, the values that it is taken from. */
  quantile?: { values: Float64Array; share: number };
  /** For a calibration error, which answers were right and the mean probability that they had. */
  calibration?: { right: Uint8Array; probability: number };
  /** For a figure that is biased downward: the least that its upper bound may be. */
  leastUpper?: (design: Design) => number;
  /**
   * For each mean that the figure is made of, the weight of each row, if they differ. An AUROC has
   * one list for each class. The list with the fewest effective units limits the precision.
   */
  rowWeights?: ArrayLike<number>[];
  /** For a share of a total size: the part of the total that rows which the sample missed could be. */
  unseenPart?: number;
  /** For a share of a bill: what each row cost, and how much of that is saved. */
  savings?: Record<'bill' | 'saved', Float64Array>;
  /** It is an AUROC, or a comparison of two. */
  isAuroc?: boolean;
}

export type IntervalPlan = BootstrapPlan & Design;

export interface Bounds extends Pick<
  Figure,
  'lower' | 'upper' | 'method' | 'resamples' | 'allows_for'
> {
  reason?: Note;
  notes: Note[];
}

export function noBounds(reason: Note): Bounds {
  return { lower: null, upper: null, method: 'none', reason, notes: [] };
}

/** `cause` completes "There is no interval". */
export const noInterval = (code: string, cause: string): Bounds =>
  noBounds(note(code, `There is no interval${cause}.`, { about: 'interval' }));

export const CONSTANT = noInterval('constant', ', since resampling does not move the figure');

/** The percentile bootstrap. It is undefined if the resamples do not vary. */
export function percentileBounds(
  { statistic, estimate, range }: Target,
  plan: BootstrapPlan,
): Bounds | undefined {
  const { resamples } = plan;
  const found = bootstrapInterval(statistic, plan);
  const undefinedIn = `undefined in ${found.undefinedResamples} of ${resamples} resamples`;
  if (!Number.isFinite(found.lower) || !Number.isFinite(found.upper)) {
    return noInterval('undefined_resamples', `, since the figure is ${undefinedIn}`);
  }
  if (found.collapsed) return undefined;

  const notes: Note[] = [];
  if (found.undefinedResamples > 0) {
    const says = `The figure is ${undefinedIn}, which count against both bounds.`;
    notes.push(
      note('undefined_resamples', says, { about: 'interval', resamples: found.undefinedResamples }),
    );
  }
  // A correction can move a whole interval past its estimate.
  const lower = statistic.corrected ? Math.min(found.lower, estimate) : found.lower;
  const upper = statistic.corrected ? Math.max(found.upper, estimate) : found.upper;
  return {
    lower: Math.max(range[0], lower),
    upper: Math.min(range[1], upper),
    method: statistic.corrected ? 'bias-corrected bootstrap' : 'bootstrap',
    resamples,
    notes,
  };
}
