import { groupBy } from '../../core/support/records.js';
import { wilsonInterval } from '../../stats/binomial-intervals.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import type { Confusion } from '../summary/diagnostics.js';
import type { Figure } from '../summary/summary.js';
import { columnValues } from './column-values.js';
import { answersOf, inspectedItem, modelNames, type InspectedItem } from './item-table.js';

/** What `prereg inspect --json` prints. All of it is exploratory. */
export interface Inspection {
  format: 1;
  id: string;
  title: string;
  /** The number of test items. */
  rows: number;
  /** The coverage of the intervals. */
  level: number;
  /** The columns that `--by` accepts. */
  columns: string[];
  questions: Record<string, QuestionInspection>;
}

export interface QuestionInspection {
  /** Present where nothing else was asked for. A failure counts as wrong. */
  errors?: Record<string, { wrong: number; confusions: Confusion[] }>;
  differ?: Disagreements;
  by?: Slices;
  suspect_labels?: SuspectLabels;
}

export interface Disagreements {
  candidates: [string, string];
  /** The items on which the two answers differ. A failure differs from every answer. */
  count: number;
  first_right: number;
  second_right: number;
  neither_right: number;
  /** The accuracy of the first minus that of the second, over all test items. */
  accuracy_difference: Figure;
  /** Those on which both candidates are most confident come first. */
  items: InspectedItem[];
}

export function disagreements(
  study: ScoredRun,
  question: string,
  [of, minus]: [string, string],
  limit: number,
): Disagreements {
  const [first, second] = [answersOf(study, of, question), answersOf(study, minus, question)];
  const lesserConfidence = (row: number): number =>
    Math.min(first.confidence[row]! || 0, second.confidence[row]! || 0);
  const rows = [...first.answer.keys()]
    .filter((row) => first.answer[row] !== second.answer[row])
    .sort((a, b) => lesserConfidence(b) - lesserConfidence(a));
  const [firstRight, secondRight] = [first, second].map(
    ({ right }) => rows.filter((row) => right[row]).length,
  ) as [number, number];
  const measure = resolveMeasure({ metric: 'accuracy', of, minus, question }, study.spec.questions);
  return {
    candidates: [of, minus],
    count: rows.length,
    first_right: firstRight,
    second_right: secondRight,
    neither_right: rows.length - firstRight - secondRight,
    accuracy_difference: estimateMeasure(study, measure, descriptivePrecision(study)),
    items: rows.slice(0, limit).map((row) => inspectedItem(study, question, row, [first, second])),
  };
}

export interface Slices {
  column: string;
  count: number;
  /** Numbers are in rising order. Other values are in the order of their worst results. */
  order: 'rising' | 'worst first';
  slices: { value: string; n: number; accuracy: Record<string, Figure> }[];
}

/** Each candidate's accuracy on the test items that share a value of the column. */
export function slicesBy(
  study: ScoredRun,
  question: string,
  column: string,
  { candidates, limit }: { candidates: readonly string[]; limit: number },
): Slices {
  const { spec, dataset } = study;
  const { values, codes, ordered } = columnValues(dataset.test, column);
  const models = candidates.map((name) => answersOf(study, name, question));
  const all = [...groupBy([...codes.keys()], (row) => codes[row]!)].map(([code, rows]) => {
    const rights = models.map(({ right }) => rows.filter((row) => right[row]).length);
    // Ranking by an upper bound keeps a slice of one wrong item from coming first.
    const bounds = rights.map(
      (hits) => wilsonInterval(hits, rows.length, spec.intervals.level).upper,
    );
    return { code, n: rows.length, rank: ordered ? code : bounds.reduce((sum, it) => sum + it, 0) };
  });
  const slices = all
    .sort((a, b) => a.rank - b.rank || a.code - b.code)
    .slice(0, limit)
    .map(({ code, n }) => {
      const slice: ScoredRun = { ...study, keep: (_, row) => codes[row] === code };
      const accuracy = candidates.map((of): [string, Figure] => {
        const measure = resolveMeasure({ metric: 'accuracy', of, question }, spec.questions);
        return [of, estimateMeasure(slice, measure, descriptivePrecision(study))];
      });
      return { value: values[code]!, n, accuracy: Object.fromEntries(accuracy) };
    });
  return { column, count: all.length, order: ordered ? 'rising' : 'worst first', slices };
}

export interface SuspectLabels {
  /** The candidates that vote. */
  candidates: string[];
  count: number;
  /** The highest score comes first. */
  items: (InspectedItem & { suggested: string; votes: number; score: number })[];
}

/**
 * The items on which more than half of the models give the same answer, which is not the label.
 * The score is their confidence in that answer, less the confidence of any model that agrees with
 * the label, averaged over all models. An answer with no confidence counts as one half.
 */
export function suspectLabels(study: ScoredRun, question: string, limit: number): SuspectLabels {
  const models = modelNames(study).map((name) => answersOf(study, name, question));
  const { options } = study.spec.questions[question]!;
  const suspects = study.dataset.test.flatMap((_, row) => {
    const wrong = models.filter(({ answer, right }) => answer[row]! >= 0 && !right[row]);
    const [answer, voters] =
      [...groupBy(wrong, (model) => model.answer[row]!)].find(
        ([, agreeing]) => agreeing.length > models.length / 2,
      ) ?? [];
    if (!voters) return [];
    const weight = (some: typeof models): number =>
      some.reduce(
        (sum, { confidence }) => sum + (Number.isNaN(confidence[row]) ? 0.5 : confidence[row]!),
        0,
      );
    const score =
      (weight(voters) - weight(models.filter(({ right }) => right[row]))) / models.length;
    return [{ row, suggested: options[answer!]!, votes: voters.length, score }];
  });
  return {
    candidates: models.map(({ name }) => name),
    count: suspects.length,
    items: suspects
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ row, ...vote }) => ({ ...inspectedItem(study, question, row, models), ...vote })),
  };
}
