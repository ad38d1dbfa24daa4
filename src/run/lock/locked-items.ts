import { createHash } from 'node:crypto';
import { mapSplits, type StudyRows } from '../../core/item.js';
import type { JsonObject } from '../../core/support/json.js';
import { listSome } from '../../core/support/suggest.js';
import { markCorrelatedRows } from '../../data/correlated-rows.js';
import { sharesOf } from '../../data/draw-splits.js';
import { hashRow } from '../../data/hash-rows.js';
import { isLabelled } from '../../data/labels.js';
import { defaultId, explicitId } from '../../data/read-rows.js';
import type { Reading } from '../../data/read-source.js';
import { readTables } from '../../data/read-tables.js';
import { RowProblems, type Row, type Table } from '../../data/table.js';
import { itemReader } from '../../data/to-items.js';
import { otherColumns } from '../../spec/entries.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { withLockedEncoding } from '../migrate.js';
import type { Lock, LockedSplit } from './lock.js';

/** Reads the dataset, puts each row into the split that the lock gave it, and checks its content. */
export async function lockedItems(
  lock: Lock,
  spec: ResolvedSpec,
  reading: Reading,
): Promise<StudyRows> {
  const questions = Object.values(spec.questions);
  const tables = await withLockedEncoding(lock, spec.dataset, () =>
    readTables(spec.dataset, questions, { ...reading, columns: otherColumns(spec) }),
  );
  const drawnFrom = new Map<string, string>();
  for (const [name, { ids }] of Object.entries(lock.splits)) {
    for (const id of ids) drawnFrom.set(id, { unused: 'test', dev: 'train' }[name] ?? name);
  }
  // An exploration rearranges the splits.
  const isExplored = lock.resolved.dataset.scored !== undefined;
  const isLockedIn = (split: string, id: string): boolean =>
    isExplored ? drawnFrom.has(id) : drawnFrom.get(id) === split;

  const changes = new RowProblems();
  const found = new Map<string, { table: Table; row: Row }>();
  for (const [key, table] of tables) {
    const splits = sharesOf(spec.dataset, key).map(([split]) => split);
    for (const row of table.rows) {
      const idIn = (split: (typeof splits)[number]): string =>
        explicitId(spec.dataset, row) ?? defaultId(split, row.number);
      const split = splits.find((name) => isLockedIn(name, idIn(name)) && !found.has(idIn(name)));
      if (split) found.set(idIn(split), { table, row });
      else if (isLabelled(row.cells, spec.dataset, questions))
        changes.add(table, row, `the row "${idIn(splits[0]!)}" was added`);
    }
  }

  const toItem = itemReader(spec.dataset, questions);
  const items = mapSplits(lock.splits, ({ ids, sha256, folds }, name) => {
    const present = ids.filter((id) => found.has(id));
    const rows = present.map((id) => ({ id, cells: found.get(id)!.row.cells }));
    const now = hashSplit(rows);
    const locked = lock.fingerprints?.[name];
    if (now.sha256 === sha256 && (locked ?? now.fingerprints) === now.fingerprints) {
      return present.map((id, at) => {
        const { table, row } = found.get(id)!;
        return Object.assign(toItem(id, table, row), folds && { fold: folds[at] });
      });
    }
    const before = changes.count;
    const gone = ids.filter((id) => !found.has(id));
    if (gone.length > 0)
      changes.note(`${gone.length} of the ${name} split's rows went missing: ${listSome(gone, 5)}`);
    const places = new Map(ids.map((id, at) => [id, at]));
    present.forEach((id, at) => {
      if (
        locked === undefined ||
        fingerprint(locked, places.get(id)!) === fingerprint(now.fingerprints, at)
      )
        return;
      const { table, row } = found.get(id)!;
      changes.add(table, row, `the row "${id}" of the ${name} split changed`);
    });
    if (changes.count === before) changes.note(`a row of the ${name} split changed`);
    return [];
  });
  changes.throwIfAny();
  await markCorrelatedRows(Object.values(items).flat(), tables.get('file'), spec.dataset);
  return items;
}

function fingerprint(all: string, at: number): string {
  return all.slice(at * FINGERPRINT_LENGTH, (at + 1) * FINGERPRINT_LENGTH);
}

export const FINGERPRINT_LENGTH = 8;

export function hashSplit(
  items: readonly { id: string; cells: JsonObject }[],
): LockedSplit & { fingerprints: string } {
  const hash = createHash('sha256');
  const fingerprints = items.map(({ id, cells }) => {
    const row = hashRow(cells);
    hash.update(`${JSON.stringify(id)}${row}\n`);
    return row.slice(0, FINGERPRINT_LENGTH);
  });
  return {
    sha256: hash.digest('hex'),
    ids: items.map((item) => item.id),
    fingerprints: fingerprints.join(''),
  };
}
