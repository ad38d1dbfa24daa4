import type { ColumnConfig } from '../../candidates/column.js';
import { kindOf } from '../../candidates/kinds.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { SPLITS, type Item } from '../../core/item.js';
import type { Problem } from '../../core/support/errors.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import { numberProblems } from '../../data/cell-number.js';
import type { LoadedDataset } from '../../data/load-dataset.js';
import { cellText } from '../../data/table.js';
import { pointColumns, type Point } from '../../points/table.js';
import { cellAt, numberAt, ofCandidate } from '../../run/loaded-study.js';

/** In fewer rows, an honest column could match the labels by chance. */
const LEAST_ROWS = 20;

/** A `column` candidate can read any column, so check that it does not read the labels. */
export function columnProblems(
  candidates: Record<string, CandidateConfig>,
  loaded: LoadedDataset,
  point: Point | undefined,
): Problem[] {
  return Object.entries(candidates)
    .filter(([, config]) => kindOf(config).reads !== undefined)
    .flatMap(([name, config]) =>
      problemsOf(config as ColumnConfig, loaded, point).map((one) => ofCandidate(name, one)),
    );
}

function problemsOf(
  config: ColumnConfig,
  { items, questions }: LoadedDataset,
  point: Point | undefined,
): Problem[] {
  if ((config.column === undefined) === (config.field === undefined))
    return [{ message: 'it takes either `column` or `field`', hint: 'Give exactly one.' }];
  const names = Object.keys(questions);
  const asked = config.question ?? (names.length === 1 ? names[0] : undefined);
  const nouls = names.filter((name) => questions[name]!.type === 'noul');
  if (asked === undefined || !nouls.includes(asked)) {
    const hint = nouls.length > 0 ? `Set \`question:\` to one of: ${listSome(nouls)}.` : undefined;
    return [{ message: 'a number can answer only one noul question', hint }];
  }

  const key = config.column === undefined ? 'field' : 'column';
  const source = config[key]!;
  const at = (message: string, hint: string | undefined, warning?: true): Problem[] => [
    { path: [key], message, hint, ...(warning && { warning }) },
  ];
  const beforehand = 'Name a number that is known before the decision.';
  const answers = Object.values(questions).map(({ label }) => label);
  answers.push(...pointColumns(point, 'outcomes'));
  if (answers.includes(source)) return at(`"${source}" is a label or an outcome`, beforehand);

  const all = SPLITS.flatMap((split) => items[split]);
  const isEmpty = (item: Item): boolean => cellText(cellAt(item, config)).trim() === '';
  const numberOf = (item: Item): number => numberAt(item, config);
  if (all.every(isEmpty)) {
    const { cells, state } = all[0]!;
    const known = Object.keys(key === 'column' ? cells : typeof state === 'string' ? {} : state);
    return at(`no row has a ${key} "${source}"`, suggest(source, known));
  }
  const ids = (some: Item[]): string =>
    listSome(
      some.map(({ id }) => id),
      3,
    );
  const unread = numberProblems(all, source, (item) => cellAt(item, config));
  if (unread.length > 0) return unread;

  const distinct = (read: (item: Item) => unknown): number => new Set(all.map(read)).size;
  const labelOf = (item: Item): string => item.labels[asked]!;
  const counts = [numberOf, labelOf, (item: Item) => `${numberOf(item)} ${labelOf(item)}`];
  if (all.length >= LEAST_ROWS && counts.every((read) => distinct(read) === 2))
    return at(`"${source}" gives the label away in every row`, beforehand, true);
  const empty = items.test.filter(isEmpty);
  if (empty.length === 0) return [];
  const message = `${empty.length} of ${items.test.length} test rows have no "${source}", and count as failures: ${ids(empty)}`;
  return at(message, undefined, true);
}
