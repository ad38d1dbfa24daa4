import { measureSchema } from '../analysis/measure-schema.js';
import { measureProblems, type MeasureContext } from '../analysis/resolve-measure.js';
import type { Item } from '../data/item.js';
import { whereProblems } from '../data/where-problems.js';
import { namesIn, soundEntries } from '../spec/entries.js';
import { ruleProblems } from '../spec/rule-problems.js';
import { hypothesisSchema } from '../spec/schema.js';
import type { Problem } from '../support/errors.js';
import type { JsonObject } from '../support/json.js';

/** `test` is absent where the dataset has faults of its own. */
export function allMeasureProblems(
  spec: JsonObject,
  context: MeasureContext,
  test: readonly Item[] | undefined,
): Problem[] {
  return Object.entries(soundEntries(spec.measures, measureSchema)).flatMap(([name, measure]) =>
    [
      ...measureProblems(measure, context),
      ...(test ? whereProblems(measure.where ?? {}, test) : []),
    ].map((problem) => ({
      ...problem,
      message: `measure "${name}": ${problem.message}`,
      path: ['measures', name, ...(problem.path ?? [])],
    })),
  );
}

export async function allRuleProblems(spec: JsonObject): Promise<Problem[]> {
  const hypotheses = Object.entries(soundEntries(spec.hypotheses, hypothesisSchema));
  const measures = namesIn(spec.measures);
  const problems: Problem[] = [];
  for (const [name, hypothesis] of hypotheses) {
    for (const verdict of ['go', 'kill'] as const) {
      const path = ['hypotheses', name, verdict];
      problems.push(...(await ruleProblems(hypothesis[verdict], path, measures)));
    }
  }
  for (const [at, check] of (Array.isArray(spec.checks) ? spec.checks : []).entries()) {
    if (typeof check === 'string')
      problems.push(...(await ruleProblems(check, ['checks', at], measures)));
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
