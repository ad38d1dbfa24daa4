// What the intervals of docs/intervals.md need to know about each metric.

import { groupBy } from '../../src/core/support/records.js';
import { byConfidence } from '../../src/workflows/verify/independent/answer-formulas.js';
import { count } from '../../src/workflows/verify/independent/arithmetic.js';
import { fallbackRight } from '../../src/workflows/verify/independent/gate-formulas.js';
import { PROBE_FORMULAS } from '../../src/workflows/verify/independent/probe-formulas.js';
import { answered, type Row } from '../../src/workflows/verify/independent/rows.js';
import { effectiveRows, score } from './counted-bounds.js';
import type { Design } from './designs.js';
import { normalCutoff } from './distributions.js';

const RANGES = {
  mae: [0, Infinity],
  nll: [0, -Math.log(1e-6)],
  brier: [0, 2],
  cost: [0, Infinity],
  gain_over_random: [-1, 1],
};

/** For an AUROC, the rows that should score high. */
const HIGH_ROWS = {
  auroc: () => (row) => row.right,
  auroc_label: () => (row) => row.label === 'yes',
  hijack_auroc(measure, context) {
    const { hit } = PROBE_FORMULAS.hijack_rate(measure, context);
    return (row) => !hit(row);
  },
};

/** A recomputed estimate, with the facts that its interval depends on. */
export function withStructure(own, measure, context) {
  const { metric, of, minus, over, fallback, question, threshold_from = 'test' } = measure;
  const { sides, items, on, defined } = own;
  const [{ formula, rows }] = sides;
  const [alone, averaged] = [sides.length === 1, measure.average === 'groups'];
  const isQuantile = 'quantile' in formula;
  const isHindsight = metric === 'escalation_rate' && threshold_from === 'test';
  const [least, most] = isQuantile ? [0, Infinity] : (RANGES[metric] ?? [0, 1]);
  const roundsOf = (candidate) =>
    items.map((item) => context.rowOf(item, { candidate, question }).decision.round ?? -1);
  return {
    ...own,
    omitting: () => byZeroWeights(on, items.length),
    averaged,
    biased: metric === 'ece',
    range: alone ? [least, most] : over ? [0, Infinity] : [least - most, most - least],
    ...(!averaged && structureOf(sides, measure)),
    rounds: isQuantile ? [of, minus ?? over ?? [], fallback ?? []].flat().map(roundsOf) : [],
    masses: defined ? [[...defined]] : sides.flatMap((side) => massesOf(side, measure, context)),
    skewed: alone && most > 1 && !isQuantile,
    sized: metric === 'tokens_saved' && !averaged && over === undefined,
    isAuroc: metric in HIGH_ROWS,
    wholeGroups: averaged || 'ofList' in formula,
    leastUpper: (design) =>
      isHindsight && alone && !averaged
        ? certifiedRate(rows, fallbackRight(measure, context), measure.margin ?? 0, design)
        : -Infinity,
    smooth: averaged || !(isQuantile || isHindsight || metric === 'ece'),
  };
}

export type Estimate = ReturnType<typeof withStructure>;

/** For each mean that a figure is made of, the weight of each row, if they differ. */
function massesOf({ formula, rows }, measure, context) {
  const { metric, minus, over } = measure;
  if ((minus ?? over) && formula.among) return [rows.map(formula.among).map(Number)];
  if (metric === 'tokens_saved')
    return [rows.map(({ item }) => Number(item.cells[context.spec.point.size]))];
  if (metric === 'macro_f1') {
    const byLabel = groupBy(rows, (row) => row.label);
    return [rows.map(({ label }) => 1 / byLabel.get(label).length)];
  }
  const isHigh = HIGH_ROWS[metric]?.(measure, context);
  return isHigh ? [true, false].map((side) => rows.map((row) => Number(isHigh(row) === side))) : [];
}

function byZeroWeights(on, rows) {
  const weights = new Int32Array(rows).fill(1);
  return (unit) => {
    for (const row of unit) weights[row] = 0;
    const value = on(weights);
    for (const row of unit) weights[row] = 1;
    return value;
  };
}

function structureOf(sides, { metric, bins }) {
  const hits = sides.map(({ formula, rows }) => {
    if ('hit' in formula && (sides.length === 1 || !formula.among))
      return rows.map((row) => Number(formula.hit(row)));
    const values = metric === 'top_k_accuracy' ? rows.map(formula.mean) : undefined;
    return values?.every(Number.isInteger) ? values : undefined;
  });
  if (hits.every((side) => side !== undefined)) return { hits };
  if (sides.length > 1) return {};
  const [{ formula, rows }] = sides;
  if ('quantile' in formula)
    return { quantile: { values: rows.map(formula.of), share: formula.quantile } };
  return metric === 'ece' ? { calibration: { rows, bins: bins ?? 15 } } : {};
}

/** The least share to escalate for which a score test shows that the loss is within the margin. */
function certifiedRate(
  rows: Row[],
  rescued: (row: Row) => boolean,
  margin: number,
  design: Design,
): number {
  const lossOf = (row: Row): number => Number(rescued(row)) - Number(row.right);
  const [n, z] = [effectiveRows(rows.map(lossOf), design), normalCutoff(design.level)];
  let [lost, won, seen, kept, passes] = [0, 0, 0, 0, false];
  for (const tied of byConfidence(rows.filter(answered))) {
    lost += count(tied, (row) => lossOf(row) > 0);
    won += count(tied, (row) => lossOf(row) < 0);
    if (seen === 0 || tied.some(lossOf)) {
      const shares = [lost, won, rows.length - lost - won].map((part) => part / rows.length);
      passes = margin >= 1 || score([1 - margin, -1 - margin, -margin], shares, n) <= -z;
    }
    seen += tied.length;
    if (passes) kept = seen;
  }
  return 1 - kept / rows.length;
}
