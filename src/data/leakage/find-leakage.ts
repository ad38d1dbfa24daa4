import { SPLITS, type Dataset, type Item, type Split } from '../../core/item.js';
import type { LabelledQuestion } from '../../core/question.js';
import type { DatasetSpec } from '../dataset-schema.js';
import { cellText } from '../table.js';
import { nearDuplicates } from './near-duplicates.js';
import { folded, leavesOf, stateKey, stateWords } from './state-keys.js';

const MOST_EXAMPLES = 5;

/** Leakage that may inflate the test results. A list is empty if nothing was found. */
export interface Leakage {
  /** Rows whose state is in another split, ignoring case and spacing. */
  duplicates: Overlap[];
  /** Other rows with a near-duplicate in another split. The counts are lower bounds. */
  near_duplicates: Overlap[];
  /** The count is of groups, and the examples are their names. */
  crossing_groups: (SplitPair & Finding<string>)[];
  /** The count is of states; an example is two rows with one state and different labels. */
  conflicting_labels: ({ question: string } & Finding<IdPair>)[];
  /** The count is of test rows. */
  label_in_state: ({ question: string; field: string } & Finding<string>)[];
}

export interface SplitPair {
  split: Split;
  also_in: Split;
}

export interface Finding<Example> {
  count: number;
  /** The first few. */
  examples: Example[];
}

export type IdPair = [string, string];

/** The count is of rows of `split`; an example is one of them and its match in `also_in`. */
export type Overlap = SplitPair & Finding<IdPair>;

/** Returns an empty list if there are no cases. */
export function finding<About, Example>(
  about: About,
  cases: readonly Example[],
): (About & Finding<Example>)[] {
  if (cases.length === 0) return [];
  return [{ ...about, count: cases.length, examples: cases.slice(0, MOST_EXAMPLES) }];
}

const PAIRS: readonly SplitPair[] = [
  { split: 'test', also_in: 'train' },
  { split: 'test', also_in: 'calibration' },
  { split: 'calibration', also_in: 'train' },
];

/** The rows of a split that have a state. */
interface Indexed {
  rows: { key: string; item: Item }[];
  /** The first row with each key. */
  first: Map<string, Item>;
}

export function findLeakage(
  items: Dataset,
  { dataset, questions }: { dataset: DatasetSpec; questions: Record<string, LabelledQuestion> },
): Leakage {
  const splits = {
    train: indexed(items.train),
    calibration: indexed(items.calibration),
    test: indexed(items.test),
  };
  const column = typeof dataset.state === 'string' ? dataset.state : undefined;
  const byPair = <Example>(cases: (pair: SplitPair) => Example[]): Found<Example> =>
    PAIRS.flatMap((pair) => finding(pair, cases(pair)));
  const folds = acrossFolds(items.test);
  return {
    duplicates: [
      ...byPair(({ split, also_in }) => equalRows(splits[split], splits[also_in])),
      ...finding(PAIRS[0]!, folds.equal),
    ],
    near_duplicates: [
      ...byPair(({ split, also_in }) => nearRows(splits[split], splits[also_in])),
      ...finding(PAIRS[0]!, folds.near),
    ],
    crossing_groups: byPair(({ split, also_in }) => sharedGroups(items[split], items[also_in])),
    conflicting_labels: Object.keys(questions).flatMap((question) =>
      finding({ question }, conflicts(splits, question)),
    ),
    label_in_state: Object.values(questions).flatMap((question) =>
      labelInState(items.test, question, column),
    ),
  };
}

/** Under cross-validation, each fold's training rows are the other folds. */
export function acrossFolds(test: readonly Item[]): Record<'equal' | 'near', IdPair[]> {
  const pairs = [...new Set(test.flatMap(({ fold }) => fold ?? []))].map(
    (held) =>
      [
        indexed(test.filter(({ fold }) => fold === held)),
        indexed(test.filter(({ fold }) => fold !== held)),
      ] as const,
  );
  return {
    equal: pairs.flatMap((pair) => equalRows(...pair)),
    near: pairs.flatMap((pair) => nearRows(...pair)),
  };
}

type Found<Example> = ReturnType<typeof finding<SplitPair, Example>>;

function indexed(items: readonly Item[]): Indexed {
  const rows = items
    .map((item) => ({ key: stateKey(item.state), item }))
    .filter(({ key }) => key !== '');
  const first = new Map<string, Item>();
  for (const { key, item } of rows) if (!first.has(key)) first.set(key, item);
  return { rows, first };
}

function equalRows({ rows }: Indexed, { first }: Indexed): IdPair[] {
  return rows
    .filter(({ key }) => first.has(key))
    .map(({ key, item }) => [item.id, first.get(key)!.id]);
}

function nearRows({ rows }: Indexed, { first }: Indexed): IdPair[] {
  const rest = rows.filter(({ key }) => !first.has(key)).map(({ item }) => item);
  if (rest.length === 0 || first.size === 0) return [];
  const sources = [...first.values()];
  const words = ({ state }: Item): string => stateWords(state);
  return [...nearDuplicates(rest.map(words), sources.map(words))]
    .sort(([a], [b]) => a - b)
    .map(([row, source]) => [rest[row]!.id, sources[source]!.id]);
}

function sharedGroups(items: readonly Item[], others: readonly Item[]): string[] {
  const theirs = new Set(others.map(({ group }) => group));
  const own = new Set(items.flatMap(({ group }) => group ?? []));
  return [...own].filter((group) => theirs.has(group));
}

function conflicts(splits: Record<Split, Indexed>, question: string): IdPair[] {
  const found = new Map<string, IdPair>();
  const { train, calibration, test } = splits;
  for (const split of SPLITS) {
    for (const { key, item } of splits[split].rows) {
      const first = train.first.get(key) ?? calibration.first.get(key) ?? test.first.get(key)!;
      if (first.labels[question] !== item.labels[question] && !found.has(key))
        found.set(key, [first.id, item.id]);
    }
  }
  return [...found.values()];
}

/** In fewer rows, an honest field could equal the label by chance. */
const LEAST_ROWS = 20;
const LEAST_SHARE = 0.1;

/**
 * Fields of the state, at any depth, that have the name of a label's column, or that equal the
 * label in every row. `column` names the state where it is a single column.
 */
export function labelInState(
  test: readonly Item[],
  { name: question, label }: LabelledQuestion,
  column: string | undefined,
): Leakage['label_in_state'] {
  const fields = new Map<string, { named: boolean; rows: Set<string>; equal: Set<string> }>();
  const labelName = folded(label);
  for (const { id, state, cells } of test) {
    const truth = folded(cellText(cells[label]));
    for (const [path, value] of leavesOf(state, column === undefined ? [] : [column])) {
      if (value === '') continue;
      const named = folded(path.at(-1) ?? '') === labelName;
      if (!named && folded(value) !== truth) continue;
      const field = path.join('.');
      if (!fields.has(field)) fields.set(field, { named, rows: new Set(), equal: new Set() });
      fields.get(field)!.rows.add(id);
      if (folded(value) === truth) fields.get(field)!.equal.add(id);
    }
  }
  const varies = test.some(({ labels }) => labels[question] !== test[0]!.labels[question]);
  const isCopy = (rows: number): boolean => varies && rows === test.length && rows >= LEAST_ROWS;
  // A rare field, such as one tool's argument, can share the label's name by chance.
  const isSuspect = (rows: number, equal: number): boolean =>
    rows >= LEAST_SHARE * test.length || equal > rows / 2;
  return [...fields]
    .filter(
      ([, { named, rows, equal }]) =>
        (named && isSuspect(rows.size, equal.size)) || isCopy(rows.size),
    )
    .flatMap(([field, { rows }]) => finding({ question, field }, [...rows]));
}
