import { countWhere } from '../../analysis/columns.js';
import { mostConfused } from '../../analysis/diagnostics/diagnose.js';
import { columnNames } from '../../analysis/inspect/column-values.js';
import {
  disagreements,
  slicesBy,
  suspectLabels,
  type Inspection,
  type QuestionInspection,
} from '../../analysis/inspect/inspection.js';
import { modelNames } from '../../analysis/inspect/item-table.js';
import type { ScoredRun } from '../../analysis/scored-run.js';
import { InputError } from '../../core/support/errors.js';
import { suggest } from '../../core/support/suggest.js';
import { openIntact } from '../../run/open-intact.js';
import type { OpenRunOptions } from '../../run/open-run.js';
import { scoreRun } from '../results/analyse-run.js';

const CONFUSED_PAIRS = 3;

export interface InspectOptions extends OpenRunOptions {
  /** Two candidates whose disagreements are listed. */
  differ?: string[];
  /** A column of the dataset to slice the accuracy by. */
  by?: string;
  suspectLabels?: boolean;
  /** By default, every question is inspected. */
  question?: string;
  /** The most rows in each list. By default there is no limit. */
  limit?: number;
}

/** Finds where a finished run's candidates go wrong. No model is called. */
export async function inspectRun(
  folder: string,
  options: InspectOptions = {},
): Promise<Inspection> {
  const study = await scoreRun(await openIntact(folder, options));
  const { spec, dataset } = study;
  const columns = columnNames(dataset.test);
  const { differ, by, question } = options;
  if (differ && (differ.length !== 2 || differ[0] === differ[1]))
    throw new InputError('--differ takes two different candidates, such as --differ encoder,jev');
  for (const name of differ ?? []) checkName('candidate', name, Object.keys(spec.candidates));
  if (question !== undefined) checkName('question', question, Object.keys(spec.questions));
  if (by !== undefined) checkName('column', by, columns);
  const questions = question === undefined ? Object.keys(spec.questions) : [question];
  return {
    format: 1,
    id: spec.id,
    title: spec.title,
    rows: dataset.test.length,
    level: spec.intervals.level,
    columns,
    questions: Object.fromEntries(questions.map((name) => [name, inspect(study, name, options)])),
  };
}

function checkName(noun: string, typed: string, known: string[]): void {
  if (known.includes(typed)) return;
  throw new InputError({ message: `unknown ${noun} "${typed}"`, hint: suggest(typed, known) });
}

function inspect(study: ScoredRun, question: string, options: InspectOptions): QuestionInspection {
  const { differ, by, limit = Infinity } = options;
  const candidates = differ ?? modelNames(study);
  const found: QuestionInspection = {
    ...(differ && { differ: disagreements(study, question, differ as [string, string], limit) }),
    ...(by !== undefined && { by: slicesBy(study, question, by, { candidates, limit }) }),
    ...(options.suspectLabels && { suspect_labels: suspectLabels(study, question, limit) }),
  };
  if (Object.keys(found).length > 0) return found;
  const errors = candidates.map((name) => {
    const columns = study.decisionTable.columns(name, question, 'test');
    const confusions = mostConfused(
      columns,
      study.spec.questions[question]!.options,
      CONFUSED_PAIRS,
    );
    return [name, { wrong: countWhere(columns.right, (right) => !right), confusions }] as const;
  });
  return { errors: Object.fromEntries(errors) };
}
