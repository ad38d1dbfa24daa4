import { measureProblems, type MeasureContext } from '../../analysis/measures/resolve-measure.js';
import type { Item } from '../../core/item.js';
import type { Problem } from '../../core/support/errors.js';
import type { JsonObject } from '../../core/support/json.js';
import { whereProblems } from '../../data/where-problems.js';
import { namesIn, soundEntries } from '../../spec/entries.js';
import { ruleProblems } from '../../spec/rule-problems.js';
import { parseRule, type Rule } from '../../spec/rules/parse-rule.js';
import { hypothesisSchema } from '../../spec/schema.js';
import { measureSchema } from '../../spec/sections/measure-schema.js';
import { clashWarnings, domainOf, foregoneWarnings, overlapWarnings } from './logic-warnings.js';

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
