import { join } from 'node:path';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import type { Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { callPlanner, firstRows } from '../../run/plan-calls.js';
import { readLog, type LoggedDecision } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { conclude, type Findings } from './verification.js';

type Which = Pick<Decision, 'candidate' | 'item' | 'split' | 'question' | 'repeat' | 'arm'>;

export const decisionKey = ({ candidate, item, split, question, repeat, arm }: Which): string =>
  JSON.stringify([candidate, item, split, question, repeat, arm]);

function fromKey(key: string): Which {
  const [candidate, item, split, question, repeat, arm] = JSON.parse(key) as unknown[];
  return { candidate, item, split, question, repeat, arm } as Which;
}

export const decisionName = ({ candidate, item, question, repeat, arm }: Which): string =>
  `candidate "${candidate}", item "${item}", question "${question}", repeat ${repeat}, arm "${arm}"`;

export async function wholeLog(folder: string): Promise<LoggedDecision[]> {
  const log: LoggedDecision[] = [];
  for await (const logged of readLog(join(folder, RUN_FILES.decisions))) log.push(logged);
  return log;
}

/** Gives whether the log holds each decision that the lock calls for once, and no other. */
export function checkDecisions(
  { folder, record, lock, dataset }: RunWithData,
  log: readonly LoggedDecision[],
  findings: Findings,
): boolean {
  const file = join(folder, RUN_FILES.decisions);
  const spec = lock.resolved;
  // The line of each decision that is due, or 0 until it is found.
  const due = new Map<string, number>();
  const callsOf = callPlanner({ spec, items: dataset });
  for (const candidate of Object.keys(spec.candidates)) {
    for (const { item, split, repeat, arm, questions } of callsOf(candidate))
      for (const { name: question } of questions)
        due.set(decisionKey({ candidate, item, split, question, repeat, arm }), 0);
  }

  const faults: Problem[] = [];
  for (const { decision, line } of log) {
    const key = decisionKey(decision);
    const earlier = due.get(key);
    const fault =
      earlier === undefined
        ? 'the lock calls for no such decision'
        : earlier > 0
          ? `this decision duplicates that of line ${earlier}`
          : contradiction(decision, spec.questions[decision.question]!);
    if (fault) faults.push({ file, line, message: `${fault}: ${decisionName(decision)}` });
    if (earlier === 0) due.set(key, line);
  }
  const { test } = record.sequential ? firstRows(spec, dataset, record.sequential.rows) : dataset;
  const asked = new Set([...dataset.calibration, ...test].map(({ id }) => id));
  for (const [key, line] of record.stopped ? [] : due) {
    const which = line === 0 && fromKey(key);
    if (which && asked.has(which.item))
      faults.push({ file, message: `a decision is missing: ${decisionName(which)}` });
  }
  const count = log.length.toLocaleString('en-US');
  conclude(
    findings,
    faults,
    record.stopped
      ? `The lock calls for each of the ${count} decisions, and none is duplicated. The run was stopped before ${due.size - log.length} more.`
      : `Each item${test.length < dataset.test.length ? ' up to the stopping row' : ''} has exactly one decision per candidate, question, repeat and arm: ${count} in all.`,
  );
  return faults.length === 0;
}

function contradiction(
  { answer, failure, probabilities }: Decision,
  { options, inferred }: Question,
): string | undefined {
  if ((answer === undefined) === (failure === undefined))
    return 'a decision has either an answer or a failure';
  if (answer !== undefined && !inferred && !options.includes(answer))
    return 'this answer is not an option';
  if (probabilities && probabilities.length !== options.length)
    return 'these probabilities are not one for each option';
  return undefined;
}
