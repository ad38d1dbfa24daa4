import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LabelledQuestion } from '../core/question.js';
import { collecting, InputError, UnavailableError, type Problem } from '../core/support/errors.js';
import { pathOnDisk } from '../core/support/files.js';
import type { DatasetSpec } from './dataset-schema.js';
import { applyLabels, readLabelLog } from './label-log.js';
import { readSource, type Reading } from './read-source.js';
import { matches, missingColumns, type Row, type Table, type WantedColumn } from './table.js';
import { whereProblems } from './where-problems.js';

/** The keys of a dataset that can name a file. */
export const SOURCE_KEYS = ['train', 'calibration', 'test', 'file'] as const;
export type SourceKey = (typeof SOURCE_KEYS)[number];

export interface DatasetReading extends Reading {
  /**
   * Other columns that the spec names. Their headers are also matched ignoring case and spacing.
   */
  columns?: readonly string[];
  /** Set by `prereg label`, which accepts a dataset that has no labels yet. */
  labelling?: boolean;
  warn?: (warning: Problem) => void;
}

/** Reads each of a dataset's files, keeps the rows that match `where`, and adds collected labels. */
export async function readTables(
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
  { columns: optional, labelling, warn, ...reading }: DatasetReading,
): Promise<Map<SourceKey, Table>> {
  const problems: Problem[] = [];
  const wanted = wantedColumns(dataset, questions);
  const needed = wanted.map(({ column }) => column);
  const ids = [dataset.id ?? [], dataset.group ?? []].flat();
  const unfiltered: Row[][] = [];
  let unavailable = false;
  const tables = new Map<SourceKey, Table>();
  for (const key of SOURCE_KEYS) {
    const source = dataset[key];
    if (source === undefined || typeof source === 'number') continue;
    const read = (): Promise<Table> =>
      readSource(
        source,
        { ...reading, encoding: dataset.encoding, use: dataset.use },
        { needed, optional, ids, rows: dataset.rows },
      ).catch((error: unknown) => {
        unavailable ||= error instanceof UnavailableError;
        throw error;
      });
    const table = await collecting(problems, read, ['dataset', key]);
    if (table === undefined) continue;
    // If labels are collected in a log, the file needs no label column.
    const hasLog = labelling === true || dataset.labels !== undefined;
    const missing = missingColumns(table, wanted).flatMap((problem) => {
      if (problem.path?.[0] !== 'questions') return problem;
      const hint = `${problem.hint} If the rows have no labels yet, run \`prereg label --take 200\`.`;
      return hasLog ? [] : { ...problem, hint };
    });
    const rows = table.rows.filter((row) => matches(row.cells, dataset.where ?? {}));
    if (missing.length === 0 && rows.length === 0) {
      const [misspelt] = whereProblems(dataset.where ?? {}, table.rows, 'row');
      missing.push({
        hint:
          misspelt &&
          `${misspelt.message[0]!.toUpperCase()}${misspelt.message.slice(1)}. ${misspelt.hint}`,
        path: ['dataset', 'where'],
        message: `no row of ${table.file} matches \`where\``,
      });
    }
    problems.push(...missing);
    unfiltered.push(table.rows);
    tables.set(key, { ...table, rows, filtered: table.rows.length - rows.length });
  }
  if (problems.length > 0)
    throw unavailable ? new UnavailableError(problems) : new InputError(problems);
  if (warn && dataset.where) {
    const found = whereProblems(dataset.where, unfiltered.flat(), 'row').map((problem) => ({
      ...problem,
      path: ['dataset', ...problem.path!],
    }));
    if (found.some(({ warning }) => !warning)) throw new InputError(found);
    found.forEach((warning) => warn(warning));
  }
  if (dataset.labels !== undefined) {
    const path = pathOnDisk(resolve(reading.folder, dataset.labels));
    if (!labelling || existsSync(path))
      applyLabels(tables, dataset, questions, await readLabelLog(path, dataset.labels), labelling);
  }
  return tables;
}

function wantedColumns(
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
): WantedColumn[] {
  const named = (key: string, columns: string | string[] = []): WantedColumn[] =>
    [columns].flat().map((column) => ({ column, path: ['dataset', key] }));
  return [
    ...named('id', dataset.id),
    ...named('state', dataset.state),
    ...named('group', dataset.group),
    ...named('time', dataset.time),
    ...named('where', Object.keys(dataset.where ?? {})),
    ...questions.map(({ name, label }) => ({ column: label, path: ['questions', name, 'label'] })),
  ];
}
