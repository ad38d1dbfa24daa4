import { groupBy } from '../../../core/support/records.js';
import { sum } from './arithmetic.js';
import type { Weights } from './formula.js';
import type { Row } from './rows.js';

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

export function calibrationError(rows: Row[], bins: number): (weights: Weights) => number {
  const gaps = gapsOf(rows, bins);
  return (weights) => sum(gaps(weights).map(Math.abs));
}
