import { kindOf } from '../../candidates/kinds.js';
import { stateText, type Item, type State } from '../../core/item.js';
import { otherColumns } from '../../spec/entries.js';
import { FAILED, type Columns } from '../columns.js';
import { certainty } from '../metrics/certainty.js';
import type { ScoredRun } from '../scored-run.js';
import { columnNames, columnValues } from './column-values.js';

const MOST_ITEMS = 10_000;
/** A column with more values than this is no use as a filter. */
const MOST_VALUES = 200;
const LONGEST_VALUE = 100;

/** The test items and every model's answers, stored by column to keep a report small. */
export interface ItemTable {
  /** The number of test items. Where it is over the cap, the table has an evenly spaced sample. */
  total: number;
  ids: string[];
  candidates: string[];
  questions: {
    name: string;
    options: string[];
    /** By candidate and item: an index of `options`, OUTSIDE or FAILED. */
    answers: number[][];
    /** By candidate and item, in thousandths. It is -1 where none was given. */
    confidences: number[][];
    labels?: number[];
  }[];
  /** These two, and `labels`, are present only in a report with data. */
  texts?: string[];
  columns?: { name: string; values: string[]; codes: number[] }[];
}

export function itemTable(study: ScoredRun, { withData }: { withData: boolean }): ItemTable {
  const { spec, dataset, decisionTable } = study;
  const total = dataset.test.length;
  const length = Math.min(total, MOST_ITEMS);
  const rows = Array.from({ length }, (_, at) => Math.floor((at * total) / length));
  const items = rows.map((row) => dataset.test[row]!);
  const candidates = modelNames(study);
  const questions = Object.entries(spec.questions).map(([name, { options }]) => {
    const models = candidates.map((candidate) => answersOf(study, candidate, name));
    const { label } = decisionTable.columns(Object.keys(spec.candidates)[0]!, name, 'test');
    return {
      name,
      options: [...options],
      answers: models.map(({ answer }) => rows.map((row) => answer[row]!)),
      confidences: models.map(({ confidence }) => rows.map((row) => thousandths(confidence[row]!))),
      ...(withData && { labels: rows.map((row) => label[row]!) }),
    };
  });
  const table = { total, ids: items.map(({ id }) => id), candidates, questions };
  if (!withData) return table;
  const named = namedColumns(spec);
  const columns = columnNames(items)
    .filter((name) => named.has(name) && name !== spec.dataset.id && name !== spec.dataset.state)
    .map((name) => ({ name, ...columnValues(items, name) }))
    .filter(({ values }) => values.length > 1 && values.length <= Math.min(MOST_VALUES, length - 1))
    .filter(({ values }) => values.every((value) => value.length <= LONGEST_VALUE))
    .map(({ name, values, codes }) => ({ name, values, codes }));
  return { ...table, texts: items.map(({ state }) => excerpt(state)), columns };
}

/** A table's other columns may hold anything, such as addresses and tokens, so a report shows none. */
export function namedColumns(spec: ScoredRun['spec']): Set<string> {
  const { id = [], state = [], group = [], time = [], where = {} } = spec.dataset;
  const labels = Object.values(spec.questions).map(({ label }) => label);
  return new Set([id, state, group, time, labels, Object.keys(where), otherColumns(spec)].flat());
}

function thousandths(confidence: number): number {
  return Number.isNaN(confidence) ? -1 : Math.floor(confidence * 1000 + 1e-9);
}

/** In characters. A state may be a whole log file. */
const LONGEST_EXCERPT = 400;

/** One candidate's test decisions on one question, before any recalibration. */
export interface Answers extends Pick<Columns, 'answer' | 'right'> {
  name: string;
  /** NaN where the candidate gave neither a confidence nor a probability. */
  confidence: Float64Array;
}

/** A test item with the answers of some candidates. */
export interface InspectedItem {
  id: string;
  text: string;
  label: string;
  /** By candidate. `answer` is null for a failure, and for an answer that is none of the options. */
  answers: Record<string, { answer: string | null; confidence: number | null; failed: boolean }>;
}

/** The candidates other than baselines, whose constant answer says nothing about an item. */
export function modelNames({ spec }: ScoredRun): string[] {
  return Object.keys(spec.candidates).filter((name) => !kindOf(spec.candidates[name]!).baseline);
}

export function answersOf({ decisionTable }: ScoredRun, name: string, question: string): Answers {
  const columns = decisionTable.columns(name, question, 'test');
  const { values } = certainty('confidence', { candidate: name, columns });
  return { name, answer: columns.answer, right: columns.right, confidence: values };
}

export function inspectedItem(
  { spec, dataset }: ScoredRun,
  question: string,
  row: number,
  candidates: readonly Answers[],
): InspectedItem {
  const { id, state, labels }: Item = dataset.test[row]!;
  const { options } = spec.questions[question]!;
  const answers = candidates.map(
    ({ name, answer, confidence }) =>
      [
        name,
        {
          answer: options[answer[row]!] ?? null,
          confidence: Number.isNaN(confidence[row]) ? null : confidence[row]!,
          failed: answer[row] === FAILED,
        },
      ] as const,
  );
  return {
    id,
    text: excerpt(state),
    label: labels[question]!,
    answers: Object.fromEntries(answers),
  };
}

export function excerpt(state: State): string {
  const text = stateText(state);
  const characters = [...text.slice(0, 2 * LONGEST_EXCERPT + 2)];
  return characters.length > LONGEST_EXCERPT
    ? `${characters.slice(0, LONGEST_EXCERPT).join('')}…`
    : text;
}
