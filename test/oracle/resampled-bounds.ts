// The jackknife and bootstrap intervals, from their definitions in docs/intervals.md.
import { createHash } from 'node:crypto';
import { count, sum } from '../../src/workflows/verify/independent/arithmetic.js';
import type { Weights } from '../../src/workflows/verify/independent/rows.js';
import type { Pair } from './counted-bounds.js';
import { jackknifeVariance, kishFreedom, unseen, type Design } from './designs.js';
import { ascending, normalCutoff, studentCutoff } from './distributions.js';
import type { Estimate } from './structure.js';

/** The least and the most that a stored number may be. */
export type Range = readonly [number, number];

const STANDARD_ERRORS = 6;
const MODULUS = 2 ** 31 - 1;

const freedomOf = ({ averaged }: Estimate, units: number[][], rows: number): number =>
  averaged ? units.length - 1 : kishFreedom(units, rows);

const kishCount = (masses: number[]): number =>
  sum(masses) ** 2 / sum(masses.map((mass) => mass * mass));

const byUnit = (masses: number[], { units }: Design): number[] =>
  units.map((unit) => unit.reduce((total, row) => total + masses[row]!, 0));

function unseenOf({ masses, isAuroc }: Estimate, design: Design): number {
  const drawn = design.blocks
    ? [design.rows]
    : [design.units.length, ...masses.map((own) => count(byUnit(own, design), Boolean))];
  const share = unseen(Math.min(...drawn, ...masses.map(kishCount)), design);
  return isAuroc ? (share + share ** 2) / 2 : share;
}

/** The bounds of a figure that no row moves. */
export function constantBounds(own: Estimate, design: Design): Pair {
  const missed = unseenOf(own, design);
  return own.range.map((end) => (1 - missed) * own.estimate + missed * end) as Pair;
}

/** No score from 0 to 1 gets a better bound than a perfect one. */
function capped([lower, upper]: Pair, own: Estimate, design: Design): Pair {
  const missed = unseenOf(own, design);
  const isScore = own.range[0] === 0 && own.range[1] === 1;
  return isScore ? [Math.min(lower, 1 - missed), Math.max(upper, missed)] : [lower, upper];
}

export function jackknifeBounds(own: Estimate, design: Design, omissions: number): Pair {
  const {
    estimate,
    range: [floor, ceiling],
  } = own;
  const { rows, level, inflation } = design;
  const units = batched(design.units, omissions);
  const without = units.map(own.omitting());
  const error = Math.sqrt(jackknifeVariance(without));
  if (error <= 1e-11 * Math.abs(estimate)) return constantBounds(own, design);

  const fewest = Math.min(...own.masses.map((masses) => kishCount(byUnit(masses, design))));
  const freedom = Math.max(1, Math.min(freedomOf(own, units, rows), fewest - 1));
  const reach = studentCutoff(level, freedom) * error * Math.sqrt(inflation);
  if (floor === -Infinity) return [estimate - reach, estimate + reach];
  const above = estimate - floor;
  const steps = [-reach, own.skewed ? reach * (1 + reach / (2 * above)) : reach];
  const bounds = steps.map((step) => {
    if (ceiling === Infinity) return floor + Math.exp(Math.log(above) + step / above);
    const [width, share] = [ceiling - floor, above / (ceiling - floor)];
    const logit = Math.log(share / (1 - share)) + step / (width * share * (1 - share));
    return floor + width / (1 + Math.exp(-logit));
  });
  return capped(bounds as Pair, own, design);
}

function batched(units: number[][], most: number): number[][] {
  if (units.length <= most) return units;
  let key = 1;
  const keyed = units.map((unit) => ({ unit, key: (key = (key * 16807) % MODULUS) }));
  const batches = Array.from({ length: most }, (): number[][] => []);
  keyed.sort((a, b) => a.key - b.key).forEach(({ unit }, at) => batches[at % most]!.push(unit));
  return batches.map((batch) => batch.flat());
}

/** Stretches a pair of percentile bounds. `least` is how far each must at least be from the estimate. */
export function widened(bounds: Pair, least: Pair, own: Estimate, design: Design): Pair {
  const { estimate, range } = own;
  const { units, rows, level, inflation } = design;
  const freedom = freedomOf(own, units, rows);
  const stretch =
    (studentCutoff(level, freedom) / normalCutoff(level)) *
    Math.sqrt((inflation * (freedom + 1)) / freedom);
  const lower = estimate - Math.max(least[0], stretch * (estimate - bounds[0]));
  const upper = estimate + Math.max(least[1], stretch * (bounds[1] - estimate));
  return capped([Math.max(range[0], lower), Math.min(range[1], upper)], own, design);
}

export interface Resampling {
  /** The number of resamples to draw here, and the number behind the stored bounds. */
  own: number;
  stored: number;
  seed: string;
}

/**
 * Where the bounds of another percentile bootstrap of the same rows can lie. Two bootstraps differ
 * in the share of resamples beyond a bound, and the arcsine of that share's root has a standard
 * error of ½ √(1/own + 1/stored), whatever the figure's distribution. `replicate` gives what a
 * resample contributes to each bound.
 */
export function bootstrapRanges(
  replicate: (weights: Weights) => Pair,
  { units, rows, level }: Design,
  { own, stored, seed }: Resampling,
): [Range, Range] {
  const unitOf = new Int32Array(rows);
  units.forEach((unit, at) => unit.forEach((row) => (unitOf[row] = at)));
  const [drawn, weights] = [new Int32Array(units.length), new Int32Array(rows)];
  let state = createHash('sha256').update(seed).digest().readInt32BE();
  const replicates = Array.from({ length: own }, () => {
    state = drawInto(drawn, state);
    if (units.length === rows) return replicate(drawn);
    for (let row = 0; row < rows; row++) weights[row] = drawn[unitOf[row]!]!;
    return replicate(weights);
  });
  const angle = Math.asin(Math.sqrt((1 - level) / 2));
  const slack = (STANDARD_ERRORS / 2) * Math.sqrt(1 / own + 1 / stored);
  const rank = (at: number): number => own * Math.sin(Math.min(Math.max(at, 0), Math.PI / 2)) ** 2;
  const lowerRange = (values: number[]): Range => {
    // An undefined resample counts against both bounds.
    const sorted = ascending(values.map((one) => (Number.isFinite(one) ? one : -Infinity)));
    return [
      sorted[Math.floor(rank(angle - slack)) - 1] ?? -Infinity,
      sorted[Math.ceil(rank(angle + slack))] ?? Infinity,
    ];
  };
  const [least, most] = lowerRange(replicates.map(([, upper]) => -upper));
  return [lowerRange(replicates.map(([lower]) => lower)), [-most, -least]];
}

/** Counts draws with replacement, and returns the new state. The analysis uses another generator. */
function drawInto(counts: Int32Array, state: number): number {
  const scale = counts.length / 2 ** 32;
  counts.fill(0);
  for (let draw = 0; draw < counts.length; draw++) {
    // SplitMix: a Weyl sequence, scrambled by the finaliser of MurmurHash3.
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    counts[(((bits ^ (bits >>> 16)) >>> 0) * scale) | 0]!++;
  }
  return state;
}
