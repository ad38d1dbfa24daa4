import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { InputError, PreregError } from '../../core/support/errors.js';
import { entriesByRun, pastRunOf, type ListedRun, type RunList } from '../../run/ledger/history.js';
import { finishOf, LEDGER_SUFFIX, readLedger, type Entry } from '../../run/ledger/ledger.js';
import { besideSpec } from '../../run/lock/lock-file.js';
import { folderOf } from '../../run/model-changes.js';
import { checkFinished } from '../../run/open-intact.js';
import { readRun } from '../../run/open-run.js';

/** Lists the runs in a spec's ledger, oldest first. The results are the ones that the ledger holds. */
export async function listRuns(specPath: string): Promise<RunList> {
  const file = besideSpec(specPath, LEDGER_SUFFIX);
  if (!existsSync(file) && !existsSync(specPath))
    throw new InputError(`cannot read ${specPath}: there is no such file`);
  const ledger = await readLedger(file);
  const { whole, shards } = entriesByRun(ledger);
  const runs: ListedRun[] = [];
  for (const entries of whole) {
    const id = entries[0]!.run;
    const finish = finishOf(entries, id);
    const { measures, accuracy, models } = finish ?? {};
    runs.push({
      number: runs.length + 1,
      id,
      ...pastRunOf(entries),
      measures,
      accuracy,
      models,
      ...(await inFolder(folderOf(specPath, ledger, id), id, finish)),
    });
  }
  return { format: 1, runs, shards };
}

/** Checks a run's folder. */
async function inFolder(
  folder: string | undefined,
  id: string,
  finish: Entry | undefined,
): Promise<Pick<ListedRun, 'folder' | 'problem'>> {
  if (folder === undefined) return { folder: null };
  const shown = relative('.', folder) || '.';
  try {
    const run = await readRun(folder);
    if (run.record.id !== id) return { folder: null };
    if (finish) await checkFinished(run);
    return { folder: shown };
  } catch (error) {
    if (!(error instanceof PreregError)) throw error;
    return { folder: shown, problem: error.problems.at(-1)!.message };
  }
}
