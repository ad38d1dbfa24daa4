import type { Hypothesis } from '../../spec/resolved.js';
import { holds } from '../../spec/rules/holds.js';
import { measuresIn } from '../../spec/rules/measures-in.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import type { Rule } from '../../spec/rules/rule.js';
import { settledForm } from '../../spec/rules/settled-form.js';
import { tooFewRowsNote } from '../measures/uncertified-gate.js';
import type { Figure, HypothesisResult, Verdict } from '../summary/summary.js';

/** The verdict that a hypothesis's own rules give. */
export function judge(hypothesis: Hypothesis, figures: Record<string, Figure>): HypothesisResult {
  const [goRule, killRule] = [parseRule(hypothesis.go), parseRule(hypothesis.kill)];
  const measures = [...new Set([...measuresIn(goRule), ...measuresIn(killRule)])];
  // A comparison with a measure that is left out is false.
  const usable = measures.filter((name) => !figures[name]!.uncertified);
  const evidence = Object.fromEntries(usable.map((name) => [name, figures[name]!]));
  // After an early stop, a rule must hold throughout the bounds, even if it names an estimate.
  const isEarly = measures.some((name) => figures[name]!.method === 'confidence sequence');
  const isMet = (rule: Rule): boolean => holds(isEarly ? settledForm(rule) : rule, evidence);
  const go = { rule: hypothesis.go, held: isMet(goRule) };
  const kill = { rule: hypothesis.kill, held: isMet(killRule) };
  const result = (
    verdict: Verdict,
    reason_code: HypothesisResult['reason_code'],
    reason: string,
  ): HypothesisResult => ({
    verdict,
    claim: hypothesis.claim,
    go,
    kill,
    measures,
    reason,
    reason_code,
  });

  const lacking = usable.filter((name) => figures[name]!.estimate === null);
  if (lacking.length > 0) {
    const reasons = lacking.map((name) => `${name} is undefined: ${figures[name]!.reason}`);
    return result('INVALID', 'undefined', reasons.join(' '));
  }
  if (go.held && kill.held)
    return result('AMBIGUOUS', 'both', 'Both rules hold, so they contradict each other.');
  if (go.held) return result('GO', 'go', 'The go rule holds, and the kill rule does not.');
  if (kill.held) return result('KILL', 'kill', 'The kill rule holds, and the go rule does not.');
  const [uncertified] = measures.flatMap((name) => figures[name]!.uncertified ?? []);
  if (uncertified)
    return result(
      'AMBIGUOUS',
      'uncertified',
      `There is too little evidence. ${tooFewRowsNote(uncertified).says}`,
    );
  const unbounded = measures.filter((name) => figures[name]!.lower === null);
  const aside = unbounded.length > 0 ? `; there is no interval for ${unbounded.join(', ')}` : '';
  const open = measures
    .filter((name) => figures[name]!.lower !== null && figures[name]!.upper === null)
    .map((name) => ` ${name} has no upper bound. ${figures[name]!.reason}`);
  return result('AMBIGUOUS', 'neither', `Neither rule holds${aside}.${open.join('')}`);
}
