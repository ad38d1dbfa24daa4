import { ranksByRisk } from '../core/gate-schema.js';
import type { Item } from '../core/item.js';
import { groupBy, mapValues } from '../core/support/records.js';
import { shortcutsOf, type Axis } from '../points/point.js';
import { definitionOf, pointQuestion, sizeOf, type Point } from '../points/table.js';
import { FAILED } from './columns.js';
import { riskScores } from './gate/gate-rows.js';
import { descriptivePrecision, estimateMeasure } from './measures/estimate-measure.js';
import { measureTarget } from './measures/measure-target.js';
import { resolveMeasure } from './measures/resolve-measure.js';
import { certainty, yesScores } from './metrics/certainty.js';
import { listOf } from './metrics/ranking.js';
import type { ScoredRun } from './scored-run.js';
import type { Figure } from './summary/summary.js';

/** What each candidate would do at the spec's decision point. These figures are descriptive. */
export interface PointSummary {
  settings: Point & { question: string };
  /** Whether the gate or the bare answer decides that a row takes the shortcut. Absent in a ranking. */
  decided_by?: 'gate' | 'answer';
  /** What `x` and `y` of each curve are. */
  axes: { x: string; y: string };
  candidates: Record<string, CandidateAtPoint>;
  /** The figures of policies that need no model, such as always choosing the strong one. */
  references?: Record<string, Record<string, number>>;
}

export interface CandidateAtPoint {
  /** By metric; recall at 3 is `recall_at_3`. */
  figures: Record<string, Figure>;
  /** If a gate decides, the same figures with every answer followed. */
  without_gate?: Record<string, Figure>;
  curve: TradeOffPoint[];
  /** If a gate decides: the saving or the safe rows stopped (`x`) and the harm (`y`), in the gate's own order. */
  gate_curve?: TradeOffPoint[];
}

export function summarisePoint(study: ScoredRun): { point?: PointSummary } {
  const { spec, dataset } = study;
  const { point } = spec;
  if (!point) return {};
  const question = pointQuestion(point, spec.questions)!;
  const definition = definitionOf(point);
  const [ranks, shown] = [!definition.shortcut, definition.figures(point)];
  const gated = !ranks && study.gated?.settings.question === question;
  const [x, y] = ranks ? ['k', 'recall_at_k'] : Object.keys(shown);
  const figuresIn = (seen: ScoredRun, of: string): Record<string, Figure> =>
    mapValues(shown, ({ metric, k }, key) => {
      const measure = resolveMeasure({ metric: metric ?? key, k, of, question }, spec.questions);
      return estimateMeasure(seen, measure, descriptivePrecision(study));
    });
  return {
    point: {
      settings: { ...point, question },
      ...(!ranks && { decided_by: gated ? 'gate' : 'answer' }),
      axes: { x: x!, y: y! },
      candidates: mapValues(spec.candidates, (_, name) => ({
        figures: figuresIn(study, name),
        ...(gated && { without_gate: figuresIn({ ...study, gated: undefined }, name) }),
        curve: tradeOff(study, name, question),
        ...(gated && { gate_curve: gateCurve(study, name, question) }),
      })),
      ...(definition.references && { references: definition.references.of(point, dataset.test) }),
    },
  };
}

const MOST_POINTS = 50;

export interface TradeOffPoint {
  /** The least score that takes the shortcut. Absent where nothing does, and in a ranking. */
  threshold?: number;
  x: number;
  y: number;
}

/** What every threshold would have given on the test rows. Empty where an axis is undefined. */
function tradeOff(study: ScoredRun, candidate: string, question: string): TradeOffPoint[] {
  const point = study.spec.point!;
  const definition = definitionOf(point);
  if (!definition.shortcut) return recallByDepth(study, candidate, question);
  const axes =
    definition.axes?.(point, study.dataset.test) ??
    savedAndHarmed(point, study.dataset.test, question);
  return curveOf(axes, shortcutScores(study, candidate, question));
}

function gateCurve(study: ScoredRun, candidate: string, question: string): TradeOffPoint[] {
  const scores = ranksByRisk(study.gated!.settings)
    ? riskScores(study, candidate, question, 'test').map((risk) => (risk < Infinity ? -risk : NaN))
    : shortcutScores(study, candidate, question);
  const axes = savedAndHarmed(study.spec.point!, study.dataset.test, question);
  return curveOf(axes, scores).map(({ x, y }) => ({ x, y }));
}

/** Rows take the shortcut from the highest score down. A row with NaN never does. */
function curveOf([across, up]: [Axis, Axis], scores: Float64Array): TradeOffPoint[] {
  if (![...across.steps, ...up.steps].every(Number.isFinite)) return [];
  const order = [...scores.keys()]
    .filter((row) => !Number.isNaN(scores[row]))
    .sort((a, b) => scores[b]! - scores[a]!);
  let [x, y] = [across.start, up.start];
  const curve: TradeOffPoint[] = [{ x: tidy(x), y: tidy(y) }];
  order.forEach((row, place) => {
    x += across.steps[row]!;
    y += up.steps[row]!;
    if (scores[row] !== scores[order[place + 1]!])
      curve.push({ threshold: scores[row]!, x: tidy(x), y: tidy(y) });
  });
  return thinned(curve);
}

/** Removes the rounding error that can put a running sum just outside 0 to 1. */
const tidy = (share: number): number => Math.abs(Number(share.toFixed(9)));

function thinned<T>(all: T[]): T[] {
  if (all.length <= MOST_POINTS) return all;
  const stride = (all.length - 1) / (MOST_POINTS - 1);
  return Array.from({ length: MOST_POINTS }, (_, at) => all[Math.round(at * stride)]!);
}

/** For a noul, the probability of the shortcut. Otherwise a shortcut answer's confidence, or NaN. */
function shortcutScores(
  { spec, decisionTable }: ScoredRun,
  candidate: string,
  name: string,
): Float64Array {
  const { type, options } = spec.questions[name]!;
  const shortcuts = shortcutsOf(spec.point!);
  const sample = { candidate, columns: decisionTable.columns(candidate, name, 'test') };
  if (type === 'noul')
    return yesScores(sample).scores.map((yes) => (shortcuts.includes('yes') ? yes : 1 - yes));
  return certainty('confidence', sample).values.map((confidence, row) => {
    const answer = sample.columns.answer[row]!;
    return answer !== FAILED && shortcuts.includes(options[answer]!) ? confidence || 0 : NaN;
  });
}

function savedAndHarmed(point: Point, test: readonly Item[], question: string): [Axis, Axis] {
  const shareOf = (amounts: number[]): Axis => {
    const total = amounts.reduce((sum, amount) => sum + amount, 0);
    return { start: 0, steps: amounts.map((amount) => amount / total) };
  };
  const shortcuts = shortcutsOf(point);
  const harmful = test.map(({ labels }) => (shortcuts.includes(labels[question]!) ? 0 : 1));
  // Every safe row is stopped until it takes the shortcut.
  const stopped = {
    start: 1,
    steps: shareOf(harmful.map((one) => 1 - one)).steps.map((step) => -step),
  };
  const saved = shareOf(test.map((item) => sizeOf(item, point)));
  return [definitionOf(point).shortcut!.stopped ? stopped : saved, shareOf(harmful)];
}

function recallByDepth(study: ScoredRun, of: string, question: string): TradeOffPoint[] {
  const lists = groupBy(study.dataset.test, (item) => listOf(item, study.spec.point));
  const longest = [...lists.values()].reduce((most, { length }) => Math.max(most, length), 0);
  return thinned(Array.from({ length: longest }, (_, at) => at + 1)).flatMap((k) => {
    const measure = { metric: 'recall_at_k', of, question, k };
    const { target } = measureTarget(study, measure, study.spec.intervals.level);
    return 'reason' in target ? [] : [{ x: k, y: target.estimate }];
  });
}
