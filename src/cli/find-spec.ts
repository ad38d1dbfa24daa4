import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { join } from 'node:path';
import { InputError } from '../core/support/errors.js';
import { besideSpec, LOCK_SUFFIX } from '../run/lock/lock-file.js';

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
