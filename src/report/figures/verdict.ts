import { DASH, inRuleUnits } from '../../analysis/figure-text.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { ruleTest } from '../../analysis/verdicts/verdicts.js';
import { levelText } from '../../core/support/format.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { comparisonsIn, holds, type Comparison, type Operator } from '../../spec/rules/rule.js';
import { figure, type FigureBlock, type IntervalsChart } from '../chart.js';

const FIELDS = { estimate: 'estimate', lower: 'lower end', upper: 'upper end', n: 'n' };
const OPERATORS: Record<Operator, [sign: string, side: -1 | 0 | 1]> = {
  '<': ['<', -1],
  '<=': ['≤', -1],
  '>': ['>', 1],
  '>=': ['≥', 1],
  '==': ['=', 0],
  '!=': ['≠', 0],
};

/** Each measure of a hypothesis, with its interval drawn against the cutoffs of both rules. */
export function verdictFigure(summary: Summary, name: string): FigureBlock[] {
  const hypothesis = summary.hypotheses[name]!;
  const comparisons = (['go', 'kill'] as const).flatMap((tone) =>
    comparisonsIn(parseRule(hypothesis[tone].rule)).map((found) => ({ ...found, tone })),
  );
  const isMet = ruleTest(hypothesis.measures, summary.measures);
  const condition = (comparison: Comparison): string => {
    const { field, operator, value } = comparison;
    const otherwise = holds(comparison, summary.measures) ? 'not shown' : 'not met';
    const outcome = isMet(comparison) ? 'met' : otherwise;
    return `${FIELDS[field]} ${OPERATORS[operator][0]} ${value}: ${outcome}`;
  };
  const panels = hypothesis.measures.flatMap((measure): IntervalsChart[] => {
    const result = summary.measures[measure]!;
    const { estimate, lower, upper } = result;
    const own = comparisons.filter((found) => found.measure === measure && found.field !== 'n');
    if (estimate === null || own.length === 0) return [];
    const text = inRuleUnits(result, own);
    const interval =
      text.interval === DASH ? 'no interval' : `${levelText(result.level)}: ${text.interval}`;
    const label = `${text.estimate} (${interval})`;
    const cutoffs = own.map((found) => ({
      label: `${found.tone.toUpperCase()} · ${condition(found)}`,
      value: found.value,
      side: OPERATORS[found.operator][1],
      tone: found.tone,
    }));
    return [
      {
        type: 'intervals',
        title: measure,
        alt: `${measure} is ${label}. ${cutoffs.map((cutoff) => `${cutoff.label}.`).join(' ')}`,
        scale: 'number',
        rows: [{ label, estimate, lower, upper }],
        cutoffs,
      },
    ];
  });
  return figure({
    name: `verdict-${name}`,
    title: `${name} against its cutoffs`,
    caption:
      'The dot is the estimate, and the line through it the interval. Each band starts at a cutoff and covers the values that meet that condition.',
    panels,
  });
}
