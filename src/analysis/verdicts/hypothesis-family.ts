import type { ResolvedSpec } from '../../spec/resolved.js';
import { measuresIn } from '../../spec/rules/measures-in.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import type { Rule } from '../../spec/rules/rule.js';
import type { Family } from '../summary/verdicts.js';

export function familyOf(
  spec: Pick<ResolvedSpec, 'hypotheses' | 'correction'>,
): Family | undefined {
  const hypotheses = Object.values(spec.hypotheses);
  if ((spec.correction ?? 'none') === 'none' || hypotheses.length === 0) return undefined;
  const rules = hypotheses.flatMap(({ go, kill }) => [parseRule(go), parseRule(kill)]);
  const total = (side: 'go' | 'kill'): number =>
    hypotheses.reduce((sum, hypothesis) => sum + chances(parseRule(hypothesis[side])), 0);
  return {
    size: Math.max(total('go'), total('kill')),
    measures: [...new Set(rules.flatMap(measuresIn))],
  };
}

/**
 * Each side of an `or` is a separate chance of a false result. An `and` needs no correction (Berger
 * 1982).
 */
function chances(rule: Rule): number {
  if (rule.type === 'comparison') return 1;
  const each = rule.rules.map(chances);
  return rule.type === 'or' ? each.reduce((sum, one) => sum + one) : Math.max(...each);
}
