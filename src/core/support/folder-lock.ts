import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { codeOf, InputError } from './errors.js';
import { withTemporaryPath } from './files.js';
import { sha256 } from './hash.js';

const HEARTBEAT_MS = 10_000;
/** Training can hold up the heartbeat for minutes. */
const STALE_MS = 600_000;
const HOST = sha256(hostname()).slice(0, 8);
const held = new Set<string>();

/**
 * Runs `work` as the only writer of `subject` in a folder. Each writer creates its own lock file and
 * then looks for others, so two cannot both proceed. The lock file of a process that was killed on
 * this machine is ignored at once. The `.claim` suffix is shared with earlier releases.
 */
export async function withFolderLock<T>(
  { folder, subject, tries = 4 }: { folder: string; subject: string; tries?: number },
  work: () => Promise<T>,
): Promise<T> {
  const name = `.${subject}.${HOST}-${process.pid}-${randomUUID().slice(0, 8)}.claim`;
  const path = join(folder, name);
  mkdirSync(folder, { recursive: true });
  const beat = setInterval(() => utimes(path, new Date(), new Date(), () => {}), HEARTBEAT_MS);
  held.add(name);
  try {
    for (let tried = 1; ; tried++) {
      writeFileSync(path, '');
      const holder = readdirSync(folder).find(
        (other) => other !== name && other.startsWith(`.${subject}.`) && isHeld(folder, other),
      );
      if (holder === undefined) return await withTemporaryPath(path, work);
      rmSync(path);
      if (tried >= tries) {
        throw new InputError({
          message: `another process is writing to ${folder}`,
          hint: `Wait for it to end. If it is gone, delete ${join(folder, holder)}.`,
        });
      }
      // A random delay breaks the tie between two writers that started together.
      await setTimeout(20 + Math.random() * 80);
    }
  } finally {
    clearInterval(beat);
    held.delete(name);
    rmSync(path, { force: true });
  }
}

/**
 * Gives `work` an empty folder inside `parent`, from which a result can be renamed into place. A
 * draft may hold private rows, so git ignores it, and one that a killed process left is removed.
 */
export function withDraftFolder<T>(
  parent: string,
  work: (draft: string) => Promise<T>,
): Promise<T> {
  mkdirSync(parent, { recursive: true });
  for (const other of readdirSync(parent)) {
    const [, host, pid] = /^\.draft-(\w{8})-(\d+)-\w{8}$/.exec(other) ?? [];
    if (host === HOST && !isRunning(Number(pid)))
      rmSync(join(parent, other), { recursive: true, force: true });
  }
  const draft = join(parent, `.draft-${HOST}-${process.pid}-${randomUUID().slice(0, 8)}`);
  return withTemporaryPath(draft, () => {
    mkdirSync(draft, { mode: 0o700 });
    writeFileSync(join(draft, '.gitignore'), '*\n');
    return work(draft);
  });
}

/** Whether a file is the lock file of a running process. A stale lock file is removed. */
function isHeld(folder: string, name: string): boolean {
  const [, host, pid] = /\.(\w{8})-(\d+)-\w{8}\.claim$/.exec(name) ?? [];
  if (host === undefined) return false;
  const path = join(folder, name);
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const here = Number(pid) === process.pid ? held.has(name) : isRunning(Number(pid));
  if (host === HOST ? here : age < STALE_MS) return true;
  rmSync(path, { force: true });
  return false;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
