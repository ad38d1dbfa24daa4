import type { Figure } from '../../../analysis/summary/figure.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { estimate, type Estimate } from './estimate.js';
import { NotRecomputed, type Context } from './rows.js';

const TOLERANCE = 1e-9;
/** After tempering, rounding decides whether two nearly equal probabilities tie. */
const TEMPERED_RANKS = { metrics: /auroc|aurc/, tolerance: 1e-3 };

const shown = (value: unknown): string => JSON.stringify(value) ?? 'missing';

/** A stored figure, and what it should be a figure of. */
export interface StoredFigure {
  key: string;
  stored: Partial<Figure> | undefined;
  measure: Measure;
  context: Context;
  /** For a declared measure: the level of its bounds, and whether they hold at any stopping time. */
  precision?: { level: number; anytime?: boolean };
}

export const toleranceFor = ({ calibrated, metric }: Measure): number =>
  calibrated && TEMPERED_RANKS.metrics.test(metric) ? TEMPERED_RANKS.tolerance : TOLERANCE;

/** Compares stored values with recomputed ones, by their keys in the summary. */
export class Audit {
  readonly agreed: string[] = [];
  readonly disagreements: { key: string; metric?: string; message: string }[] = [];
  readonly skipped = new Map<string, string>();

  same(key: string, stored: unknown, own: unknown, measure?: Measure): void {
    const wanted = typeof own === 'number' && !Number.isFinite(own) ? null : own;
    const tolerance = measure ? toleranceFor(measure) : TOLERANCE;
    const agrees =
      typeof stored === 'number' && typeof wanted === 'number'
        ? Math.abs(stored - wanted) <= tolerance * Math.max(1, Math.abs(stored))
        : stored === wanted;
    if (agrees) return void this.agreed.push(key);
    const message = `${key} is ${shown(stored)}, but an independent recomputation gives ${shown(wanted)}`;
    this.disagreements.push({ key, metric: measure?.metric, message });
  }

  /** Checks a figure's estimate and `n`. Returns the recomputed estimate, if there is one. */
  figure({ key, stored, measure, context }: StoredFigure): Estimate | undefined {
    if (!stored) return void this.same(key, stored, 'a figure');
    try {
      const own = estimate(measure, context);
      this.same(`${key}.estimate`, stored.estimate, own.estimate, measure);
      this.same(`${key}.n`, stored.n, own.n, measure);
      return own;
    } catch (error) {
      if (!(error instanceof NotRecomputed)) throw error;
      return void this.skipped.set(key, error.message);
    }
  }
}
