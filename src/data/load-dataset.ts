import type { Dataset, StudyRows } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import { InputError, type Problem } from '../core/support/errors.js';
import { counted, quoted } from '../core/support/format.js';
import { mapValues } from '../core/support/records.js';
import { seededRandom } from '../stats/random.js';
import { dealFoldsWithDuplicates, markCorrelatedRows } from './correlated-rows.js';
import type { DatasetSpec } from './dataset-schema.js';
import { exploredRows, holdOut } from './dev-rows.js';
import { byId, drawSample, sharesOf } from './draw-splits.js';
import { labelSources, type LeftOut } from './label-sources.js';
import { lookalikes } from './labels.js';
import { readRows, type PlacedRows } from './read-rows.js';
import type { DatasetReading } from './read-tables.js';
import { rowWarnings } from './row-warnings.js';
import { pythonDicts } from './to-items.js';

export interface LoadedDataset {
  items: StudyRows;
  /** With the options that the labels supplied. */
  questions: Record<string, LabelledQuestion>;
  /** The lock stores these with the dataset, so that every report can show them. */
  counts: Required<Pick<DatasetSpec, 'label_sources' | 'left_out'>>;
  warnings: Problem[];
  /** The rows as an exploration uses them. */
  explored(
    options: Parameters<typeof exploredRows>[1],
    warn: (warning: Problem) => void,
  ): Promise<Pick<LoadedDataset, 'items' | 'counts'>>;
}

/** Reads a dataset and draws its splits. A locked study takes its splits from the lock instead. */
export async function loadDataset(
  dataset: DatasetSpec,
  asked: Record<string, LabelledQuestion>,
  { seed, ...reading }: DatasetReading & { seed: number },
): Promise<LoadedDataset> {
  const warnings: Problem[] = [];
  const warn = (warning: Problem): void => void warnings.push(warning);
  const read = await readRows(dataset, asked, { ...reading, seed, warn });
  const { rows, tables, questions } = read;
  const items: LoadedDataset['items'] = { train: [], calibration: [], test: [], unused: [] };
  for (const { item, split, labelled } of rows) if (labelled) items[split].push(item);
  const problems = emptySplits(read, dataset);
  if (dataset.folds !== undefined && problems.length === 0) {
    dealFoldsWithDuplicates(items.test, dataset.folds, seededRandom(seed, 'folds'));
    const filled = new Set(items.test.map(({ fold }) => fold)).size;
    const message = `${counted(filled, dataset.group ? 'group' : 'distinct row')} cannot fill ${dataset.folds} folds`;
    if (filled < dataset.folds)
      problems.push({ path: ['dataset', 'folds'], message, hint: 'Use fewer folds.' });
  }
  if (problems.length > 0) throw new InputError(problems);

  warnings.push(...pythonDicts([...tables.values()], dataset));
  const similar =
    dataset.group &&
    lookalikes(
      new Set(
        Object.values(items)
          .flat()
          .map(({ group }) => group!),
      ),
    );
  if (similar) {
    const message = `the groups ${similar.map(quoted).join(' and ')} differ only in case or spacing, and count as two`;
    const hint = 'If they are one, spell them alike, or it can leak between splits.';
    warnings.push({ path: ['dataset', 'group'], message, hint, warning: true });
  }
  if (dataset.sample !== undefined) {
    if (dataset.sample > items.test.length) {
      const message = `sample asks for ${dataset.sample} rows, but test has ${items.test.length}; all are used`;
      warnings.push({ path: ['dataset', 'sample'], message, warning: true });
    }
    [items.test, items.unused] = drawSample(
      items.test,
      dataset.sample,
      seededRandom(seed, 'sample'),
    );
  }
  const source = { ...read, dataset, seed };
  const { train = 0, dev } = dataset.split ?? {};
  if (dev) [items.train, items.dev] = await holdOut(items.train, dev / (train + dev), source);
  for (const split of Object.values(items)) split.sort(byId);
  await markCorrelatedRows(Object.values(items).flat(), tables.get('file'), dataset);
  const logged = new Map(rows.flatMap((row) => (row.logged ? [[row.item, row.logged]] : [])));
  const countsOf = (used: Dataset): LoadedDataset['counts'] => ({
    label_sources: labelSources(mapValues(used, (split) => split.map((item) => logged.get(item)))),
    left_out: leftOut(read),
  });
  const counts = countsOf(items);
  warnings.push(...rowWarnings(items, { dataset: { ...dataset, ...counts }, questions }));
  const explored: LoadedDataset['explored'] = async (options, onWarning) => {
    const used = await exploredRows(items, options, source, onWarning);
    return { items: used, counts: countsOf(used) };
  };
  return { items, questions, counts, warnings, explored };
}

function emptySplits({ rows, tables }: PlacedRows, dataset: DatasetSpec): Problem[] {
  return [...tables.keys()].flatMap((key) =>
    sharesOf(dataset, key).flatMap(([split]): Problem[] => {
      const own = rows.filter((row) => row.split === split);
      if (own.some(({ labelled }) => labelled)) return [];
      const path = ['dataset', key];
      if (own.length === 0) {
        const hint = 'Give it a larger share, or add rows. Rows of one group stay together.';
        return [{ path, message: `the ${split} split is empty`, hint }];
      }
      const message = `the ${split} split has ${counted(own.length, 'row')}, and none is labelled`;
      return [{ path, message, hint: 'Label some with `prereg label --take 200`.' }];
    }),
  );
}

function leftOut({ rows, tables }: PlacedRows): LeftOut {
  const unlabelled = rows.filter(({ labelled }) => !labelled);
  const counts: LeftOut = {
    filtered: [...tables.values()].reduce((sum, { filtered = 0 }) => sum + filtered, 0),
    unlabelled: unlabelled.length,
    drawn_unlabelled: unlabelled.filter(({ logged, split }) => logged && split !== 'train').length,
  };
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}
