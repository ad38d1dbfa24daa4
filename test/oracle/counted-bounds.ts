// The default intervals of proportions and quantiles, from their definitions in docs/intervals.md.
import { count, crossing, mean, sum } from '../../src/workflows/verify/independent/arithmetic.js';
import { jackknifeVariance, kishFreedom, unseen, type Design } from './designs.js';
import {
  ascending,
  betaCdf,
  normalCutoff,
  quantileOfSorted,
  studentCutoff,
} from './distributions.js';

/** A bound that does not exist is infinite. */
export type Pair = [lower: number, upper: number];

const isGrouped = ({ units, rows, blocks }: Design): boolean => !blocks && units.length < rows;

export function effectiveRows(values: number[], design: Design): number {
  const { units, rows, level, inflation } = design;
  if (units.length === rows) return rows / inflation;
  if (new Set(values).size === 1) return (isGrouped(design) ? units.length : rows) / inflation;
  const total = sum(values);
  const without = (unit: number[]): number =>
    (total - sum(unit.map((row) => values[row]!))) / (rows - unit.length);
  const byRow = jackknifeVariance(values.map((_, row) => without([row])));
  const effect = Math.max(1, jackknifeVariance(units.map(without)) / byRow);
  const cutoffs = studentCutoff(level, rows - 1) / studentCutoff(level, kishFreedom(units, rows));
  return (rows * cutoffs ** 2) / effect / inflation;
}

/** The two roots p of (hits/n − p)² = z² p (1 − p) / n. */
export function wilson(hits: number, n: number, level: number): Pair {
  const z = normalCutoff(level);
  const [a, b, c] = [n + z * z, -(2 * hits + z * z), (hits * hits) / n];
  const root = Math.sqrt(b * b - 4 * a * c);
  return [(-b - root) / (2 * a), (-b + root) / (2 * a)];
}

function clopperPearson(hits: number, n: number, level: number): Pair {
  const quantile = (share: number, a: number, b: number): number =>
    crossing((p) => betaCdf(p, a, b) - share, 0, 1);
  return [
    hits === 0 ? 0 : quantile((1 - level) / 2, hits, n - hits + 1),
    hits === n ? 1 : quantile((1 + level) / 2, hits + 1, n - hits),
  ];
}

/** The rows that a proportion is worth by Kish's design effect. */
function kishRows(hits: number[], design: Design): number {
  const { units, rows, inflation } = design;
  if (!isGrouped(design)) return Infinity;
  const squares = (values: number[]): number => {
    const centre = mean(values);
    return sum(values.map((value) => (value - centre) ** 2));
  };
  const within = sum(units.map((unit) => squares(unit.map((row) => hits[row]!))));
  const alike = 1 - within / (rows - units.length) / (squares(hits) / (rows - 1));
  const others = sum(units.map(({ length }) => length * (length - 1))) / rows;
  return rows / inflation / (alike > 0 ? 1 + others * alike : 1);
}

export function proportionBounds(hits: number[], design: Design, useWilson = false): Pair {
  const [share, n] = [mean(hits), Math.min(effectiveRows(hits, design), kishRows(hits, design))];
  const [lower, upper] = (useWilson ? wilson : clopperPearson)(share * n, n, design.level);
  const missed = isGrouped(design) ? unseen(design.units.length, design) : 0;
  return [Math.min(lower, share - missed * share), Math.max(upper, share + missed * (1 - share))];
}

/**
 * The score statistic for the hypothesis that the mean of v is 0, where v takes the given values
 * with the observed shares. The likeliest shares under that hypothesis are share ÷ (1 + λv), and the
 * squared statistic is then n × λ × the mean of v.
 */
export function score(values: number[], shares: number[], n: number): number {
  const slope = (lambda: number): number =>
    -sum(values.map((value, at) => shares[at]! && (shares[at] * value) / (1 + lambda * value)));
  const observed = -slope(0);
  const lambda = crossing(slope, -1 / Math.max(...values), -1 / Math.min(...values));
  return Math.sign(observed) * Math.sqrt(Math.abs(n * lambda * observed));
}

/** The interval of `first` minus `second`, or of `first` over `second`. */
export function pairedBounds(
  first: number[],
  second: number[],
  isRatio: boolean,
  design: Design,
): Pair {
  const { units, rows, level, inflation } = design;
  const cells = [
    [1, 0],
    [0, 1],
    [1, 1],
    [0, 0],
  ] as const;
  const shares = cells.map(
    ([a, b]) => count([...first.keys()], (row) => first[row] === a && second[row] === b) / rows,
  );
  const [wins, losses] = shares as Pair;
  const factor = isRatio ? mean(first) / mean(second) : 1;
  const gaps = first.map((hit, row) => hit - factor * second[row]!);
  const n = wins + losses === 0 ? rows / inflation : effectiveRows(gaps, design);
  const z = normalCutoff(level);
  const ends = [z, -z].map((cutoff) => {
    const test = (ratio: number, difference: number): number =>
      cutoff -
      score(
        cells.map(([a, b]) => a - ratio * b - difference),
        shares,
        n,
      );
    return isRatio
      ? Math.exp(crossing((log) => test(Math.exp(log), 0), -20, 20))
      : crossing((difference) => test(1, difference), -1 + 1e-9, 1 - 1e-9);
  });
  if (!isGrouped(design)) return ends as Pair;

  const missed = (a: number[], b: number[]): number =>
    (unseen(units.length, design) *
      count(units, (unit) => unit.every((row) => a[row]! <= b[row]!))) /
    units.length;
  const [least, most] = [
    wins - Math.max(losses, missed(first, second)),
    Math.max(wins, missed(second, first)) - losses,
  ].map((difference) => (isRatio ? Math.max(0, 1 + difference / mean(second)) : difference));
  return [Math.min(ends[0]!, least!), Math.max(ends[1]!, most!)];
}

export function quantileBounds(
  values: number[],
  share: number,
  estimate: number,
  design: Design,
): Pair {
  const { rows, level, blocks } = design;
  const sorted = ascending(values);
  const n = effectiveRows(
    values.map((value) => Number(value > estimate * (1 + 1e-9))),
    design,
  );
  /** The value whose rank, among n, lies above the quantile with this chance. */
  const valueFor = (chance: number): number => {
    const rank = crossing((at) => 1 - betaCdf(share, at, n + 1 - at) - chance, 1, n);
    const place = ((rank * (rows + 1)) / (n + 1) - 1) / (rows - 1);
    return quantileOfSorted(sorted, Math.min(1, Math.max(0, place)));
  };
  const risk = (1 - level) / 2;
  const [least, most] = blocks ? [sorted[0]!, sorted.at(-1)!] : [-Infinity, Infinity];
  return [
    Math.min(estimate, (1 - share) ** n <= risk ? valueFor(risk) : least),
    Math.max(estimate, share ** n <= risk ? valueFor(1 - risk) : most),
  ];
}
