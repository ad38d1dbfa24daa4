import {
  binOf,
  gapsOf,
  residualOf,
} from '../../src/workflows/verify/independent/answer-formulas.js';
import { mean, sum } from '../../src/workflows/verify/independent/arithmetic.js';
import type { Row, Weights } from '../../src/workflows/verify/independent/rows.js';
import { proportionBounds, type Pair } from './counted-bounds.js';
import type { Design } from './designs.js';
import { normalCutoff } from './distributions.js';

/** What a resample contributes to each bound, with the bias correction of docs/intervals.md. */
export function correctedReplicate(
  rows: Row[],
  bins: number,
  { units, level }: Design,
): (weights: Weights) => Pair {
  const gapsAt = gapsOf(rows, bins);
  const gaps = gapsAt(new Int32Array(rows.length).fill(1));
  const [seen, calibrated] = [gaps.map(() => 0), gaps.map(() => 0)];
  for (const unit of units) {
    const parts = gaps.map((gap) => -gap * unit.length);
    for (const row of unit.map((at) => rows[at]!)) {
      parts[binOf(row, bins)]! += residualOf(row);
      calibrated[binOf(row, bins)]! +=
        (row.probability! * (1 - row.probability!)) / rows.length ** 2;
    }
    parts.forEach((part, bin) => (seen[bin]! += (part / rows.length) ** 2));
  }
  const z = normalCutoff(level);
  const variances = seen.map((variance, bin) => Math.max(variance, calibrated[bin]!));
  const clear = gaps.map((gap, bin) => (gap ** 2 > z ** 2 * variances[bin]! ? gap : 0));
  const shortfall = (all: number, shown: number): number => z * (Math.sqrt(all) - Math.sqrt(shown));
  const overall = shortfall(sum(variances), sum(seen));
  const byBin = gaps.map((gap, bin) =>
    clear[bin] ? 0 : Math.min(Math.abs(gap), shortfall(variances[bin]!, seen[bin]!)),
  );
  const estimate = sum(gaps.map(Math.abs));
  return (weights) => {
    const noise = gapsAt(weights).map((gap, bin) => gap - gaps[bin]!);
    const added = sum(clear.map((gap, bin) => Math.abs(gap + noise[bin]!) - Math.abs(gap)));
    const signed = sum(gaps.map((gap, bin) => Math.sign(gap) * noise[bin]!));
    return [estimate - Math.max(overall, sum(byBin)) - added, estimate + overall - signed];
  };
}

/** How far the gap from mean probability to accuracy can shrink and grow within accuracy's interval. */
export function accuracyReach(rows: Row[], design: Design): Pair {
  const right = rows.map((row) => Number(row.right));
  const stated = mean(rows.map((row) => row.probability!));
  const [lower, upper] = proportionBounds(right, design);
  const gap = (accuracy: number): number => Math.abs(stated - accuracy);
  const nearest = Math.min(upper, Math.max(lower, stated));
  return [gap(mean(right)) - gap(nearest), Math.max(gap(lower), gap(upper)) - gap(mean(right))];
}
