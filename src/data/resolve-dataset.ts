import { readdir, readFile } from 'node:fs/promises';
import { normalize } from 'node:path';
import { InputError, type Problem } from '../core/support/errors.js';
import { packagePath } from '../core/support/files.js';
import type { JsonObject } from '../core/support/json.js';
import { suggest } from '../core/support/suggest.js';
import type { DatasetSpec, DeclaredDataset } from './dataset-schema.js';

/** Fills in a public dataset's manifest, and refuses keys that contradict each other. */
export async function resolveDataset(
  declared: DeclaredDataset,
): Promise<{ dataset: DatasetSpec; questions?: JsonObject }> {
  const manifest = declared.use === undefined ? undefined : await readManifest(declared.use);
  const dataset: DatasetSpec = { ...manifest?.dataset, ...declared };
  if (manifest) dataset.credit = `${manifest.title}: ${manifest.credit} ${manifest.licence}.`;
  if (manifest?.dataset.where) dataset.where = { ...manifest.dataset.where, ...declared.where };
  if (declared.folds !== undefined && declared.split === undefined) delete dataset.split;
  if (declared.split !== undefined && declared.folds === undefined) delete dataset.folds;
  if (dataset.calibration === 0) delete dataset.calibration;
  const problems = contradictions(dataset);
  for (const column of [dataset.state ?? []].flat()) {
    if (!manifest?.withheld?.includes(column)) continue;
    const message = `"${column}" is not known when the decision is made, so it cannot be state`;
    problems.push({ path: ['dataset', 'state'], message, hint: 'Remove it from `state`.' });
  }
  if (problems.length > 0) throw new InputError(problems);
  return { dataset, questions: manifest?.questions };
}

function contradictions(dataset: DatasetSpec): Problem[] {
  const { file, split, train, calibration, test, folds, time, sample } = dataset;
  const at = (key: string, message: string, hint: string): Problem[] => [
    { path: ['dataset', key], message, hint },
  ];
  if (dataset.date_order !== undefined && time === undefined)
    return at('date_order', '`date_order` is about `time`, and there is none', 'Give `time:`.');
  if (folds !== undefined) {
    if (
      file !== undefined &&
      (split ?? train ?? calibration ?? test ?? time ?? sample) === undefined
    )
      return [];
    const hint =
      'Give `file:`, and none of `split`, `train`, `calibration`, `test`, `time` and `sample`.';
    return at('folds', '`folds` tests every row of one file', hint);
  }
  if (time !== undefined && split === undefined && typeof calibration !== 'number')
    return at(
      'time',
      '`time` orders the shares of a file, and there are none',
      'Give `file:` with `split:`.',
    );
  if (
    typeof train === 'string' &&
    typeof calibration === 'string' &&
    normalize(train) === normalize(calibration)
  )
    return at(
      'calibration',
      'train and calibration are the same file, so a model would be calibrated on rows that it has learnt',
      'Take a share out of train, as in `calibration: 0.2`.',
    );
  if (file === undefined) {
    if (split)
      return at(
        'split',
        '`split` divides one `file`, and there is none',
        'Write `file:` in place of `train:` and `test:`.',
      );
    if (test === undefined)
      return at(
        'test',
        'the dataset has no test rows',
        'Give `test:`, or `file:` with `split:`, or `use:`.',
      );
    if (typeof calibration === 'number' && train === undefined) {
      return at(
        'calibration',
        'a calibration share is taken out of train, and there is none',
        'Give `train:`, or name a calibration file.',
      );
    }
    return [];
  }
  if ((train ?? calibration ?? test) !== undefined) {
    return at(
      'file',
      '`file` cannot be used with `train`, `calibration` or `test`',
      'Give the shares under `split:`.',
    );
  }
  if (!split)
    return at(
      'file',
      '`file` needs a `split`',
      'Add split: { train: 0.6, calibration: 0.2, test: 0.2 }, or `folds: 5`.',
    );
  const total = Object.values(split).reduce((sum, share) => sum + share);
  if (Math.abs(total - 1) < 1e-6) return [];
  return at('split', `the shares add up to ${Number(total.toFixed(6))}`, 'They must add up to 1.');
}

/** A file in datasets/: where a public dataset is, and how it is read. */
export interface Manifest {
  format: 1;
  title: string;
  source: string;
  licence: string;
  credit: string;
  columns: Record<string, string>;
  /** Columns that give the answer away, which no spec may put in the state. */
  withheld?: string[];
  /**
   * How to make the files that have `convert`: the command, run in a clone at that commit. Locks
   * pin those files, so this never changes. Rows made by a later commit get a manifest of their own.
   */
  made_by?: { commit: string; command: string };
  dataset: DeclaredDataset;
  questions: JsonObject;
}

export async function readManifest(name: string): Promise<Manifest> {
  const files = await readdir(packagePath('datasets'));
  const names = files.filter((file) => file.endsWith('.json')).map((file) => file.slice(0, -5));
  if (!names.includes(name)) {
    throw new InputError({
      message: `there is no public dataset "${name}"`,
      hint: suggest(name, names),
    });
  }
  return JSON.parse(await readFile(packagePath('datasets', `${name}.json`), 'utf8')) as Manifest;
}
