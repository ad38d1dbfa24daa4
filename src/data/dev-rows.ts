import type { Item, StudyRows } from '../core/item.js';
import { InputError, type Problem } from '../core/support/errors.js';
import { counted } from '../core/support/format.js';
import { seededRandom, shuffled } from '../stats/random.js';
import type { DatasetSpec } from './dataset-schema.js';
import { byId, divide, divideByTime } from './draw-splits.js';
import { contentHashes } from './hash-rows.js';
import type { PlacedRows } from './read-rows.js';
import { readTimes } from './read-times.js';

/** The share of train that an exploration scores, where the spec has no `dev` share. */
const DEV_SHARE = 0.25;

export interface ExploredRows {
  /** The rows to score. The default is dev. Test rows that were scored confirm nothing afterwards. */
  on?: 'dev' | 'test';
  /** Scores a seeded sample of so many rows. A larger sample includes a smaller one. */
  limit?: number;
}

interface Source extends PlacedRows {
  dataset: DatasetSpec;
  seed: number;
}

/**
 * Divides rows into the rest and dev, as test is divided from train: by group, by label or by time.
 * Rows that a model labelled are never dev, since scoring them would measure agreement with it.
 */
export async function holdOut(
  items: readonly Item[],
  share: number,
  { dataset, seed, rows, tables }: Source,
): Promise<[rest: Item[], dev: Item[]]> {
  const unitOf = (item: Item): unknown => item.group ?? item;
  const byModel = new Set(
    rows
      .filter(({ logged }) => [...(logged?.labels.values() ?? [])].some(({ model }) => model))
      .map(({ item }) => unitOf(item)),
  );
  const eligible = items.filter((item) => !byModel.has(unitOf(item)));
  const table = tables.get('file') ?? tables.get('train');
  const shares = [1 - share, share];
  let parts = divide(eligible, shares, seededRandom(seed, 'dev'));
  if (table && dataset.time !== undefined) {
    const times = await readTimes(table, dataset.time, dataset.date_order);
    const byRow = new Map(table.rows.map(({ cells }, at) => [cells, times[at]!]));
    parts = divideByTime(eligible, shares, ({ cells }) => byRow.get(cells) ?? 0);
  }
  const dev = new Set(share < 1 ? parts[1] : eligible);
  return [items.filter((item) => !dev.has(item)), items.filter((item) => dev.has(item))];
}

/** The rows as an exploration uses them: those that it scores are `test`, and it leaves `unused` alone. */
export async function exploredRows(
  items: StudyRows,
  { on = 'dev', limit, fits }: ExploredRows & { fits: boolean },
  source: Source,
  warn: (warning: Problem) => void,
): Promise<StudyRows> {
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1))
    throw new InputError('--limit must be a whole number from 1');
  if (source.dataset.folds !== undefined && (on === 'dev' || limit !== undefined)) {
    throw new InputError({
      path: ['dataset', 'folds'],
      message: `with \`folds\`, every row is a test row, so ${on === 'dev' ? 'none is left to explore on' : '--limit would change what is learnt'}`,
      hint: 'Write `split: { train: 0.5, dev: 0.2, test: 0.3 }` in its place, or score every row with --on test.',
    });
  }
  const used = on === 'test' ? items : await devRows(items, fits, source, warn);
  const limited = (rows: Item[]): Item[] =>
    shuffled(rows, seededRandom(source.seed, 'limit')).slice(0, limit).sort(byId);
  const [calibration, test] = [limited(used.calibration), limited(used.test)];
  const explored = { ...used, calibration, test, unused: [] };
  const taken = new Set(Object.values(explored).flat());
  const unused = Object.values(items)
    .flat()
    .filter((item) => !taken.has(item));
  return { ...explored, unused: unused.sort(byId) };
}

/**
 * Dev rows are the spec's own, or a part of train, or those that `sample` left out, or half of
 * calibration. Calibration rows certify a gate, so they are asked only if a measure `fits` on them.
 */
async function devRows(
  items: StudyRows,
  fits: boolean,
  source: Source,
  warn: (warning: Problem) => void,
): Promise<StudyRows> {
  let { train, calibration, dev = [] } = items;
  if (dev.length === 0 && train.length > 0) [train, dev] = await holdOut(train, DEV_SHARE, source);
  if (dev.length === 0) dev = items.unused;
  if (dev.length === 0) [calibration, dev] = await holdOut(calibration, 0.5, source);

  const hashesOf = (item: Item): string[] => contentHashes(item, source.questions);
  const tested = new Set(items.test.flatMap(hashesOf));
  const test = dev.filter((item) => !hashesOf(item).some((hash) => tested.has(hash)));
  if (test.length === 0) {
    throw new InputError({
      path: ['dataset'],
      message: `there are no rows to explore on: ${dev.length > 0 ? 'each dev row is a copy of a test row' : 'too few are outside test'}`,
      hint: 'Add `train:` rows, or write `file:` with `split: { dev: 0.3, test: 0.7 }`. With --on test, a later lock on the test rows is not confirmatory.',
    });
  }
  if (test.length < dev.length) {
    const message = `the run leaves out ${counted(dev.length - test.length, 'dev row')} with the same state as a test row`;
    warn({ path: ['dataset'], message, warning: true });
  }
  return { train, calibration: fits ? calibration : [], test, unused: [] };
}
