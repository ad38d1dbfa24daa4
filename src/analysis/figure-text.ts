import { count, counted, fixed } from '../core/support/format.js';
import { holds, type Comparison } from '../spec/rules/rule.js';
import type { Figure, Unit } from './summary/summary.js';

export const DASH = '—';

/** Rules treat smaller differences as ties. */
const MOST_DECIMALS = 13;

type Cutoff = Pick<Comparison, 'field' | 'value'>;

export interface FigureText {
  estimate: string;
  interval: string;
}

/** In the units that rules use, with enough decimals that rounding never crosses a cutoff. */
export function inRuleUnits(figure: Figure, cutoffs: readonly Cutoff[] = []): FigureText {
  const decimals = decimalsFor(figure, cutoffs);
  return written(figure, (value) => fixed(value, decimals));
}

/** For figures that no rule reads: shares become percentages. */
export function forReading(figure: Figure): FigureText {
  if (figure.unit !== 'share') return inRuleUnits(figure);
  const decimals = decimalsFor(figure, []) - 2;
  return written(figure, (value) => `${fixed(value * 100, decimals)}%`);
}

export function plainNumber(value: number | null, unit: Unit): string {
  return value === null ? DASH : fixed(value, usualDecimals(value, unit));
}

export function sampleSize({ n, groups }: Figure): string {
  return groups === undefined ? count(n) : `${count(n)} in ${counted(groups, 'group')}`;
}

function written({ estimate, lower, upper }: Figure, write: (value: number) => string): FigureText {
  const text = (value: number | null): string => (value === null ? DASH : write(value));
  return {
    estimate: text(estimate),
    interval: lower === null && upper === null ? DASH : `${text(lower)} to ${text(upper)}`,
  };
}

function decimalsFor(figure: Figure, cutoffs: readonly Cutoff[]): number {
  // Never round a value near 0 or 100% to exactly 0 or 100%.
  const ends =
    figure.unit === 'share' ? [0, 1] : figure.unit === 'score' && cutoffs.length === 0 ? [] : [0];
  const marks = [...cutoffs, ...ends.map((value): Cutoff => ({ field: 'estimate', value }))];
  const faithful = (decimals: number): boolean =>
    marks.every(({ field, value }) => {
      const exact = figure[field];
      return exact === null || side(Number(exact.toFixed(decimals)), value) === side(exact, value);
    });
  let decimals = usualDecimals(figure.estimate ?? 0, figure.unit);
  // Never round the two ends of a narrow interval to the same number.
  const { lower, upper } = figure;
  const open = lower !== null && upper !== null && side(lower, upper) !== undefined;
  const collapses = (decimals: number): boolean =>
    open && fixed(lower, decimals) === fixed(upper, decimals);
  while (decimals < MOST_DECIMALS && (!faithful(decimals) || collapses(decimals))) decimals++;
  return decimals;
}

/** Uses `holds`, so that ties are detected exactly as in a verdict. */
function side(estimate: number, value: number): '<' | '>' | undefined {
  const figures = { it: { estimate, lower: null, upper: null, n: 0 } };
  return (['<', '>'] as const).find((operator) =>
    holds({ type: 'comparison', measure: 'it', field: 'estimate', operator, value }, figures),
  );
}

function usualDecimals(value: number, unit: Unit): number {
  if (unit !== 'ms') return 3;
  return Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 1 ? 1 : 2;
}
