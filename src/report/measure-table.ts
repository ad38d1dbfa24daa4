import {
  DASH,
  inRuleUnits,
  plainNumber,
  sampleSize,
  type FigureText,
} from '../analysis/figure-text.js';
import type { MeasureResult, Summary, Unit } from '../analysis/summary/summary.js';
import { count, counted, levelText } from '../core/support/format.js';
import { parseRule } from '../spec/rules/parse-rule.js';
import { comparisonsIn, type Comparison } from '../spec/rules/rule.js';
import { code, muted, notes, strong, type Block, type Section } from './document.js';
import {
  groupedRemarks,
  remarkOf,
  whyNoEstimate,
  whyNoInterval,
  type Remark,
} from './figure-notes.js';

const UNIT_WORDS: Partial<Record<Unit, string>> = {
  ms: ', in ms',
  usd_per_1000: ', in USD per 1,000 decisions',
};

/** Declared measures in the units of the rules, each with its interval, n and notes. */
export function measureTable(summary: Summary, names: readonly string[]): Block[] {
  if (names.length === 0) return [];
  const measures = names.map((name) => ({ name, ...summary.measures[name]! }));
  const levels = [...new Set(measures.map(({ level }) => levelText(level)))];
  const rows = measures.map((figure) => {
    const { estimate, interval } = measureText(summary, figure.name);
    const level = levels.length > 1 && interval !== DASH ? ` (${levelText(figure.level)})` : '';
    const cells = [strong(estimate), interval + level, sampleSize(figure)];
    return [code(figure.name), ...cells, muted(meaning(figure))];
  });
  const remarks = measures.flatMap((figure) =>
    [
      ...[...whyNoEstimate(figure), ...whyNoInterval(figure)].map(remarkOf),
      ...figure.notes,
      ...mcnemarText(figure),
    ].map((said): Remark => [figure.name, said]),
  );
  return [
    {
      type: 'table',
      columns: [
        { title: 'Measure', wraps: true },
        { title: 'Estimate', align: 'right' },
        { title: levels.length > 1 ? 'Interval' : `${levels[0]} interval`, align: 'right' },
        { title: 'n', align: 'right' },
        { title: 'What it is', wraps: true },
      ],
      rows,
    },
    ...notes(groupedRemarks(remarks)),
  ];
}

/** The cutoffs of every rule set the precision, so that a measure reads the same wherever it is shown. */
export function measureText(summary: Summary, name: string): FigureText {
  return inRuleUnits(summary.measures[name]!, cutoffsOf(summary, name));
}

/** The comparisons that any rule or check makes with a measure. */
export function cutoffsOf({ hypotheses, checks }: Summary, name: string): Comparison[] {
  return Object.values(hypotheses)
    .flatMap(({ go, kill }) => [go, kill])
    .concat(checks)
    .flatMap(({ rule }) => comparisonsIn(parseRule(rule)))
    .filter(({ measure }) => measure === name);
}

function mcnemarText({ mcnemar, definition }: MeasureResult): string[] {
  if (!mcnemar) return [];
  const { first_only, second_only, p, p_holm, reason } = mcnemar;
  const verb = definition.metric === 'accuracy' ? 'was right' : 'scored';
  const rows = `${definition.of} alone ${verb} on ${counted(first_only, 'row')}, and ${definition.minus} alone on ${count(second_only)}`;
  if (p === null) return [`${rows}. There is no McNemar test, since ${reason}.`];
  const pText = (value: number): string =>
    value < 1e-4 ? '< 0.0001' : `= ${Number(value.toPrecision(4))}`;
  const holm =
    p_holm === undefined || p_holm === p ? '' : `, and by Holm's correction p ${pText(p_holm)}`;
  return [`${rows}: exact McNemar p ${pText(p)}${holm}.`];
}

function meaning({ description, unit, parts = {} }: MeasureResult): string {
  const sides = Object.entries(parts).map(([name, value]) => {
    // The sides of a ratio have a unit of their own, which the summary does not name.
    const large = unit === 'ratio' && value !== null && value >= 10;
    return `${name} ${plainNumber(value, large ? 'ms' : unit)}`;
  });
  return (
    description + (UNIT_WORDS[unit] ?? '') + (sides.length > 0 ? ` (${sides.join(', ')})` : '')
  );
}

/** The declared measures that no verdict has shown. */
export function measuresSection(summary: Summary): Section {
  const rules = [...Object.values(summary.hypotheses), ...summary.checks];
  const shown = new Set(rules.flatMap(({ measures }) => measures));
  const others = Object.keys(summary.measures).filter((name) => !shown.has(name));
  const kind = summary.status === 'exploratory' ? 'Exploratory' : 'Pre-registered';
  return {
    title: shown.size > 0 ? `Other ${kind.toLowerCase()} measures` : `${kind} measures`,
    folded: shown.size > 0,
    blocks: measureTable(summary, others),
  };
}
