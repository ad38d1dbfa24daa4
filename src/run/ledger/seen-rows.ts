import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { contentHashes } from '../../data/hash-rows.js';
import { sourcesOf, type LoadedStudy } from '../loaded-study.js';
import type { Lock } from '../lock/lock.js';
import type { RunRecord } from '../record.js';
import { LEDGER_SUFFIX, readLedger } from './ledger.js';
import { rowsScoredBy } from './migrate.js';

/**
 * Counts the test rows that exploratory runs scored before a lock was made, or so far if there is
 * none. Rows are matched by content, and every ledger beside the spec or its data is read, so that
 * no change of a name or a seed hides them.
 */
export async function seenRows(study: LoadedStudy, lock?: Lock): Promise<RunRecord['seen']> {
  const { file, spec, items } = study;
  const tables = sourcesOf(spec).filter((source) => typeof source === 'string');
  const folders = [file.path, ...tables.map((name) => resolve(file.folder, name))].map((path) =>
    dirname(resolve(path)),
  );
  const firstSeen = new Map<string, string>();
  const assumed: string[] = [];
  for (const folder of new Set(folders)) {
    for (const name of await readdir(folder).catch(() => [])) {
      if (!name.endsWith(LEDGER_SUFFIX)) continue;
      for (const entry of await readLedger(join(folder, name))) {
        if (entry.event !== 'start' || (lock && entry.at > lock.locked_at)) continue;
        const hashes = await rowsScoredBy(entry, join(folder, name), file.path, lock);
        if (hashes === undefined) assumed.push(entry.at);
        for (const hash of hashes ?? []) if (!firstSeen.has(hash)) firstSeen.set(hash, entry.at);
      }
    }
  }
  if (firstSeen.size + assumed.length === 0) return undefined;
  const times = items.test.flatMap((item) =>
    contentHashes(item, spec.questions)
      .flatMap((hash) => firstSeen.get(hash) ?? [])
      .slice(0, 1),
  );
  const [since] = [...times, ...assumed].sort();
  const isAssumed = assumed.length > 0 && times.length < items.test.length;
  const rows = isAssumed ? items.test.length : times.length;
  if (since === undefined) return undefined;
  return { rows, of: items.test.length, since, ...(isAssumed && { assumed: true }) };
}
