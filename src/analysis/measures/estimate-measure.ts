import { explained, note, type Note } from '../../core/note.js';
import { isWithin } from '../../core/policy.js';
import { atLeast, count } from '../../core/support/format.js';
import { gatedPoint, termsOf } from '../../points/table.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { seededRandom } from '../../stats/random.js';
import { noBounds } from '../intervals/interval.js';
import { measureBounds } from '../intervals/measure-bounds.js';
import { metricOf } from '../metrics/table.js';
import { readsTiers, type ScoredRun } from '../scored-run.js';
import { sequenceBounds } from '../sequential/measure-series.js';
import type { Figure, MeasureResult } from '../summary/summary.js';
import { candidatesOf, measureTarget } from './measure-target.js';

export type Estimate = Figure & Pick<MeasureResult, 'parts'>;

export type Precision = Pick<ResolvedSpec['intervals'], 'level' | 'resamples'> & {
  /** The bounds must hold at any stopping time. */
  anytime?: true;
};

/**
 * No verdict depends on a descriptive figure, so its bootstrap is limited to this many row draws.
 */
const MAX_DRAWS = 10_000_000;
const MIN_RESAMPLES = 200;

export function descriptivePrecision({ spec, dataset }: ScoredRun): Precision {
  const { level, resamples } = spec.intervals;
  const affordable = Math.floor(MAX_DRAWS / dataset.test.length / 100) * 100;
  return { level, resamples: Math.min(resamples, Math.max(MIN_RESAMPLES, affordable)) };
}

/** The figure of a measure whose defaults are filled in. */
export function estimateMeasure(
  study: ScoredRun,
  measure: Measure,
  precision: Precision,
): Estimate {
  const { level, resamples } = precision;
  const { rows, groups, target, parts, notes } = measureTarget(study, measure, level);
  // The seed depends only on the metric, so adding measures or reordering candidates changes no
  // interval.
  const random = seededRandom(study.spec.seed, 'bootstrap', measure.metric);
  const plan = { rows: rows.length, groups, resamples, level, random };
  const {
    reason,
    notes: cautions,
    ...bounds
  } = 'reason' in target
    ? noBounds(target.reason)
    : precision.anytime
      ? sequenceBounds(study, measure, level)
      : measureBounds(study, measure, target, rows, plan);
  return {
    estimate: 'reason' in target ? null : target.estimate,
    ...bounds,
    n: rows.length,
    ...(groups && { groups: groups.count }),
    unit: measure.over === undefined ? metricOf(measure).unit : 'ratio',
    ...explained(reason, [...notes, ...cautions]),
    ...(parts && { parts }),
    ...uncertifiedGate(study, measure),
    ...(leadsOverLimit(study, measure) && { over_limit: measure.of }),
  };
}

/** Gates are compared at the same limit, so one that broke it on the test rows had an advantage. */
function leadsOverLimit(study: ScoredRun, measure: Measure): boolean {
  if ((measure.minus ?? measure.over) === undefined || !readsTiers(study, measure)) return false;
  const { settings } = study.gated!;
  const point = gatedPoint(study.spec, settings);
  const terms = point && termsOf(point);
  const limits = [
    [terms?.harm.metric, settings.max_harm],
    [terms?.stopped?.metric, settings.max_stopped],
    ['selective_error', settings.max_error],
  ] as const;
  return limits.some(([metric, limit]) => {
    if (metric === undefined || limit === undefined) return false;
    const limited = { metric, of: measure.of, question: settings.question };
    const { target } = measureTarget(study, limited, study.spec.intervals.level);
    return !('reason' in target) && !isWithin(target.estimate, limit);
  });
}

/**
 * A gate with too few calibration rows acts on nothing, however good its candidate is. A figure of
 * such a gate describes the size of the split, so it must not decide a verdict.
 */
export function uncertifiedGate(study: ScoredRun, measure: Measure): Pick<Figure, 'uncertified'> {
  if (!readsTiers(study, measure)) return {};
  const rows = study.dataset.calibration.length;
  const [uncertified] = candidatesOf(measure)
    .map((candidate) => ({
      candidate,
      rows,
      rows_needed: study.gated!.of(candidate).rows_needed ?? 0,
    }))
    .sort((a, b) => b.rows_needed - a.rows_needed);
  return uncertified!.rows_needed > 0 ? { uncertified } : {};
}

export function tooFewRowsNote({
  candidate,
  rows,
  rows_needed,
}: NonNullable<Figure['uncertified']>): Note {
  const given = rows === 0 ? 'without' : `on ${count(rows)}`;
  const says = `The gate of ${candidate} cannot be certified ${given} calibration rows. About ${atLeast(rows_needed)} would do.`;
  return note('uncertified', says, { rows, rows_needed });
}
