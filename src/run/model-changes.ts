import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { shortenPaths } from '../core/support/absolute-paths.js';
import { compareText } from '../core/support/json.js';
import { readLedger, type Entry } from './ledger/ledger.js';
import type { StoredRun } from './open-run.js';
import { readDecisions } from './read-decisions.js';
import type { RunRecord } from './record.js';
import { RUN_FILES } from './run-folder.js';

/** The models that answered, sorted, by candidate. */
type Models = Record<string, string[]>;

const MOST_NAMES = 10;

/** A ledger is published whole and cannot be cleaned, so a model's name must not hold a private path. */
export function namesForLedger(models: Iterable<string>): string[] {
  return [...new Set([...models].map(shortenPaths))].sort(compareText).slice(0, MOST_NAMES);
}

/** Compares each candidate's models with those in the latest earlier run that names any. */
export async function modelChanges({
  folder,
  record: { id },
}: StoredRun): Promise<RunRecord['model_changes']> {
  const ledger = await readLedger(join(folder, RUN_FILES.ledger));
  const changes: RunRecord['model_changes'] = [];
  const finished = ledger
    .filter(({ event, run, shard }) => event === 'finish' && run !== id && !shard)
    .sort((a, b) => compareText(b.at, a.at));
  if (finished.length === 0) return undefined;
  const open = new Map(Object.entries(await modelsIn(folder)));
  for (const { models: earlier = {} } of finished) {
    if (open.size === 0) break;
    for (const [candidate, from] of Object.entries(earlier)) {
      const to = open.get(candidate);
      if (!to || from.length === 0) continue;
      if (String(from) !== String(to)) changes.push({ candidate, from, to });
      open.delete(candidate);
    }
  }
  return changes.length > 0 ? changes : undefined;
}

/** The folder in which a run started, if the ledger names it and it still holds a run. */
export function folderOf(
  specPath: string,
  ledger: readonly Entry[],
  id: string,
): string | undefined {
  const named = ledger.find(({ event, run }) => event === 'start' && run === id)?.folder;
  if (named === undefined) return undefined;
  const folder = resolve(dirname(specPath), named);
  return existsSync(join(folder, RUN_FILES.record)) ? folder : undefined;
}

async function modelsIn(folder: string): Promise<Models> {
  const found = new Map<string, Set<string>>();
  for await (const { candidate, model } of readDecisions(join(folder, RUN_FILES.decisions)))
    if (model !== undefined) found.set(candidate, (found.get(candidate) ?? new Set()).add(model));
  return Object.fromEntries([...found].map(([name, set]) => [name, namesForLedger(set)]));
}
