import type { Figure } from '../../src/analysis/summary/figure.js';
import type { Measure } from '../../src/spec/sections/measure-schema.js';
import { sum } from '../../src/workflows/verify/independent/arithmetic.js';
import {
  pairedBounds,
  proportionBounds,
  quantileBounds,
  wilson,
  type Pair,
} from './counted-bounds.js';
import { designsOf, type Design } from './designs.js';
import { accuracyReach, correctedReplicate } from './ece-bounds.js';
import {
  bootstrapRanges,
  constantBounds,
  jackknifeBounds,
  widened,
  type Range,
} from './resampled-bounds.js';
import type { Estimate } from './structure.js';

/** How many rows a figure's resamples may draw in all, and the fewest resamples. */
export const EFFORT = {
  declared: { rows: 3e6, least: 1000 },
  descriptive: { rows: 2e5, least: 200 },
};

export interface Precision {
  level: number;
  /** The bounds must hold at any stopping time. */
  anytime?: boolean;
  effort: (typeof EFFORT)['declared'];
}

export interface Checked extends Precision {
  seed: string;
  stored: Partial<Figure>;
  own: Estimate;
  measure: Measure;
}

type Ranges = [lower: Range, upper: Range];

const exactly = ([lower, upper]: Pair): Ranges => [
  [lower, lower],
  [upper, upper],
];

/** Where each stored bound must lie. Undefined if its method has no second implementation. */
export function rangesOf(checked: Checked): Ranges | undefined {
  const { stored, own, measure, level } = checked;
  // Which kinds of candidate are trained is the one fact that is taken from the stored figure.
  const designs = designsOf(own, level, stored.allows_for?.includes('training') ? 2 : 1);
  if (measure.interval === 'bootstrap') return plainRanges(checked, designs[0]!);
  if (own.n > 1 && designs.some(({ units }) => units.length === 1)) return undefined;
  const all = designs.map((design) => rangesUnder(checked, design, designs[0]!));
  if (!all.every((ranges) => ranges !== undefined)) return undefined;
  const outermost = (bound: 0 | 1, pick: typeof Math.min): Range => [
    withAnotherRow(pick(...all.map((ranges) => ranges[bound][0])), own.range[bound], own),
    withAnotherRow(pick(...all.map((ranges) => ranges[bound][1])), own.range[bound], own),
  ];
  return [outermost(0, Math.min), outermost(1, Math.max)];
}

/** A share of a total size, after adding four rows of three times the largest size whose own value is `end`. */
function withAnotherRow(share: number, end: number, { sized, masses }: Estimate): number {
  if (!sized) return share;
  const [total, largest] = [sum(masses[0]!), 12 * masses[0]!.reduce((a, b) => Math.max(a, b))];
  return (share * total + end * largest) / (total + largest);
}

function plainRanges(checked: Checked, design: Design): Ranges | undefined {
  const { stored, own, level } = checked;
  const isLoneProportion = own.hits?.length === 1 && design.units.length === own.n;
  if (isLoneProportion) return exactly(wilson(sum(own.hits![0]!), own.n, level));
  const isBootstrap = stored.method === 'bootstrap' || stored.method === 'bias-corrected bootstrap';
  return isBootstrap ? percentileRanges(checked, design, design) : undefined;
}

function rangesUnder(checked: Checked, design: Design, declared: Design): Ranges | undefined {
  const { stored, own, measure } = checked;
  const { interval, over } = measure;
  const [first, second] = own.hits ?? [];
  if (interval !== 'jackknife' && interval !== 'widened' && (first || own.quantile)) {
    if (first && !second) return exactly(proportionBounds(first, design, interval === 'score'));
    if (interval === 'exact') return undefined;
    if (first) return exactly(pairedBounds(first, second!, over !== undefined, design));
    return exactly(quantileBounds(own.quantile!.values, own.quantile!.share, own.estimate, design));
  }
  if (stored.method === 'none') return undefined;
  if (own.smooth && interval !== 'widened')
    return exactly(jackknifeBounds(own, design, Math.min(4000, stored.resamples ?? Infinity)));
  const leastUpper = own.leastUpper(design);
  const raised = ([lower, upper]: Pair): Pair => [lower, Math.max(upper, leastUpper)];
  if (stored.method === 'sample size') return exactly(raised(constantBounds(own, design)));

  const ranges = percentileRanges(checked, design, declared);
  if (!ranges) return undefined;
  const least: Pair = own.calibration ? accuracyReach(own.calibration.rows, design) : [0, 0];
  const [low, high] = [0, 1].map((end) =>
    raised(widened([ranges[0][end]!, ranges[1][end]!], least, own, design)),
  );
  return [
    [low![0], high![0]],
    [low![1], high![1]],
  ];
}

/** The bias correction of an ECE always uses the declared groups, whatever is resampled. */
function percentileRanges(
  { stored, own, effort, seed }: Checked,
  design: Design,
  declared: Design,
): Ranges | undefined {
  const { estimate, range, calibration } = own;
  if (stored.resamples === undefined || (own.biased && !calibration)) return undefined;
  const count = Math.max(effort.least, Math.min(2 * effort.least, Math.round(effort.rows / own.n)));
  const replicate = calibration
    ? correctedReplicate(calibration.rows, calibration.bins, declared)
    : (weights: Int32Array): Pair => Array<number>(2).fill(own.on(weights)) as Pair;
  const [lower, upper] = bootstrapRanges(replicate, design, {
    own: count,
    stored: stored.resamples,
    seed,
  });
  const clipped = ([least, most]: Range, from: number, to: number): Range => [
    Math.max(from, Math.min(to, least)),
    Math.max(from, Math.min(to, most)),
  ];
  return calibration
    ? [clipped(lower, range[0], estimate), clipped(upper, estimate, range[1])]
    : [clipped(lower, ...range), clipped(upper, ...range)];
}
