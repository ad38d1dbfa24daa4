import { mapValues } from '../../core/support/records.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { estimateMeasure } from '../measures/estimate-measure.js';
import type { ScoredRun } from '../scored-run.js';
import { isCutShort } from '../sequential/obstacles.js';
import type { Figure, Variation } from '../summary/summary.js';
import { judge } from './judge.js';
import { precisionOf } from './verdicts.js';

/**
 * Use the declared number of resamples, so that noise does not change a verdict, unless the study
 * is very large.
 */
const MAX_DRAWS = 50_000_000;
const MIN_RESAMPLES = 200;

/** Another way to compute a measure. */
export interface Variant {
  measure: Measure;
  keep?: ScoredRun['keep'];
  /** Replaces the run's decisions. */
  columns?: ScoredRun['decisionTable']['columns'];
}

/** The verdict of a hypothesis if some of its measures were computed in another way. */
export function rejudge(
  study: ScoredRun,
  hypothesis: string,
  declared: Record<string, Figure>,
  variants: Record<string, Variant>,
): Omit<Variation, 'change'> {
  const affordable = Math.max(MIN_RESAMPLES, Math.floor(MAX_DRAWS / study.dataset.test.length));
  const figures = mapValues(variants, ({ measure, keep, columns }, name) => {
    const own = precisionOf(study.spec, name, isCutShort(study, measure));
    const precision = { ...own, resamples: Math.min(own.resamples, affordable) };
    const decisionTable = { ...study.decisionTable, ...(columns && { columns }) };
    return estimateMeasure({ ...study, decisionTable, keep }, measure, precision);
  });
  const isDifference = (name: string): boolean => variants[name]!.measure.minus !== undefined;
  return {
    verdict: judge(study.spec.hypotheses[hypothesis]!, { ...declared, ...figures }).verdict,
    measures: mapValues(figures, ({ estimate, lower, upper, n }) => ({
      estimate,
      lower,
      upper,
      n,
    })),
    sign_changes: Object.keys(figures).filter(
      (name) => isDifference(name) && opposed(figures[name]!.estimate, declared[name]!.estimate),
    ),
  };
}

function opposed(a: number | null, b: number | null): boolean {
  return a !== null && b !== null && a * b < 0 && Math.min(Math.abs(a), Math.abs(b)) > 1e-12;
}
