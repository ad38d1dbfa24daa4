import { SPLITS, type Dataset, type Item } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { count, counted } from '../core/support/format.js';
import { listSome } from '../core/support/suggest.js';
import type { DatasetSpec } from './dataset-schema.js';
import { leavesOf } from './leakage/state-keys.js';
import { cellText } from './table.js';

interface Study {
  dataset: DatasetSpec;
  questions: Record<string, LabelledQuestion>;
}

/** Values that tools and people write for a missing label. `none` and `unknown` are often real labels. */
export const MISSING_LABEL =
  /^(?:-1(?:\.0)?|#?N\/A|n\/a|NA|[Nn]a[Nn]|null|NULL|None|[Uu]nlabell?ed|TODO|TBD|\?+)$/;

/** Warnings about rows that can distort a figure. They are shown before the lock and in the report. */
export function rowWarnings(items: Dataset, { dataset, questions }: Study): Problem[] {
  return [
    ...emptyStates(items, dataset),
    ...Object.values(questions).flatMap((question) => suspectLabels(items, question)),
    ...biasedLabels(dataset),
  ].map((problem) => ({ path: ['dataset'], ...problem, warning: true }));
}

function emptyStates(items: Dataset, { state: columns }: DatasetSpec): Problem[] {
  if (columns === undefined) return [];
  const isEmpty = ({ state }: Item): boolean =>
    leavesOf(state).every(([, value]) => value.trim() === '');
  return SPLITS.flatMap((split) => {
    const empty = items[split].filter(isEmpty).length;
    if (empty === 0) return [];
    return {
      path: ['dataset', 'state'],
      message: `the state is empty in ${count(empty)} of ${counted(items[split].length, `${split} row`)}, so candidates see nothing there`,
      hint: 'Check `state:`. Remove those rows, unless real traffic is as often empty.',
    };
  });
}

function suspectLabels(
  items: Dataset,
  { name, label, inferred, options, negatives = [] }: LabelledQuestion,
): Problem[] {
  const problems: Problem[] = [];
  const warn = (
    rows: Item[],
    suspect: string[],
    message: (found: string) => string,
    hint: string,
  ): void => {
    const labels = new Set(suspect);
    const found = rows.map((row) => row.labels[name]!).filter((label) => labels.has(label));
    if (found.length === 0) return;
    const which = `${count(found.length)} of ${count(rows.length)} (${listSome([...new Set(found)], 3)})`;
    problems.push({ path: ['questions', name], message: message(which), hint });
  };
  const all = SPLITS.flatMap((split) => items[split]);
  const known = new Set(options);
  // With two options, -1 is the usual name of the negative class.
  if (inferred && !(options.length === 2 && known.has('-1') && known.has('1'))) {
    warn(
      all,
      options.filter((option) => MISSING_LABEL.test(option)),
      (found) => `some labels of "${name}" may mean "unlabelled", but count as options: ${found}`,
      'List such values under `dataset.unlabelled`. If they are real labels, list the `options:`.',
    );
    const joinsOptions = (option: string): boolean => {
      const parts = option.split(/\s*[,;|]\s*/);
      return parts.length > 1 && parts.some((part) => known.has(part));
    };
    warn(
      all,
      options.filter(joinsOptions),
      (found) =>
        `some labels of "${name}" look like several labels, but count as options: ${found}`,
      'Keep one label in each row, or ask one noul question for each label.',
    );
  }
  // With `positive:`, every other word means no. If there are several, one may mark a missing label.
  const markers = negatives.length > 1 ? negatives.filter((word) => MISSING_LABEL.test(word)) : [];
  const marked = all.filter(({ cells }) => markers.includes(cellText(cells[label]))).length;
  if (marked > 0) {
    problems.push({
      path: ['questions', name],
      message: `some labels of "${name}" may mean "unlabelled", but count as no: ${count(marked)} of ${count(all.length)} (${listSome(markers, 3)})`,
      hint: 'List such values under `dataset.unlabelled`.',
    });
  }
  if (items.train.length > 0) {
    const trained = new Set(items.train.map(({ labels }) => labels[name]));
    warn(
      items.test,
      options.filter((option) => !trained.has(option)),
      (found) => `some test labels of "${name}" are in no training row: ${found}`,
      'A candidate that learns cannot give them. Check that both splits write their labels alike.',
    );
  }
  return problems;
}

function biasedLabels({ label_sources = [], left_out = {} }: DatasetSpec): Problem[] {
  const problems: Problem[] = [];
  for (const { split, source, model, selection, rows } of label_sources) {
    if (split === 'train') continue;
    if (source === 'model') {
      problems.push({
        message: `${model} labelled ${counted(rows, `${split} row`)}, so results there measure agreement with that model`,
        hint: 'Have a person label those rows before you rely on the verdict.',
      });
    }
    if (selection !== undefined && selection !== 'random') {
      problems.push({
        message: `${counted(rows, `${split} row`)} did not come from a random draw, so results may not hold for other rows`,
        hint: 'Let `prereg label --take N` draw the rows.',
      });
    }
  }
  const { unlabelled, drawn_unlabelled: drawn } = left_out;
  if (drawn) {
    problems.push({
      message: `there is no label for ${counted(drawn, 'row')} drawn for test or calibration; leaving out hard rows inflates the results`,
      hint: 'Continue with `prereg label`. It offers skipped rows again with --skipped.',
    });
  }
  const ownLabels = label_sources.some(
    ({ split, source }) => split === 'test' && source === 'dataset',
  );
  if (unlabelled && ownLabels) {
    problems.push({
      message: `the study leaves out ${counted(unlabelled, 'unlabelled row')}; results hold for them only if the labelled rows are a random sample`,
      hint: 'Check `label:`, or label them with `prereg label --take N`.',
    });
  }
  return problems;
}

/** The same warnings as sentences, for a run's summary. */
export function rowWarningSentences(items: Dataset, study: Study): string[] {
  return rowWarnings(items, study).map(
    ({ message }) =>
      `${message.replace(/^(?:the|some|there) /, (word) => word[0]!.toUpperCase() + word.slice(1))}.`,
  );
}
