import { InputError } from '../../core/support/errors.js';
import { openRepository, type Git } from '../../core/support/git-repository.js';
import type { SpecFile } from '../../spec/read-spec.js';
import { LOCK_SUFFIX } from '../lock/lock-file.js';
import { digestOf, type Lock, type StoredLock } from '../lock/lock.js';
import {
  readTokens,
  timestampsPath,
  type DateEvidence,
  type GitAbsence,
  type GitEvidence,
  type LockCommit,
} from './evidence.js';

/** The digests of a lock and of those that it amends. */
export function digestsIn(lock: Lock): string[] {
  return [...(lock.earlier ?? []), lock].map(({ digest }) => digest);
}

export async function gatherEvidence(
  file: Pick<SpecFile, 'path' | 'folder'>,
  lock: Lock,
): Promise<DateEvidence> {
  const tokens = await readTokens(timestampsPath(file.path));
  return {
    git: await lockCommit(file.folder, lock.digest),
    timestamps: tokens.filter((token) => digestsIn(lock).includes(token.lock)),
  };
}

/** The earliest commit that holds a lock, under any name, in the repository around a folder. */
export async function lockCommit(folder: string, digest: string): Promise<GitEvidence> {
  let git: Git | undefined;
  try {
    git = await openRepository(folder);
    for (const { commit, seconds, paths } of await commitsNaming(git, digest))
      for (const path of paths)
        if (await holds(git, `${commit}:${path}`, digest))
          return await described(git, commit, seconds);
    return { absent: 'not committed' };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { absent: git ? 'unreadable' : whyUnopened(error) };
  }
}

function whyUnopened({ message }: InputError): GitAbsence {
  if (message.includes('not on the PATH')) return 'no git';
  return message.includes('safe.directory') || message.includes('dubious ownership')
    ? 'unreadable'
    : 'no repository';
}

/** The commits in which the digest enters or leaves a lock file, the oldest first. */
async function commitsNaming(
  git: Git,
  digest: string,
): Promise<{ commit: string; seconds: number; paths: string[] }[]> {
  const log = await git([
    ...['log', '--ignore-missing', 'HEAD', '--branches', '--remotes', '--tags'],
    ...['--full-history', '-m', '--root', '--date-order', '--reverse', `-S${digest}`],
    ...['--no-renames', '--no-textconv', '--no-show-signature', '--diff-filter=AM'],
    ...['-z', '--name-only', '--format=%x01%H %ct', '--', `*${LOCK_SUFFIX}`],
  ]);
  const [, ...entries] = log.toString().split('\x01');
  return entries.map((entry) => {
    const [head = '', ...paths] = entry.split(/\0\n?/).filter(Boolean);
    const [commit = '', seconds] = head.split(' ');
    return { commit, seconds: Number(seconds), paths };
  });
}

/** A file that only mentions the digest, as an amendment does, is not the lock. */
async function holds(git: Git, blob: string, digest: string): Promise<boolean> {
  const text = (await git(['cat-file', 'blob', blob])).toString();
  try {
    return digestOf(JSON.parse(text.replace(/^\uFEFF/, '')) as StoredLock) === digest;
  } catch {
    return false;
  }
}

async function described(git: Git, commit: string, seconds: number): Promise<LockCommit> {
  const remotes = await git(['for-each-ref', '--count=1', '--contains', commit, 'refs/remotes']);
  const shallow = String(await git(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  return {
    commit,
    committed_at: new Date(seconds * 1000).toISOString(),
    on_remote: remotes.length > 0,
    ...(shallow && { shallow }),
  };
}
