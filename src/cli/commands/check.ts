import { counted, oneLine } from '../../core/support/format.js';
import { rowNotes } from '../../data/label-sources.js';
import type { Leakage } from '../../data/leakage/find-leakage.js';
import { costSentence } from '../../run/estimate-cost.js';
import { checkSpec, type CheckResult } from '../../workflows/check/check-spec.js';
import type { Trial } from '../../workflows/check/try-candidates.js';
import { expectedStopText } from '../../workflows/plan/expense.js';
import { findSpec } from '../find-spec.js';
import { printProblems, printResult, withProgress, type Printing } from '../output.js';

export default async function check(
  named: string | undefined,
  options: Printing & { live?: boolean },
): Promise<void> {
  const path = named ?? findSpec({ locked: false });
  const result = await withProgress((progress) =>
    checkSpec(path, { live: options.live, progress }),
  );
  printProblems(result.warnings, 'warning');
  printResult(options, result, () => described(path, result));
}

function described(
  path: string,
  {
    rows,
    left_out,
    label_sources,
    questions,
    candidates,
    cost,
    sequential,
    trials = {},
    measures,
    hypotheses,
    leakage,
    lock,
    warnings,
  }: CheckResult,
): string {
  const next = {
    none: `Next: prereg lock ${path}`,
    current: `It is locked. Next: prereg run ${path}`,
    changed: 'It no longer matches its lock.',
  };
  return [
    `${path} is valid${warnings.length > 0 ? `, with ${counted(warnings.length, 'warning')}` : ''}.`,
    `  rows        ${Object.entries(rows)
      .map(([split, count]) => counted(count, split, split))
      .join(', ')}`,
    ...rowNotes({ left_out, label_sources }).map((note) => `              ${oneLine(note)}`),
    `  questions   ${Object.entries(questions)
      .map(
        ([name, { type, options }]) =>
          `${name} (${type}${type === 'noul' ? '' : ` of ${options}`})`,
      )
      .join(', ')}`,
    `  candidates  ${Object.entries(candidates)
      .map(([name, { kind }]) => `${name} (${kind})`)
      .join(', ')}`,
    `  declared    ${counted(measures.length, 'measure')}, ${counted(hypotheses.length, 'hypothesis', 'hypotheses')}`,
    `  leakage     ${leakageText(leakage)}`,
    ...(Object.keys(cost).length > 0 ? [`  a run       ${costSentence(cost)}`] : []),
    ...(sequential ? [`  sequential  ${expectedStopText(sequential)}`] : []),
    ...Object.entries(trials).map(([name, trial]) => `  tried       ${name}: ${trialText(trial)}`),
    next[lock],
  ].join('\n');
}

function leakageText(leakage: Leakage): string {
  const total = (findings: { count: number }[]): number =>
    findings.reduce((sum, { count }) => sum + count, 0);
  const counts: [number, string, string?][] = [
    [total(leakage.duplicates), 'duplicate'],
    [total(leakage.near_duplicates), 'near-duplicate'],
    [total(leakage.crossing_groups), 'shared group'],
    [total(leakage.conflicting_labels), 'label conflict'],
    [leakage.label_in_state.length, 'label in the state', 'labels in the state'],
  ];
  const found = counts.filter(([count]) => count > 0).map((entry) => counted(...entry));
  return found.join(', ') || 'none found';
}

function trialText({ answers, ms, model, truncated, warnings }: Trial): string {
  const said = Object.entries(answers).map(([question, answer]) => `${question} = ${answer}`);
  const facts = [`${said.join(', ')} in ${Math.ceil(ms)} ms${model ? `, by ${model}` : ''}`];
  if (truncated) facts.push('its input was truncated');
  return oneLine([...facts, ...warnings].join('; '));
}
