export const OPERATORS = ['<', '<=', '>', '>=', '==', '!='] as const;
export type Operator = (typeof OPERATORS)[number];

/** The part of a measure that a rule reads. A bare name is the estimate. */
export type Field = 'estimate' | 'lower' | 'upper' | 'n';

/** Always with the measure on the left: `0 < gain` is stored as `gain > 0`. */
export interface Comparison {
  type: 'comparison';
  measure: string;
  field: Field;
  operator: Operator;
  value: number;
}

export interface Junction {
  type: 'and' | 'or';
  rules: Rule[];
}

export type Rule = Comparison | Junction;

/** What a rule can know of a measure. */
export interface RuleFigure {
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  n: number;
}

/** Every comparison of a rule, in the order written. */
export function comparisonsIn(rule: Rule): Comparison[] {
  return rule.type === 'comparison' ? [rule] : rule.rules.flatMap(comparisonsIn);
}

/** The measures that a rule names, each once, in the order written. */
export function measuresIn(rule: Rule): string[] {
  return [...new Set(comparisonsIn(rule).map(({ measure }) => measure))];
}

const OPPOSITE: Record<Operator, Operator> = {
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
  '==': '!=',
  '!=': '==',
};

/** The rule that holds exactly where this one does not, as long as every figure is defined. */
export function negated(rule: Rule): Rule {
  if (rule.type === 'comparison') return { ...rule, operator: OPPOSITE[rule.operator] };
  return { type: rule.type === 'and' ? 'or' : 'and', rules: rule.rules.map(negated) };
}

/** In floating point 0.87 − 0.77 falls just short of 0.1. Such noise must not decide a verdict. */
const NOISE = 1e-12;

/** The signs of (figure − cutoff) that each operator accepts. */
const ACCEPTED: Record<Operator, readonly number[]> = {
  '<': [-1],
  '<=': [-1, 0],
  '>': [1],
  '>=': [0, 1],
  '==': [0],
  '!=': [-1, 1],
};

/** Whether the figures meet a rule. A comparison with an undefined figure is false, even `!=`. */
export function holds(rule: Rule, figures: Record<string, RuleFigure>): boolean {
  if (rule.type !== 'comparison') {
    const met = (part: Rule): boolean => holds(part, figures);
    return rule.type === 'and' ? rule.rules.every(met) : rule.rules.some(met);
  }
  const figure = figures[rule.measure]?.[rule.field] ?? null;
  if (figure === null) return false;
  const gap = figure - rule.value;
  // Noise grows with size, so above 1 the allowance is relative.
  const tied = Math.abs(gap) < NOISE * Math.max(1, Math.abs(rule.value));
  return ACCEPTED[rule.operator].includes(tied ? 0 : Math.sign(gap));
}

const NEVER: Rule = { type: 'or', rules: [] };

/**
 * The rule that holds only if this one holds for every value within the measures' bounds. With
 * bounds that are valid at any sample size, no further row is then expected to overturn it.
 * With `only`, comparisons of any other field stay as they are.
 *
 * @example
 * // "p95 < 50" becomes "p95.upper < 50", and "gain.lower > 0" stays as it is.
 */
export function settledForm(rule: Rule, only?: Field): Rule {
  if (rule.type !== 'comparison')
    return { ...rule, rules: rule.rules.map((part) => settledForm(part, only)) };
  const { field, operator } = rule;
  if (only && field !== only) return rule;
  // The number of rows only grows.
  if (field === 'n') return operator.startsWith('>') ? rule : NEVER;
  const on = (bound: 'lower' | 'upper', by = operator): Comparison => ({
    ...rule,
    field: bound,
    operator: by,
  });
  if (operator === '==') return { type: 'and', rules: [on('lower'), on('upper')] };
  if (operator === '!=') return { type: 'or', rules: [on('lower', '>'), on('upper', '<')] };
  return on(operator.startsWith('>') ? 'lower' : 'upper');
}
