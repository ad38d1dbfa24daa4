import type { Item } from '../../core/item.js';
import { explained } from '../../core/note.js';
import { eceFloor } from '../../stats/ece-floor.js';
import { probabilityBin } from '../../stats/ece-statistic.js';
import { riskCoverageCurve } from '../../stats/risk-coverage.js';
import { rocCurve } from '../../stats/roc-curve.js';
import { selectRows, type Columns } from '../columns.js';
import { foldsOf, measureTarget } from '../measures/measure-target.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import { certainty } from '../metrics/certainty.js';
import { ranksWithinFolds } from '../metrics/confidence-ranking.js';
import { CERTAINTY } from '../metrics/metric.js';
import { wholeWaits } from '../metrics/time-and-cost.js';
import type { ScoredRun } from '../scored-run.js';
import {
  DIAGNOSTIC_METRICS,
  type ConfidentError,
  type Confusion,
  type DiagnosticMetric,
  type Diagnostics,
  type OptionFigures,
  type PointFigure,
  type ReliabilityBin,
  type WaitPoint,
} from '../summary/diagnostics.js';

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

/** The `most` wrong answers of highest confidence. Ties keep the order of the items. */
function confidentErrors(
  columns: Columns,
  items: readonly Item[],
  options: readonly string[],
  most: number,
): ConfidentError[] {
  const found: ConfidentError[] = [];
  items.forEach(({ id }, row) => {
    const given = columns.confidence[row]!;
    const confidence = Number.isNaN(given) ? columns.probability[row]! : given;
    if (columns.right[row] || Number.isNaN(confidence)) return;
    const place = found.findLastIndex((error) => error.confidence >= confidence) + 1;
    if (place >= most) return;
    found.splice(place, 0, { id, answer: options[columns.answer[row]!] ?? null, confidence });
    found.splice(most);
  });
  return found;
}

/** In thousandths. The steps are finest in the tail, where budgets are set. */
const STEPS = [
  ...Array.from({ length: 46 }, (_, at) => at * 20),
  ...[910, 920, 930, 940, 950],
].concat([960, 970, 980, 990, 995, 999, 1000]);

/**
 * Points on the distribution of the whole wait, which is what a budget is judged on. A failure
 * never arrives, so the last share falls short of 1. Empty where no latency is known.
 */
function waitDistribution(candidate: string, columns: Columns): WaitPoint[] {
  const found = wholeWaits(candidate, columns);
  if ('reason' in found) return [];
  const all = found.waits.length;
  const arrived = found.waits.filter(Number.isFinite).sort();
  if (arrived.length === 0) return [];
  const ranks = STEPS.map((step) =>
    Math.min(arrived.length, Math.max(1, Math.ceil((step * all) / 1000))),
  );
  return [...new Set(ranks)].map((rank) => [arrived[rank - 1]!, rank / all]);
}

/** The bins of `ece`, on the same rows. Empty bins are left out. */
export function reliabilityBins(columns: Columns, bins = 15): ReliabilityBin[] {
  const sums = Array.from({ length: bins }, () => ({ n: 0, probability: 0, right: 0 }));
  columns.probability.forEach((given, row) => {
    const probability = Number.isNaN(given) ? columns.confidence[row]! : given;
    if (Number.isNaN(probability)) return;
    const sum = sums[probabilityBin(probability, bins)]!;
    sum.n++;
    sum.probability += probability;
    sum.right += columns.right[row]!;
  });
  return sums
    .map(({ n, probability, right }, bin) => ({
      lower: bin / bins,
      upper: (bin + 1) / bins,
      n,
      probability: probability / n,
      accuracy: right / n,
    }))
    .filter(({ n }) => n > 0);
}

function optionFigures(columns: Columns, options: readonly string[]): OptionFigures[] {
  const counts = options.map((option) => ({ option, support: 0, given: 0, hits: 0 }));
  columns.label.forEach((label, row) => {
    const answer = columns.answer[row]!;
    if (label >= 0) counts[label]!.support++;
    if (answer >= 0) counts[answer]!.given++;
    if (columns.right[row]) counts[label]!.hits++;
  });
  return counts
    .filter(({ support, given }) => support + given > 0)
    .map(({ option, support, given, hits }) => ({
      option,
      support,
      given,
      recall: support > 0 ? hits / support : null,
      precision: given > 0 ? hits / given : null,
      f1: (2 * hits) / (support + given),
      ...(support === 0 && { reason: 'No row has this label.' }),
      ...(given === 0 && { reason: 'It was never the answer.' }),
    }));
}

/** Equal counts follow the order of the options, so that row order does not matter. */
export function mostConfused(
  columns: Columns,
  options: readonly string[],
  most: number,
): Confusion[] {
  const counts = new Map<number, number>();
  columns.label.forEach((label, row) => {
    const answer = columns.answer[row]!;
    if (label < 0 || answer < 0 || answer === label) return;
    const pair = label * options.length + answer;
    counts.set(pair, (counts.get(pair) ?? 0) + 1);
  });
  return [...counts]
    .sort(([pairA, a], [pairB, b]) => b - a || pairA - pairB)
    .slice(0, most)
    .map(([pair, n]) => ({
      label: options[Math.floor(pair / options.length)]!,
      answer: options[pair % options.length]!,
      n,
    }));
}
