import { kindOf } from '../../candidates/kinds.js';
import { isMovingAlias } from '../../candidates/remote/endpoint.js';
import { counted, percent } from '../../core/support/format.js';
import { compareText } from '../../core/support/json.js';
import { acrossFolds } from '../../data/leakage/find-leakage.js';
import { seenRowsWarning } from '../../data/leakage/leakage-warnings.js';
import { rowWarningSentences } from '../../data/row-warnings.js';
import type { RunRecord } from '../../run/record.js';
import { countWhere, OUTSIDE } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import { summariseQuestion } from '../summary/summarise-candidate.js';
import { timingWarnings } from './timing-warnings.js';

const MAX_WARNINGS = 5;

/** Warnings that apply to the whole run. */
export function warningsOf(study: ScoredRun, record: RunRecord): string[] {
  const warnings = [
    ...runWarnings(record),
    ...timingWarnings(study.spec, record),
    ...seenRowsWarning(study.dataset),
    ...rowWarningSentences(study.dataset, study.spec),
    ...foldLeakWarnings(study),
  ];
  for (const candidate of Object.keys(study.spec.candidates)) {
    for (const question of Object.keys(study.spec.questions)) {
      warnings.push(...decisionWarnings(study, candidate, question));
      warnings.push(...foldedBaselineWarnings(study, candidate, question));
    }
    warnings.push(
      ...candidateWarnings(study, candidate),
      ...driftWarnings(study, candidate, record),
    );
  }
  if (new Set(record.machines.map(({ cpu, cores }) => `${cpu} ${cores}`)).size > 1)
    warnings.push('The decisions were made on different hardware, so latencies mix machines.');
  return warnings;
}

function foldLeakWarnings({ dataset: { test } }: ScoredRun): string[] {
  const { equal, near } = acrossFolds(test);
  if (equal.length + near.length === 0) return [];
  return [
    `${equal.length + near.length} of ${test.length} rows have a duplicate or near duplicate in another fold, which can inflate the figures of trained candidates. Keep such rows together with \`group:\`.`,
  ];
}

function decisionWarnings(
  { decisionTable }: ScoredRun,
  candidate: string,
  question: string,
): string[] {
  const { answer, failure, truncated, cost } = decisionTable.columns(candidate, question, 'test');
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

/**
 * If one fold has more of a label, the training folds have less, so the majority baseline can score
 * below chance.
 */
function foldedBaselineWarnings(
  { spec, dataset, decisionTable }: ScoredRun,
  candidate: string,
  question: string,
): string[] {
  if (spec.dataset.folds === undefined || !kindOf(spec.candidates[candidate]!).baseline) return [];
  const { right } = decisionTable.columns(candidate, question, 'test');
  const own = countWhere(right, Boolean) / right.length;
  const { answer, accuracy } = summariseQuestion(
    question,
    spec.questions[question]!,
    dataset,
  ).majority;
  if (own >= accuracy) return [];
  return [
    `Its folds differ, so ${candidate} scores ${percent(own)} on "${question}", where always saying "${answer}" scores ${percent(accuracy)}. A gain over it is overstated by that difference.`,
  ];
}

function candidateWarnings({ decisionTable }: ScoredRun, candidate: string): string[] {
  const { warnings } = decisionTable.callTallies.get(candidate)!;
  const ranked = [...warnings].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  const lines = ranked
    .slice(0, MAX_WARNINGS)
    .map(([text, count]) => `${candidate}, in ${count} of its decisions: ${text}`);
  if (ranked.length > MAX_WARNINGS) {
    lines.push(`${candidate} gave further warnings, which decisions.jsonl holds.`);
  }
  return lines;
}

function driftWarnings(
  { decisionTable }: ScoredRun,
  candidate: string,
  record: RunRecord,
): string[] {
  const models = [...decisionTable.callTallies.get(candidate)!.models].sort(([a], [b]) =>
    compareText(a, b),
  );
  if (models.length > 1) {
    const names = models.map(([name, count]) => `${name} (${count} decisions)`).join(', ');
    return [`More than one model answered for ${candidate}, so its figures mix them: ${names}.`];
  }
  const asked = record.candidates[candidate]?.details.model_asked;
  if (typeof asked !== 'string') return [];
  const [answered = asked] = models[0] ?? [];
  const alias = isMovingAlias(asked) ? 'the moving alias ' : '';
  if (answered !== asked)
    return [`${candidate} asked for ${alias}${asked}, and ${answered} answered.`];
  return alias ? [`${candidate} asked for ${alias}${asked}, and no reply named a version.`] : [];
}

/** Warnings about how a run went, from its record alone. */
function runWarnings({ decisions_lost: lost, model_changes = [] }: RunRecord): string[] {
  const warnings = model_changes.map(
    ({ candidate, from, to }) =>
      `The model behind ${candidate} changed since the previous run, from ${from.join(', ')} to ${to.join(', ')}. To see what that changed, use \`prereg diff\`.`,
  );
  if (lost)
    warnings.push(
      `The end of the log lacked ${counted(lost, 'decision')} when this run was resumed, as it may after a crash or a full disk. Those calls were made again.`,
    );
  return warnings;
}
