import { compareText } from '../support/json.js';
import { countWhere, OUTSIDE } from './columns.js';
import { FEW_GROUPS } from './interval.js';
import type { Study } from './study.js';
import type { DatasetSummary } from './summary.js';

const MOST_REMARKS = 5;

/** What a reader should know before trusting any figure. */
export function warningsOf(study: Study, { rows, groups }: DatasetSummary): string[] {
  const warnings: string[] = [];
  if (groups !== null && groups.test < Math.min(FEW_GROUPS, rows.test)) {
    warnings.push(`The test rows form only ${groups.test} groups, so intervals may be too narrow.`);
  }
  for (const candidate of Object.keys(study.spec.candidates)) {
    for (const question of Object.keys(study.spec.questions)) {
      warnings.push(...decisionWarnings(study, candidate, question));
    }
    warnings.push(...remarkWarnings(study, candidate));
  }
  return warnings;
}

function decisionWarnings({ folded }: Study, candidate: string, question: string): string[] {
  const { answer, failure, truncated, cost } = folded.columns(candidate, question, 'test');
  const say = (count: number, sentence: (items: string) => string): string[] =>
    count > 0 ? [sentence(`${count} of ${answer.length} test items of "${question}"`)] : [];
  return [
    ...say(
      countWhere(failure, Boolean),
      (items) => `${candidate} failed on ${items}. Accuracy counts a failure as a miss.`,
    ),
    ...say(
      countWhere(failure, (kind, row) => kind && cost[row]! > 0),
      (items) => `${candidate} was charged for failing on ${items}, which its cost leaves out.`,
    ),
    ...say(
      countWhere(answer, (option) => option === OUTSIDE),
      (items) =>
        `${candidate} gave an answer that is no label in the data on ${items}. Each counts as wrong.`,
    ),
    ...say(countWhere(truncated, Boolean), (items) => `${candidate} saw only a part of ${items}.`),
  ];
}

function remarkWarnings({ folded }: Study, candidate: string): string[] {
  const { models, warnings } = folded.remarks.get(candidate)!;
  const ranked = [...warnings].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  const lines = ranked
    .slice(0, MOST_REMARKS)
    .map(([text, count]) => `${candidate}, in ${count} of its decisions: ${text}`);
  if (ranked.length > MOST_REMARKS) {
    lines.push(`${candidate} gave further warnings, which decisions.jsonl holds.`);
  }
  if (models.size > 1) {
    const names = [...models].sort(compareText).join(', ');
    lines.push(`More than one model answered for ${candidate}: ${names}.`);
  }
  return lines;
}
