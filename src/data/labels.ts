import type { LabelledQuestion, Question } from '../core/question.js';
import { isRecord, type Json, type JsonObject } from '../core/support/json.js';
import { suggest } from '../core/support/suggest.js';
import { parsedCell } from './cell-path.js';
import type { DatasetSpec } from './dataset-schema.js';
import { cellText, floatedInteger, plainValue } from './table.js';

const YES_OR_NO = new Map([
  ...['yes', 'true', '1', 'y'].map((word) => [word, 'yes'] as const),
  ...['no', 'false', '0', 'n'].map((word) => [word, 'no'] as const),
]);

export function yesOrNo(text: string): string | undefined {
  return YES_OR_NO.get(
    text
      .trim()
      .toLowerCase()
      .replace(/^([01])[.,]0+$/, '$1'),
  );
}

/** Makes a reader that gives the option that a label stands for, or undefined if there is none. */
export function optionReader(question: Question): (text: string) => string | undefined {
  if (question.type !== 'noul') {
    const options = new Set(question.options);
    return (text) => {
      if (options.has(text)) return text;
      const whole = floatedInteger(text);
      return whole !== undefined && options.has(whole) ? whole : undefined;
    };
  }
  const negatives = new Set(question.negatives);
  return (text) => {
    if (text === question.positive) return 'yes';
    return negatives.has(text) ? 'no' : yesOrNo(text);
  };
}

/** Lowercases a label and removes its whitespace and invisible characters. */
export function normaliseLabel(label: string): string {
  return label.toLowerCase().replace(/[\s\p{Cf}]+/gu, '');
}

/** Two labels that differ only in case or spacing, if there are any. */
export function lookalikes(
  labels: Iterable<string>,
  normalise = normaliseLabel,
): [string, string] | undefined {
  const byNormalised = new Map<string, string>();
  for (const label of labels) {
    const match = byNormalised.get(normalise(label));
    if (match !== undefined) return [match, label];
    byNormalised.set(normalise(label), label);
  }
  return undefined;
}

/** The hint for a label that is not an option. */
export function optionHint(label: string, options: readonly string[]): string {
  const plain = normaliseLabel(label);
  const match = options.find((option) => normaliseLabel(option) === plain);
  if (match === undefined) return suggest(label, options);
  return `Did you mean "${match}"? They differ only in case or spacing.`;
}

/** How pandas and NumPy write a list of strings into a CSV cell. */
const PYTHON_LIST = /^\['[^']*'(?:,? '[^']*')*\]$/;

/**
 * The distinct labels in a cell. Annotation tools export a label as a list, such as `["billing"]`,
 * or as an object that holds only a list, such as `{"choices": ["billing"]}`.
 */
export function labelsIn(cell: Json | undefined): string[] {
  if (typeof cell === 'string' && !/^\s*[[{]/.test(cell)) return cell.trim() === '' ? [] : [cell];
  const value =
    typeof cell === 'string' && PYTHON_LIST.test(cell)
      ? [...cell.matchAll(/'([^']*)'/g)].map(([, label]) => label!)
      : parsedCell(cell);
  const inner = isRecord(value) ? Object.values(value) : [value];
  const list = inner.length === 1 && Array.isArray(inner[0]) ? inner[0] : [cell];
  return [...new Set(list.map(cellText))].filter((label) => label.trim() !== '');
}

/** Makes a reader that returns the option in a label cell, or undefined if it holds no single option. */
export function labelReader(
  question: Question & Pick<LabelledQuestion, 'aliases'>,
): (cell: Json | undefined) => string | undefined {
  const [read, aliases] = [optionReader(question), new Map(Object.entries(question.aliases ?? {}))];
  const optionOf = (text: string): string | undefined => aliases.get(text) ?? read(text);
  return (cell) => {
    // An option can itself look like a list, so the cell's own text is tried first.
    const exact = optionOf(cellText(cell));
    if (exact !== undefined) return exact;
    const options = new Set(labelsIn(cell).map(optionOf));
    return options.size === 1 ? [...options][0] : undefined;
  };
}

/** Whether a cell is empty, an empty list, or one of the values under `dataset.unlabelled`. */
export function hasNoLabel(cell: Json | undefined, { unlabelled = [] }: DatasetSpec): boolean {
  const markers = [unlabelled].flat().map(plainValue);
  return labelsIn(cell).every((label) => markers.includes(plainValue(label.trim())));
}

/** A study uses a row only if it has a label for every question. */
export function isLabelled(
  cells: JsonObject,
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
): boolean {
  return questions.every(({ label }) => !hasNoLabel(cells[label], dataset));
}
