import { mapValues } from '../../core/support/records.js';
import type { Lock } from '../../run/lock/lock.js';
import type { RunRecord } from '../../run/record.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { holds, measuresIn, settledForm, type Rule } from '../../spec/rules/rule.js';
import type { Hypothesis, ResolvedSpec } from '../../spec/schema.js';
import { tooFewRowsNote, type Precision } from '../measures/estimate-measure.js';
import { canStopEarly, decidingMeasures } from '../sequential/obstacles.js';
import type { Family } from '../summary/figure.js';
import type {
  CheckResult,
  Figure,
  HypothesisResult,
  Summary,
  Verdict,
} from '../summary/summary.js';

type Claims = Pick<ResolvedSpec, 'hypotheses' | 'checks' | 'correction' | 'intervals'>;

/** The share of a sequential run's risk that pays for stopping early. The last row has the rest. */
const EARLY_SHARE = 0.2;

export function precisionOf(spec: ResolvedSpec, measure: string, stoppedEarly = false): Precision {
  const precision = correctedPrecision(spec, measure);
  if (!stoppedEarly && !canStopEarly(spec)) return precision;
  if (!decidingMeasures(spec).includes(measure)) return precision;
  const risk = (1 - precision.level) * (stoppedEarly ? EARLY_SHARE : 1 - EARLY_SHARE);
  const level = Number((1 - risk).toFixed(12));
  return { ...precision, level, ...(stoppedEarly && { anytime: true }) };
}

/** A multiple-testing correction widens only the intervals that hypotheses use. */
function correctedPrecision(spec: Claims, measure: string): Precision {
  const { level, resamples } = spec.intervals;
  const family = familyOf(spec);
  if (!family?.measures.includes(measure)) return { level, resamples };
  return { level: Number((1 - (1 - level) / family.size).toFixed(12)), resamples };
}

export function verdictsOf(
  spec: Claims,
  figures: Record<string, Figure>,
): Pick<Summary, 'checks' | 'hypotheses'> {
  const checks = spec.checks.map((text): CheckResult => {
    const rule = parseRule(text);
    return { rule: text, held: holds(rule, figures), measures: measuresIn(rule) };
  });
  const failed = checks.filter(({ held }) => !held).map(({ rule }) => `"${rule}"`);
  const reason = `The check${failed.length > 1 ? 's' : ''} ${failed.join(' and ')} failed.`;
  const hypotheses = mapValues(spec.hypotheses, (hypothesis) => ({
    ...judge(hypothesis, figures),
    ...(failed.length > 0 && {
      verdict: 'INVALID' as const,
      by_estimate: undefined,
      reason,
      reason_code: 'check' as const,
    }),
  }));
  return { checks, hypotheses };
}

/**
 * Tests a hypothesis's rules, or parts of them, on its measures. The figures of a gate that cannot be
 * certified meet nothing. After an early stop, a rule must hold throughout the bounds.
 */
export function ruleTest(
  measures: readonly string[],
  figures: Record<string, Figure>,
): (rule: Rule) => boolean {
  const usable = measures.filter((name) => !figures[name]!.uncertified);
  const evidence = Object.fromEntries(usable.map((name) => [name, figures[name]!]));
  const isEarly = measures.some((name) => figures[name]!.method === 'confidence sequence');
  return (rule) => holds(isEarly ? settledForm(rule) : rule, evidence);
}

/** The verdict that a hypothesis's own rules give. */
export function judge(hypothesis: Hypothesis, figures: Record<string, Figure>): HypothesisResult {
  const [goRule, killRule] = [parseRule(hypothesis.go), parseRule(hypothesis.kill)];
  const measures = [...new Set([...measuresIn(goRule), ...measuresIn(killRule)])];
  const isMet = ruleTest(measures, figures);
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

  const lacking = measures.filter(
    (name) => figures[name]!.estimate === null && !figures[name]!.uncertified,
  );
  if (lacking.length > 0) {
    const reasons = lacking.map((name) => `${name} is undefined: ${figures[name]!.reason}`);
    return result('INVALID', 'undefined', reasons.join(' '));
  }
  if (go.held && kill.held)
    return result('AMBIGUOUS', 'both', 'Both rules hold, so they contradict each other.');
  const [overLimit] = measuresIn(goRule).flatMap((name) => figures[name]!.over_limit ?? []);
  if (go.held && overLimit !== undefined)
    return result(
      'AMBIGUOUS',
      'over_limit',
      `The go rule holds, but ${overLimit} broke its limit on the test rows, so the comparison is not at the same limit.`,
    );
  if (go.held || kill.held) {
    const [rule, own, other] = go.held
      ? [goRule, 'go' as const, 'kill']
      : [killRule, 'kill' as const, 'go'];
    const isShown = isMet(settledForm(rule, 'estimate'));
    const reason = `The ${own} rule holds${isShown ? '' : ' by the estimate alone'}, and the ${other} rule does not.`;
    return {
      ...result(go.held ? 'GO' : 'KILL', own, reason),
      ...(!isShown && { by_estimate: true }),
    };
  }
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

/** If several statuses apply, the run gets the one that claims least. */
export function statusOf({ record, lock }: { record: RunRecord; lock: Lock }): Summary['status'] {
  if (record.status === 'exploratory') return 'exploratory';
  if (record.stopped) return 'stopped';
  return lock.amendment ? 'amended' : 'confirmatory';
}
