import { holds, type Comparison, type Field, type Rule, type RuleFigure } from './rule.js';

/** The problem is NP-complete, so the search gives up after about this many comparisons. */
const MAX_WORK = 200_000;

export type Figures = Record<string, RuleFigure>;

/**
 * Figures for which all the rules hold, by a search over the branches of each `or`. Measures are
 * taken as unrelated, so "impossible" is certain, while an example may be one that no run gives.
 */
export function satisfy(
  rules: readonly Rule[],
  domains: Record<string, Domain>,
  mostWork = MAX_WORK,
): Figures | 'impossible' | 'unknown' {
  let work = 0;
  const search = (goals: readonly Rule[], before: readonly Comparison[]): Figures | undefined => {
    const parts = goals.flatMap(conjuncts);
    const chosen = [...before, ...parts.filter((part) => part.type === 'comparison')];
    const figures: Figures = {};
    work += parts.length;
    for (const measure of new Set(chosen.map((comparison) => comparison.measure))) {
      const own = chosen.filter((comparison) => comparison.measure === measure);
      work += own.length ** 2;
      const figure = work > mostWork ? undefined : figureMeeting(own, domains[measure]!);
      if (figure === undefined) return undefined;
      figures[measure] = figure;
    }
    const [choice, ...later] = parts.filter((part) => part.type !== 'comparison');
    if (choice === undefined) return figures;
    for (const branch of choice.rules) {
      const found = search([branch, ...later], chosen);
      if (found !== undefined || work > mostWork) return found;
    }
    return undefined;
  };
  return search(rules, []) ?? (work > mostWork ? 'unknown' : 'impossible');
}

function conjuncts(rule: Rule): Rule[] {
  return rule.type === 'and' ? rule.rules.flatMap(conjuncts) : [rule];
}

/** The values that a measure can take. */
export interface Domain {
  /** Of the estimate and both bounds. The ends may be infinite. */
  range: readonly [number, number];
  /** The most that `n` can be. */
  rows: number;
}

/** A figure with lower ≤ estimate ≤ upper that meets all these comparisons of one measure. */
function figureMeeting(
  comparisons: readonly Comparison[],
  { range, rows }: Domain,
): RuleFigure | undefined {
  const meets = (field: Field, value: number): boolean => {
    const figure = { estimate: value, lower: value, upper: value, n: value };
    return comparisons.every((it) => it.field !== field || holds(it, { [it.measure]: figure }));
  };
  const cutoffs = comparisons.map(({ value }) => value);
  const counts = [0, ...cutoffs.flatMap((value) => [Math.floor(value), Math.floor(value) + 1])];
  const n = counts.find((value) => value >= 0 && value <= rows && meets('n', value));
  if (n === undefined) return undefined;

  const points = pointsAround(cutoffs, range);
  // Take the smallest value that fits, which leaves the most room for the next field.
  const ascending = (step: number): RuleFigure | undefined => {
    const values: number[] = [];
    let from = 0;
    for (const field of ['lower', 'estimate', 'upper'] as const) {
      const at = points.findIndex((value, place) => place >= from && meets(field, value));
      if (at < 0) return undefined;
      values.push(points[at]!);
      from = at + step;
    }
    return { lower: values[0]!, estimate: values[1]!, upper: values[2]!, n };
  };
  // An interval of some width makes the better example.
  return ascending(1) ?? ascending(0);
}

/** No comparison changes between two cutoffs, so it is enough to try a few points in each gap. */
function pointsAround(cutoffs: readonly number[], [least, most]: Domain['range']): number[] {
  const reach = 2 * Math.max(1, ...cutoffs.map(Math.abs));
  const ends = [Number.isFinite(least) ? least : -reach, Number.isFinite(most) ? most : reach];
  const marks = [...new Set([...ends, ...cutoffs])]
    .filter((value) => value >= least && value <= most)
    .sort((a, b) => a - b);
  return marks.flatMap((mark, at) => {
    const next = marks[at + 1];
    if (next === undefined) return [mark];
    const between = (share: number): number => mark * (1 - share) + next * share;
    return [mark, ...[0.25, 0.5, 0.75].map((share) => Number(between(share).toPrecision(14)))];
  });
}
