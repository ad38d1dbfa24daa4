import { groupBy } from '../../../core/support/records.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { count, mean, sum } from './arithmetic.js';
import { byFold, riskArea, separation } from './ranks.js';
import { answered, type Formula, type Formulas, type Row, type Weights } from './rows.js';

export const binOf = (row: Row, bins: number): number =>
  Math.max(1, Math.ceil(row.probability! * bins - 1e-9)) - 1;
export const residualOf = (row: Row): number => Number(row.right) - row.probability!;

/** For each bin, its right answers minus its probabilities, as a share of all rows. */
export function gapsOf(rows: Row[], bins: number): (weights: Weights) => number[] {
  const byBin = groupBy(rows.keys(), (at) => binOf(rows[at]!, bins));
  const members = Array.from({ length: bins }, (_, bin) => {
    const places = byBin.get(bin) ?? [];
    const residuals = places.map((at) => residualOf(rows[at]!));
    return { places: new Int32Array(places), residuals: new Float64Array(residuals) };
  });
  return (weights) => {
    const parts = members.map(({ places, residuals }) => totalsOf(places, residuals, weights));
    const total = sum(parts.map(({ weight }) => weight));
    return parts.map(({ residual }) => residual / total);
  };
}

function totalsOf(
  places: Int32Array,
  residuals: Float64Array,
  weights: Weights,
): { weight: number; residual: number } {
  let weight = 0;
  let residual = 0;
  for (let at = 0; at < places.length; at++) {
    weight += weights[places[at]!]!;
    residual += weights[places[at]!]! * residuals[at]!;
  }
  return { weight, residual };
}

function calibrationError(rows: Row[], bins: number): (weights: Weights) => number {
  const gaps = gapsOf(rows, bins);
  return (weights) => sum(gaps(weights).map(Math.abs));
}

export const isRight = (row: Row): boolean => row.right;
const hasConfidence = (row: Row): boolean => row.confidence !== undefined;
const hasDistribution = (row: Row): boolean => row.probabilities !== undefined;
const confidence = (row: Row): number => row.confidence!;
const scored = ({ answered_only }: Measure, row: Row): boolean => !answered_only || answered(row);

/** P(yes) of a noul, which the probability of its answer also gives. */
export function yesOf({ probabilities, probability, answer }: Row): number | undefined {
  if (probabilities) return probabilities[1];
  return probability === undefined || answer === 'yes' ? probability : 1 - probability;
}

export const waitOf = (row: Row): number | undefined =>
  answered(row) ? (row.decision.wait_ms ?? row.decision.latency_ms) : Infinity;

const timeQuantile =
  (quantile: number, timeOf: (row: Row) => number | undefined) => (): Formula => ({
    counts: (row) => timeOf(row) !== undefined,
    quantile,
    of: (row) => timeOf(row)!,
  });

const latencyOf = (row: Row): number | undefined =>
  answered(row) ? row.decision.latency_ms : undefined;

function macroF1(rows: Row[]): (weights: Weights) => number {
  const given = groupBy(rows.keys(), (at) => rows[at]!.answer);
  const options = [...groupBy(rows.keys(), (at) => rows[at]!.label)].map(([option, own]) => [
    own,
    own.filter((at) => rows[at]!.right),
    given.get(option) ?? [],
  ]);
  return (weights) =>
    mean(
      options
        .map((sets) => sets.map((set) => set.reduce((total, at) => total + weights[at]!, 0)))
        .filter(([labelled]) => labelled! > 0)
        .map(([labelled, hits, answers]) => (2 * hits!) / (labelled! + answers!)),
    );
}

/** Rows of equal confidence, from the most confident down. */
export function byConfidence(rows: Row[]): Row[][] {
  return [...groupBy(rows, confidence)].sort(([a], [b]) => b - a).map(([, tied]) => tied);
}

function chanceInTop({ decision, options, label }: Row, k: number): number {
  const given = decision.probabilities!;
  const own = given[options.indexOf(label)]!;
  const places = k - count(given, (p) => p > own);
  return Math.min(1, Math.max(0, places / count(given, (p) => p === own)));
}

/** The metrics of docs/metrics.md that need only one candidate's answers. */
export const ANSWER_FORMULAS: Formulas = {
  accuracy: (measure) => ({ counts: (row) => scored(measure, row), hit: isRight }),
  accuracy_answered: () => ({ counts: answered, hit: isRight }),
  completion: () => ({ hit: answered }),
  recall: (measure) => ({
    counts: (row) => row.label === (measure.option ?? 'yes') && scored(measure, row),
    hit: isRight,
  }),
  precision: ({ option = 'yes' }) => ({
    counts: answered,
    among: (row) => row.answer === option,
    hit: isRight,
  }),
  false_alarm_rate: ({ option = 'yes' }) => ({
    counts: (row) => answered(row) && row.label !== option,
    hit: (row) => row.answer === option,
  }),
  macro_f1: (measure) => ({
    counts: (row) => scored(measure, row),
    weighted: macroF1,
  }),
  mae: () => ({
    counts: answered,
    mean: ({ options, answer, label }) =>
      Math.abs(options.indexOf(answer!) - options.indexOf(label)),
  }),
  top_k_accuracy: ({ k }) => ({
    counts: hasDistribution,
    mean: (row) => chanceInTop(row, k!),
  }),
  auroc: () => ({ counts: hasConfidence, ...separation(isRight, confidence) }),
  auroc_label: () => ({
    counts: (row) => yesOf(row) !== undefined,
    // Rounded, so that 1 − 0.7 ties with 0.3.
    ...separation(
      (row) => row.label === 'yes',
      (row) => Math.round(yesOf(row)! * 1e15),
    ),
  }),
  aurc: () => ({ counts: hasConfidence, weighted: riskArea }),
  tied_at_top() {
    let top = new Set<Row>();
    const tiedIn = (fold: Row[]): Row[] =>
      byConfidence(fold)
        .slice(0, 1)
        .filter(({ length }) => length > 1)
        .flat();
    return {
      counts: hasConfidence,
      fix: (rows) =>
        void (top = new Set(byFold(rows).flatMap((fold) => tiedIn(fold.map((at) => rows[at]!))))),
      hit: (row) => top.has(row),
    };
  },
  ece: ({ bins = 15 }) => ({
    counts: hasConfidence,
    weighted: (rows) => calibrationError(rows, bins),
  }),
  nll: () => ({
    counts: hasDistribution,
    mean: ({ probabilities, options, label }) =>
      -Math.log(Math.max(probabilities![options.indexOf(label)]!, 1e-6)),
  }),
  brier: () => ({
    counts: hasDistribution,
    mean: ({ probabilities, options, label }) =>
      probabilities!.reduce((all, p, at) => all + (p - (options[at] === label ? 1 : 0)) ** 2, 0),
  }),
  latency_p50: timeQuantile(0.5, latencyOf),
  latency_p95: timeQuantile(0.95, latencyOf),
  latency_p99: timeQuantile(0.99, latencyOf),
  wait_p50: timeQuantile(0.5, waitOf),
  wait_p95: timeQuantile(0.95, waitOf),
  wait_p99: timeQuantile(0.99, waitOf),
  cost: () => ({
    counts: (row) => answered(row) && row.decision.cost_usd !== undefined,
    mean: (row) => 1000 * row.decision.cost_usd!,
  }),
  flip_rate({ of: candidate, question }, { spec, rowOf }) {
    const length = (spec.candidates[candidate]!.repeats as number | undefined) ?? spec.repeats;
    const answers = ({ item }: Row): string[] =>
      Array.from({ length }).flatMap(
        (_, repeat) => rowOf(item, { candidate, question: question!, repeat })?.answer ?? [],
      );
    return {
      counts: (row) => answers(row).length > 1,
      hit: (row) => new Set(answers(row)).size > 1,
    };
  },
};
