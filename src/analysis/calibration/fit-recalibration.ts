import type { Item } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import {
  RECALIBRATION_FORMAT,
  statedProbability,
  type CalibrationSettings,
  type Curve,
  type Fit,
  type GivenAnswer,
  type Recalibration,
} from '../../core/recalibration.js';
import { InputError } from '../../core/support/errors.js';
import { compareText } from '../../core/support/json.js';
import { groupBy, mapValues } from '../../core/support/records.js';
import { listSome } from '../../core/support/suggest.js';
import { fitIsotonic } from '../../stats/fit-isotonic.js';
import { fitPlatt } from '../../stats/fit-platt.js';
import {
  fitTemperature,
  PROBABILITY_FLOOR,
  TEMPERATURE_BOUNDS,
  type LabelledDistribution,
} from '../../stats/temperature.js';
import { FAILED, type Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { Distributions } from '../tabulate-decisions.js';

type Source = Pick<ScoredRun, 'spec' | 'dataset' | 'decisionTable'>;

/**
 * Fits one candidate. It takes no rows and no split: it reads the calibration split itself, so no
 * caller can hand it a test row. `keep` narrows that split, such as to one half of it.
 */
export function fitRecalibration(
  { spec, dataset, decisionTable }: Source,
  candidate: string,
  { method, by }: CalibrationSettings,
  keep: (item: Item, row: number) => boolean = () => true,
): Recalibration {
  refuseSharedIds(dataset);
  const kept = dataset.calibration.map(keep);
  // Sort the questions, because floating-point sums depend on their order.
  const questions = Object.values(spec.questions).sort((a, b) => compareText(a.name, b.name));
  const rowsOf = (pool: readonly ScopedQuestion[]): JudgedAnswer[] =>
    pool.flatMap(({ name }) =>
      judgedAnswers(
        decisionTable.columns(candidate, name, 'calibration'),
        decisionTable.distributions(candidate, name, 'calibration'),
      ).filter((row, at): row is JudgedAnswer => row !== undefined && kept[at]!),
    );
  const fitOf = (members: readonly ScopedQuestion[]): Fit => {
    const own = rowsOf(members);
    const rows = own.length;
    if (rows >= LEAST_ROWS) return { ...fitCurve(method, own), rows, fallback: null };
    const wider = rowsOf(widestPool(members[0]!, questions, by));
    if (wider.length >= LEAST_ROWS) return { ...fitCurve(method, wider), rows, fallback: 'type' };
    return { ...unfittedCurve(method), rows, fallback: 'unfitted' };
  };
  const scopes = groupBy(questions, (question) => scopeOf(question, by));
  return {
    format: RECALIBRATION_FORMAT,
    method,
    by,
    fits: mapValues(Object.fromEntries(scopes), fitOf),
    scopes: mapValues(spec.questions, (question) => scopeOf(question, by)),
  };
}

/** Loading refuses this too, but a caller of the library may bring a dataset of its own. */
function refuseSharedIds({ calibration, test }: Source['dataset']): void {
  const ids = new Set(calibration.map((item) => item.id));
  const shared = test.filter((item) => ids.has(item.id)).map((item) => item.id);
  if (shared.length === 0) return;
  throw new InputError({
    message: `The calibration and test splits share ids: ${listSome(shared, 5)}.`,
    hint: 'A recalibration must be fitted on rows that it is not scored on.',
  });
}

type Method = CalibrationSettings['method'];

/** An answer with a stated probability, and the index of its label. */
export interface JudgedAnswer extends GivenAnswer {
  label: number;
  right: number;
}

export type FittedCurve = Curve & Pick<Fit, 'fitted_rows' | 'floored'>;

function fitCurve(method: Method, rows: readonly JudgedAnswer[]): FittedCurve {
  return {
    ...curveOf(method, rows),
    fitted_rows: rows.length,
    floored: rows.filter(isFloored).length,
  };
}

function unfittedCurve(method: Method): FittedCurve {
  const curve: Curve =
    method === 'temperature' ? { method, temperature: 1, at_bound: false } : { method: 'identity' };
  return { ...curve, fitted_rows: 0, floored: 0 };
}

/** Whether the label's probability is below the minimum of 1e-6. */
export function isFloored(row: JudgedAnswer): boolean {
  const { probabilities, label } = distributionOf(row);
  return probabilities[label]! < PROBABILITY_FLOOR;
}

function curveOf(method: Method, rows: readonly JudgedAnswer[]): Curve {
  if (method === 'temperature') {
    const temperature = fitTemperature(rows.map(distributionOf));
    return { method, temperature, at_bound: TEMPERATURE_BOUNDS.some((end) => end === temperature) };
  }
  const stated = rows.map((row) => statedProbability(row)!);
  const right = rows.map((row) => row.right);
  if (method === 'platt') return { method, ...fitPlatt(stated, right) };
  return { method, knots: fitIsotonic(stated, right) };
}

/** A row with no whole distribution is the two-way problem, wrong or right. */
function distributionOf(row: JudgedAnswer): LabelledDistribution {
  const { probabilities, label, right } = row;
  if (probabilities?.[label] !== undefined) return { probabilities, label };
  const stated = statedProbability(row)!;
  return { probabilities: [1 - stated, stated], label: right };
}

/** A fit on fewer rows adds more noise than it removes. */
export const LEAST_ROWS = 50;

export type ScopedQuestion = Pick<Question, 'name' | 'type' | 'options'>;

/** Questions with the same scope share a fit. */
export function scopeOf(question: ScopedQuestion, by: CalibrationSettings['by']): string {
  if (by === 'global') return 'global';
  if (by === 'type') return question.type;
  if (by === 'question') return question.name;
  const size = question.options.length;
  return `${question.type}:${size <= 2 ? '2' : size <= 5 ? '3-5' : size <= 10 ? '6-10' : '11+'}`;
}

/** The questions whose rows a scope falls back on. */
export function widestPool(
  question: ScopedQuestion,
  questions: readonly ScopedQuestion[],
  by: CalibrationSettings['by'],
): ScopedQuestion[] {
  return questions.filter(({ type }) => by === 'global' || type === question.type);
}

/** By row. Undefined where the decision failed, or stated no probability or confidence. */
export function judgedAnswers(
  columns: Columns,
  distributions: Distributions,
): (JudgedAnswer | undefined)[] {
  const given = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);
  return Array.from(columns.answer, (answer, row) => {
    const judged = {
      answer,
      probabilities: distributions[row],
      probability: given(columns.probability[row]!),
      confidence: given(columns.confidence[row]!),
      label: columns.label[row]!,
      right: columns.right[row]!,
    };
    return answer === FAILED || statedProbability(judged) === undefined ? undefined : judged;
  });
}
