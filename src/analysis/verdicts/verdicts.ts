import { mapValues } from '../../core/support/records.js';
import type { ResolvedSpec } from '../../spec/resolved.js';
import { holds } from '../../spec/rules/holds.js';
import { measuresIn } from '../../spec/rules/measures-in.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import type { Precision } from '../measures/estimate-measure.js';
import { canStopEarly, decidingMeasures } from '../sequential/obstacles.js';
import type { CheckResult, Figure, Summary } from '../summary/summary.js';
import { familyOf } from './hypothesis-family.js';
import { judge } from './judge.js';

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
      reason,
      reason_code: 'check' as const,
    }),
  }));
  return { checks, hypotheses };
}
