import { explained } from '../../core/note.js';
import { eceFloor } from '../../stats/ece-floor.js';
import { riskCoverageCurve } from '../../stats/risk-coverage-curve.js';
import { rocCurve } from '../../stats/roc-curve.js';
import { selectRows } from '../columns.js';
import { foldsOf, measureTarget } from '../measures/measure-target.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import { certainty } from '../metrics/certainty.js';
import { CERTAINTY } from '../metrics/needs.js';
import { ranksWithinFolds } from '../metrics/within-folds.js';
import type { ScoredRun } from '../scored-run.js';
import {
  DIAGNOSTIC_METRICS,
  type DiagnosticMetric,
  type Diagnostics,
  type PointFigure,
} from '../summary/diagnostics.js';
import { confidentErrors } from './confident-errors.js';
import { mostConfused, optionFigures } from './option-figures.js';
import { reliabilityBins } from './reliability-bins.js';
import { waitDistribution } from './wait-distribution.js';

const BINS = 15;
const CURVE_POINTS = 100;
const CONFUSED_PAIRS = 10;
const LISTED_ERRORS = 25;

/** Takes no resamples, so it stays cheap on a large study. */
export function diagnose(study: ScoredRun, candidate: string, question: string): Diagnostics {
  const all = study.decisionTable.columns(candidate, question, 'test');
  const rows = all.label.map((_, row) => row).filter((row) => CERTAINTY.met(all, row));
  const columns = selectRows(all, rows);
  const probability = certainty('probability', { candidate, columns }).values;
  const confidence = certainty('confidence', { candidate, columns }).values;
  const { options } = study.spec.questions[question]!;

  const figures = Object.fromEntries(
    DIAGNOSTIC_METRICS.map((metric) => [metric, pointFigure(study, metric, candidate, question)]),
  ) as Record<DiagnosticMetric, PointFigure>;
  const reliability = reliabilityBins(columns, BINS);
  const gaps = reliability.map((bin) => bin.n * Math.abs(bin.accuracy - bin.probability));
  const ece = gaps.reduce((sum, gap) => sum + gap, 0) / rows.length;
  const floor = eceFloor(probability, BINS);
  return {
    ...figures,
    ece_at_floor: rows.length > 0 ? ece <= floor.mean + 2 * floor.deviation + 1e-12 : null,
    reliability,
    risk_coverage: riskCoverageCurve(confidence, columns.right, CURVE_POINTS),
    options: optionFigures(all, options),
    confusions: mostConfused(all, options, CONFUSED_PAIRS),
    roc: rocCurve(ranksWithinFolds(confidence, foldsOf(study, rows)), columns.right, CURVE_POINTS),
    waits: waitDistribution(candidate, all),
    confident_errors: confidentErrors(all, study.dataset.test, options, LISTED_ERRORS),
  };
}

function pointFigure(study: ScoredRun, metric: string, of: string, question: string): PointFigure {
  const { questions, intervals } = study.spec;
  const measure = resolveMeasure({ metric, of, question }, questions);
  const { rows, target, notes } = measureTarget(study, measure, intervals.level);
  return 'reason' in target
    ? { estimate: null, n: rows.length, ...explained(target.reason, notes) }
    : { estimate: target.estimate, n: rows.length, ...explained(undefined, notes) };
}
