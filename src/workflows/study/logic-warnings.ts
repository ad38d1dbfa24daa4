import { METRICS } from '../../analysis/metrics/table.js';
import type { Problem } from '../../core/support/errors.js';
import { comparisonsIn } from '../../spec/rules/comparisons-in.js';
import type { Domain } from '../../spec/rules/figure-meeting.js';
import { measuresIn } from '../../spec/rules/measures-in.js';
import { negated } from '../../spec/rules/negated.js';
import type { Comparison, Rule } from '../../spec/rules/rule.js';
import { satisfy } from '../../spec/rules/satisfy.js';
import type { Measure } from '../../spec/sections/measure-schema.js';

type Domains = Record<string, Domain>;
type Path = (string | number)[];

const ANY = [-Infinity, Infinity] as const;

/** A measure that has errors is assumed to take any value. */
export function domainOf(measure: Measure | undefined, rows: number): Domain {
  const [least, most] = METRICS.get(measure?.metric ?? '')?.range ?? ANY;
  if (measure?.minus !== undefined) return { range: [least - most, most - least], rows };
  if (measure?.over !== undefined) return { range: least >= 0 ? [0, Infinity] : ANY, rows };
  return { range: [least, most], rows };
}

/** Warns if a rule, or one of its comparisons, is always true or always false. */
export function foregoneWarnings(rule: Rule, path: Path, domains: Domains): Problem[] {
  const outcomeOf = (part: Rule): string | undefined => {
    if (satisfy([part], domains) === 'impossible') return 'can never hold';
    return satisfy([negated(part)], domains) === 'impossible' ? 'always holds' : undefined;
  };
  const name = path.join('.');
  const whole = outcomeOf(rule);
  const part = comparisonsIn(rule).find(outcomeOf);
  if (whole === undefined && part === undefined) return [];
  const message = whole
    ? `${name} ${whole}`
    : `in ${name}, "${reference(part!)} ${part!.operator} ${part!.value}" ${outcomeOf(part!)}`;
  const hint = part
    ? rangeHint(part, domains[part.measure]!)
    : `Look at how the comparisons of ${measuresIn(rule).join(' and ')} combine, given that lower <= estimate <= upper.`;
  return [{ path, message, hint, warning: true }];
}

/** Warns of checks that can each hold, but not all at once. */
export function clashWarnings(checks: readonly Rule[], domains: Domains): Problem[] {
  const isImpossible = (rules: readonly Rule[]): boolean =>
    satisfy(rules, domains) === 'impossible';
  if (!isImpossible(checks) || checks.some((check) => isImpossible([check]))) return [];
  const message = 'the checks can never all hold, so every verdict would be INVALID';
  return [{ path: ['checks'], message, hint: 'Look for two that contradict.', warning: true }];
}

/** Warns of go and kill rules that can both hold in a run that passes its checks. */
export function overlapWarnings(
  name: string,
  rules: readonly [go: Rule, kill: Rule],
  checks: readonly Rule[],
  domains: Domains,
): Problem[] {
  const figures = satisfy([...rules, ...checks], domains);
  if (typeof figures === 'string') return [];
  const values = rules
    .flatMap(comparisonsIn)
    .filter(({ measure }) => Object.hasOwn(figures, measure))
    .map((part) => `${reference(part)} = ${figures[part.measure]![part.field]}`);
  return [
    {
      path: ['hypotheses', name],
      message: `the go and kill rules of ${name} can both hold, as with ${[...new Set(values)].join(', ')}`,
      hint: 'The verdict would then be AMBIGUOUS. If you mean that, leave it; if not, give both rules the same cutoff.',
      warning: true,
    },
  ];
}

function reference({ measure, field }: Comparison): string {
  return field === 'estimate' ? measure : `${measure}.${field}`;
}

function rangeHint({ measure, field, value }: Comparison, { range, rows }: Domain): string {
  const [least, most] = range;
  if (field === 'n')
    return `${measure}.n is a whole number from 0${rows < Infinity ? ` to ${rows}, the number of test rows` : ''}.`;
  if (most === Infinity) return `${measure} is never below ${least}.`;
  const isPercentage = most === 1 && Math.abs(value) > 1 && Math.abs(value) <= 100;
  const share = Number((value / 100).toPrecision(12));
  return `${measure} lies from ${least} to ${most}.${isPercentage ? ` For ${value}%, write ${share}.` : ''}`;
}
