import { measureProblems, type MeasureContext } from '../../analysis/measures/resolve-measure.js';
import { METRICS } from '../../analysis/metrics/table.js';
import type { Item } from '../../core/item.js';
import { collecting, type Problem } from '../../core/support/errors.js';
import type { JsonObject } from '../../core/support/json.js';
import { suggest } from '../../core/support/suggest.js';
import { whereProblems } from '../../data/where-problems.js';
import { namesIn, soundEntries } from '../../spec/entries.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import {
  comparisonsIn,
  measuresIn,
  negated,
  type Comparison,
  type Rule,
} from '../../spec/rules/rule.js';
import { satisfy, type Domain } from '../../spec/rules/satisfy.js';
import { hypothesisSchema } from '../../spec/schema.js';
import { measureSchema, type Measure } from '../../spec/sections/measure-schema.js';

/** `test` is undefined if the dataset has errors. */
export function allMeasureProblems(
  spec: JsonObject,
  context: MeasureContext,
  test: readonly Item[] | undefined,
): Problem[] {
  return Object.entries(soundEntries(spec.measures, measureSchema)).flatMap(([name, measure]) =>
    [
      ...measureProblems(measure, context),
      ...(test ? whereProblems(measure.where ?? {}, test, 'test row') : []),
    ].map((problem) => ({
      ...problem,
      message: `measure "${name}": ${problem.message}`,
      path: ['measures', name, ...(problem.path ?? [])],
    })),
  );
}

/** `testRows` is undefined if the dataset has errors. */
export async function allRuleProblems(spec: JsonObject, testRows = Infinity): Promise<Problem[]> {
  const hypotheses = Object.entries(soundEntries(spec.hypotheses, hypothesisSchema));
  const measures = namesIn(spec.measures);
  const sound = soundEntries(spec.measures, measureSchema);
  const domains = Object.fromEntries(
    measures.map((name) => [name, domainOf(sound[name], testRows)]),
  );
  const problems: Problem[] = [];
  /** Returns the rule only if it has no errors, so that one mistake is reported once. */
  const read = async (text: string, path: (string | number)[]): Promise<Rule | undefined> => {
    const own = await ruleProblems(text, path, measures);
    if (own.length === 0) own.push(...foregoneWarnings(parseRule(text), path, domains));
    problems.push(...own);
    return own.length === 0 ? parseRule(text) : undefined;
  };

  const checks: Rule[] = [];
  for (const [at, text] of (Array.isArray(spec.checks) ? spec.checks : []).entries()) {
    const check = typeof text === 'string' ? await read(text, ['checks', at]) : undefined;
    if (check) checks.push(check);
  }
  problems.push(...clashWarnings(checks, domains));
  for (const [name, hypothesis] of hypotheses) {
    const go = await read(hypothesis.go, ['hypotheses', name, 'go']);
    const kill = await read(hypothesis.kill, ['hypotheses', name, 'kill']);
    if (go && kill) problems.push(...overlapWarnings(name, [go, kill], checks, domains));
  }
  if (hypotheses.length > 1 && spec.correction === undefined) {
    problems.push({
      path: ['hypotheses'],
      message: `with ${hypotheses.length} hypotheses and no correction, a false GO is likelier than with one`,
      hint: 'Add `correction: bonferroni`, or `correction: none` if each stands alone.',
      warning: true,
    });
  }
  return problems;
}

type Domains = Record<string, Domain>;
type Path = (string | number)[];

const ANY = [-Infinity, Infinity] as const;

/** A measure that has errors is assumed to take any value. */
function domainOf(measure: Measure | undefined, rows: number): Domain {
  const [least, most] = METRICS.get(measure?.metric ?? '')?.range ?? ANY;
  if (measure?.minus !== undefined) return { range: [least - most, most - least], rows };
  if (measure?.over !== undefined) return { range: least >= 0 ? [0, Infinity] : ANY, rows };
  return { range: [least, most], rows };
}

/** Warns if a rule, or one of its comparisons, is always true or always false. */
function foregoneWarnings(rule: Rule, path: Path, domains: Domains): Problem[] {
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
function clashWarnings(checks: readonly Rule[], domains: Domains): Problem[] {
  const isImpossible = (rules: readonly Rule[]): boolean =>
    satisfy(rules, domains) === 'impossible';
  if (!isImpossible(checks) || checks.some((check) => isImpossible([check]))) return [];
  const message = 'the checks can never all hold, so every verdict would be INVALID';
  return [{ path: ['checks'], message, hint: 'Look for two that contradict.', warning: true }];
}

/** Warns of go and kill rules that can both hold in a run that passes its checks. */
function overlapWarnings(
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

/** A rule must parse, and name only measures that are declared. */
async function ruleProblems(
  text: string,
  path: (string | number)[],
  measures: readonly string[],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const rule = await collecting(problems, () => parseRule(text), path);
  for (const name of rule === undefined ? [] : measuresIn(rule)) {
    if (measures.includes(name)) continue;
    const message = `${path.join('.')} uses "${name}", which is not a measure`;
    problems.push({ path, message, hint: suggest(name, measures) });
  }
  return problems;
}
