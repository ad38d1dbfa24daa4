import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { InputError } from '../core/support/errors.js';
import { LEDGER_SUFFIX, readLedger } from '../run/ledger/ledger.js';
import { besideSpec, LOCK_SUFFIX } from '../run/lock/lock-file.js';
import { folderOf } from '../run/model-changes.js';
import { readRecord } from '../run/run-folder.js';
import { printNote } from './output.js';

const FOLDERS = ['.', 'preregistrations'];

/** The only spec here or in preregistrations/. Where `locked` is set, a locked one is preferred. */
export function findSpec({ locked }: { locked: boolean }, root = '.'): string {
  const specs = FOLDERS.map((folder) => join(root, folder))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => !entry.isDirectory())
        .map(({ name }) => join(folder, name)),
    )
    .filter(
      (path) =>
        /\.ya?ml$/.test(path) &&
        /(^|[{,]\s*)["']?prereg["']?\s*:/m.test(legacyHookDecode(readFileSync(path))),
    )
    .sort();
  const withLocks = specs.filter((path) => existsSync(besideSpec(path, LOCK_SUFFIX)));
  const choices = locked && withLocks.length > 0 ? withLocks : specs;
  if (choices.length === 1) return choices[0]!;
  if (choices.length > 1)
    throw new InputError({ message: 'name one of these specs:', hint: choices.join('\n  ') });
  throw new InputError({
    message: 'there is no spec here or in preregistrations/',
    hint: 'Name one, write one with `prereg init`, or try `prereg demo`.',
  });
}

/** The run folder that is named, or else the latest finished run of the spec that is named or found. */
export async function findRun(named: string | undefined): Promise<string> {
  if (named !== undefined && !/\.ya?ml$/.test(named)) return named;
  const spec = named ?? findSpec({ locked: false });
  const ledger = await readLedger(besideSpec(spec, LEDGER_SUFFIX));
  const id = ledger.findLast(({ event, shard }) => event === 'finish' && !shard)?.run;
  const folder = id && folderOf(spec, ledger, id);
  if (folder && (await readRecord(folder))?.id === id) {
    printNote(`The latest run of ${spec} is ${relative('.', folder)}.`);
    return relative('.', folder);
  }
  throw new InputError({
    message: id ? `the latest run of ${spec} has moved or is gone` : `${spec} has no finished run`,
    hint: 'Name a run folder. `prereg runs` lists them.',
  });
}
