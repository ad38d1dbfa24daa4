import { DASH, inRuleUnits } from '../../analysis/figure-text.js';
import type {
  HypothesisResult,
  Summary,
  Variation,
  Verdict,
} from '../../analysis/summary/summary.js';
import { counted, levelText } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import {
  code,
  listed,
  muted,
  notes,
  type Block,
  type Section,
  type VerdictBlock,
  type VerdictListBlock,
} from '../document.js';
import { verdictFigure } from '../figures/verdict.js';
import { lateChanges, removedHypotheses } from '../late-changes.js';
import { measureTable, measureText } from '../measure-table.js';

const MEANINGS: Record<Verdict, string> = {
  GO: "the claim's own rule is met",
  KILL: 'the rule for giving the claim up is met',
  AMBIGUOUS: 'the evidence does not settle the claim',
  INVALID: 'this run cannot judge the claim',
};

const BY_ESTIMATE =
  'The rule is met by the estimate alone: the interval does not rule out the opposite.';

/** Whether the verdict is not simply that of the one rule that holds, or of none. */
const needsReason = ({ verdict, reason_code }: HypothesisResult): boolean =>
  verdict === 'INVALID' || ['both', 'uncertified', 'over_limit'].includes(reason_code);

/** One line for each verdict, with whatever qualifies it. */
export function verdictList(
  summary: Summary,
  { withFigures = false, withLegend = true } = {},
): VerdictListBlock[] {
  const verdicts = Object.entries(summary.hypotheses).map(([name, result]) => ({
    name,
    verdict: result.verdict,
    claim: result.claim,
    ...(withFigures && { figures: figuresOf(summary, result.measures) }),
    cautions: [
      ...(needsReason(result) ? [result.reason] : []),
      ...(result.by_estimate ? [BY_ESTIMATE] : []),
      ...lateChanges(summary, name),
      ...sensitivityWarnings(summary, result),
    ],
  }));
  const removed = removedHypotheses(summary);
  if (verdicts.length + removed.length === 0) return [];
  const legend = withLegend ? verdictLegend(verdicts.map(({ verdict }) => verdict)) : undefined;
  return [{ type: 'verdict-list', verdicts, removed, legend }];
}

/** Explains the three usual verdicts, and INVALID only where it occurs. */
export function verdictLegend(shown: readonly string[]): string {
  return Object.entries(MEANINGS)
    .filter(([word]) => word !== 'INVALID' || shown.includes(word))
    .map(([word, meaning]) => `${word}: ${meaning}.`)
    .join(' ');
}

export function briefVerdictsSection(summary: Summary): Section {
  const levels = Object.values(summary.hypotheses)
    .flatMap(({ measures }) => measures)
    .map((name) => levelText(summary.measures[name]!.level));
  const title = summary.status === 'exploratory' ? 'Exploratory verdicts' : 'Verdicts';
  return {
    title:
      levels.length > 0 ? `${title}, with ${[...new Set(levels)].join(', ')} intervals` : title,
    blocks: verdictList(summary, { withFigures: true, withLegend: false }).flatMap(withoutRepeats),
  };
}

/** A caution that every verdict has is said once, below them. */
function withoutRepeats(list: VerdictListBlock): Block[] {
  const [first, ...others] = list.verdicts;
  if (others.length === 0) return [list];
  const shared = first!.cautions.filter((text) => others.every((it) => it.cautions.includes(text)));
  const verdicts = list.verdicts.map((one) => ({
    ...one,
    cautions: one.cautions.filter((text) => !shared.includes(text)),
  }));
  return [
    { ...list, verdicts },
    ...notes(
      shared.map((text) => `For all verdicts: ${text}`),
      'warning',
    ),
  ];
}

export function verdictsSection(summary: Summary): Section {
  const blocks = Object.keys(summary.hypotheses).map((name) => verdictBlock(summary, name));
  const guide: Block = {
    type: 'paragraph',
    text: muted(
      [
        'Each verdict follows from two rules on the figures and their intervals.',
        ...multiplicity(summary),
      ].join(' '),
    ),
  };
  return {
    title:
      summary.status === 'exploratory' ? 'Exploratory verdicts in detail' : 'Verdicts in detail',
    blocks: blocks.length === 0 ? [] : [guide, ...blocks],
  };
}

export function verdictBlock(summary: Summary, name: string): VerdictBlock {
  const result = summary.hypotheses[name]!;
  const { verdict, reason, go, kill, measures } = result;
  return {
    type: 'verdict',
    name,
    verdict,
    figures: figuresOf(summary, measures),
    rules: [
      { name: 'GO', ...go },
      { name: 'KILL', ...kill },
    ],
    evidence: [
      ...notes(needsReason(result) && verdict !== 'INVALID' ? [reason] : []),
      ...verdictFigure(summary, name),
      ...measureTable(summary, measures),
      ...sensitivityNotes(result),
    ],
  };
}

function figuresOf(summary: Summary, measures: readonly string[]): string {
  return measures
    .map((name) => {
      const { estimate, interval } = measureText(summary, name);
      if (estimate === DASH) return `${name} is undefined`;
      return `${name} ${estimate} (${interval === DASH ? 'no interval' : interval})`;
    })
    .join(', ');
}

function multiplicity({ family, hypotheses, intervals }: Summary): string[] {
  const count = Object.keys(hypotheses).length;
  if (!family)
    return count > 1 ? [`The ${count} hypotheses are not corrected for multiple comparisons.`] : [];
  if (family.size === 1) return [];
  const aim = `to keep the risk of any within ${levelText(1 - intervals.level)}`;
  return [
    `Intervals are widened by Bonferroni's rule for ${family.size} chances of a false GO, ${aim}.`,
  ];
}

const LISTED_GROUPS = 2;

/** A warning for each choice that changes the verdict, or the sign of a difference. */
function sensitivityWarnings(summary: Summary, result: HypothesisResult): string[] {
  const { verdict, sensitivity = [], without_group } = result;
  const outcome = (found: Omit<Variation, 'change'>): string => {
    const figures = Object.entries(found.measures).map(([name, moved]) => {
      const { estimate, interval } = inRuleUnits({ ...summary.measures[name]!, ...moved });
      const sign = found.sign_changes.includes(name) ? 'changes sign to' : 'is';
      return `${name} ${sign} ${estimate} (${interval})`;
    });
    const change = found.verdict === verdict ? 'stays' : 'becomes';
    return `${figures.join(', ')}, and the verdict ${change} ${found.verdict}.`;
  };
  const groups = without_group?.changes ?? [];
  const more = groups.slice(LISTED_GROUPS).map(({ group }) => group);
  return [
    ...sensitivity
      .filter((found) => changesResult(found, result))
      .map((found) => `With ${found.change}, ${outcome(found)}`),
    ...groups
      .slice(0, LISTED_GROUPS)
      .map((found) => `Without the group "${found.group}", ${outcome(found)}`),
    ...(more.length > 0
      ? [`Leaving out one of these groups also changes the verdict or a sign: ${listSome(more)}.`]
      : []),
  ];
}

/** One note that lists the choices under which the verdict stays the same. */
function sensitivityNotes(result: HypothesisResult): Block[] {
  const { verdict, sensitivity = [], without_group } = result;
  const choices = sensitivity
    .filter((found) => !changesResult(found, result))
    .map(({ change }) => `with ${change}`);
  if (without_group?.changes.length === 0) {
    const { groups, tried } = without_group;
    const which = tried === groups ? 'the' : `the ${tried} most influential of`;
    choices.push(`without any one of ${which} ${counted(groups, 'group')}`);
  }
  return notes(choices.length === 0 ? [] : [`It stays ${verdict} ${listed(choices)}.`]);
}

function changesResult(found: Variation, { verdict }: HypothesisResult): boolean {
  return found.verdict !== verdict || found.sign_changes.length > 0;
}

export function checksSection(summary: Summary): Section {
  const [held, failed] = [true, false].map((wanted) =>
    summary.checks.filter((check) => check.held === wanted),
  );
  return {
    title: 'Checks',
    blocks: [
      ...notes(
        failed!.map(({ rule }) => [code(rule), ' failed, so every verdict is INVALID.']),
        'warning',
      ),
      ...notes(held!.map(({ rule }) => [code(rule), ' held.'])),
      ...measureTable(summary, [...new Set(summary.checks.flatMap(({ measures }) => measures))]),
    ],
  };
}
