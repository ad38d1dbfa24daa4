// Always-valid bounds and the stopping rule, as docs/sequential.md defines them.
import type { Item } from '../../src/core/item.js';
import { groupBy } from '../../src/core/support/records.js';
import type { Measure } from '../../src/spec/sections/measure-schema.js';
import { mean, sum } from '../../src/workflows/verify/independent/arithmetic.js';
import { estimate } from '../../src/workflows/verify/independent/estimate.js';
import type { Context } from '../../src/workflows/verify/independent/rows.js';
import { ruleHolds, ruleIsCertain } from '../../src/workflows/verify/independent/rules.js';
import { withStructure, type Estimate } from './structure.js';

type Pair = [lower: number, upper: number];

/** The counted rows, and the size of the lock's largest test group. */
interface Sample {
  items: Item[];
  largest: number;
}

const STAKES = [0, 1, 2, 3, 4, 5, 6, 7].map((step) => 0.02 * (0.8 / 0.02) ** (step / 7));

/** For values of 0 or more, whether betting shows that their mean is above a given one. */
function bettingTest(values: number[], sample: Sample, level: number): (above: number) => boolean {
  const { items, largest } = sample;
  const units = [...groupBy(items.keys(), (row) => items[row]!.group ?? row).values()];
  const totals = units.map((rows) => [sum(rows.map((row) => values[row]!)), rows.length] as const);
  const alike = [...groupBy(totals, String).values()];
  return (above) => {
    const wealth = STAKES.map((stake) => {
      const logs = alike.map((same) => {
        const [total, size] = same[0]!;
        return same.length * Math.log(1 + (stake * (total - above * size)) / (above * largest));
      });
      return Math.exp(sum(logs));
    });
    return (mean(wealth) * (1 - level)) / 2 >= 1;
  };
}

function meanBounds(values: number[], [least, most]: Pair, sample: Sample, level: number): Pair {
  const reach = (distances: number[]): number => {
    const exceeds = bettingTest(distances, sample, level);
    let [low, high] = [0, mean(distances)];
    for (let step = 0; step < 60 && high > 0; step++) {
      if (exceeds((low + high) / 2)) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    return low;
  };
  return [
    least + reach(values.map((value) => value - least)),
    most - reach(values.map((value) => most - value)),
  ];
}

function quantileBounds(
  { values, share }: Estimate['quantile'] & {},
  sample: Sample,
  level: number,
): Pair {
  // The upper bound is the smallest value with more than `share` of the population at or below it.
  const upper = (all: number[], part: number): number => {
    let left = all.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
    let found = Infinity;
    while (left.length > 0) {
      const middle = left.length >> 1;
      const hits = all.map((value) => Number(value <= left[middle]!));
      const passes = bettingTest(hits, sample, level)(part);
      if (passes) found = left[middle]!;
      left = passes ? left.slice(0, middle) : left.slice(middle + 1);
    }
    return found;
  };
  return [
    Math.max(
      0,
      -upper(
        values.map((value) => -value),
        1 - share,
      ),
    ),
    upper(values, share),
  ];
}

/** The always-valid bounds of a measure. A bound that does not exist is not finite. */
export function sequenceBounds(
  measure: Measure,
  own: Estimate,
  context: Context,
  level: number,
): Pair {
  const { items, hits } = own;
  const groups = [...groupBy(context.planned, (item) => item.group ?? item).values()];
  const sample = { items, largest: groups.reduce((most, { length }) => Math.max(most, length), 1) };
  const other = measure.minus ?? measure.over;
  if (hits && measure.minus !== undefined)
    return meanBounds(
      hits[0]!.map((hit, row) => hit - hits[1]![row]!),
      [-1, 1],
      sample,
      level,
    );
  const side = (of: string, at: number): Pair => {
    const alone = { ...measure, of, minus: undefined, over: undefined };
    const { hits, quantile } =
      other === undefined ? own : estimate(alone, { ...context, test: items });
    if (hits) return meanBounds(hits[0]!, [0, 1], sample, at);
    if (quantile) return quantileBounds(quantile, sample, at);
    if (measure.metric !== 'cost') return [NaN, NaN];
    const asked = { candidate: of, question: measure.question! };
    const costs = items.map((item) => 1000 * context.rowOf(item, asked)!.decision.cost_usd!);
    return meanBounds(costs, [0, 2 * costs.reduce((a, b) => Math.max(a, b))], sample, at);
  };
  if (other === undefined) return side(measure.of, level);
  const [a, b] = [measure.of, other].map((of) => side(of, 1 - (1 - level) / 2)) as [Pair, Pair];
  if (measure.over === undefined) return [a[0] - b[1], a[1] - b[0]];
  return [a[0] === 0 ? 0 : a[0] / b[1], a[1] / b[0]];
}

/**
 * The row at which the locked rule stops, looking no further than the rows that were scored.
 * `levels` has every measure that a rule reads, with the level of its bounds if they count.
 */
export function stoppingRow(
  ordered: Item[],
  levels: Map<string, number | undefined>,
  context: Context,
): number | undefined {
  const { checks, hypotheses, measures } = context.spec;
  const orNull = (value: number): number | null => (Number.isFinite(value) ? value : null);
  for (let rows = 20; ; rows += Math.max(20, Math.ceil(rows * 0.05))) {
    const group = ordered[rows - 1]?.group;
    if (group !== undefined) rows = ordered.findLastIndex((item) => item.group === group) + 1;
    if (rows >= ordered.length) return ordered.length;
    if (rows > context.test.length) return undefined;
    const seen = { ...context, test: ordered.slice(0, rows) };
    const figures = Object.fromEntries(
      [...levels].map(([name, level]) => {
        const own = withStructure(estimate(measures[name]!, seen), measures[name], seen);
        const isBounded = level !== undefined && Number.isFinite(own.estimate);
        const [lower, upper] = isBounded
          ? sequenceBounds(measures[name]!, own, seen, level)
          : [NaN, NaN];
        return [
          name,
          { estimate: orNull(own.estimate), lower: orNull(lower), upper: orNull(upper), n: own.n },
        ];
      }),
    );
    const isSettled = ({ go, kill }: { go: string; kill: string }): boolean =>
      [go, kill].some((rule) => ruleIsCertain(rule, figures)) ||
      [go, kill].every((rule) => ruleIsCertain(rule, figures, false));
    if (
      Object.values(figures).every((figure) => figure.estimate !== null) &&
      checks.every((check) => ruleHolds(check, figures)) &&
      Object.values(hypotheses).every(isSettled)
    )
      return rows;
  }
}
