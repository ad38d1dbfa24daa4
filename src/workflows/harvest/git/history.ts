import type { Git } from '../../../core/support/git-repository.js';

export interface TreeFile {
  path: string;
  mode: string;
  blob: string;
}

/** A file as the parent had it, and what the commit did to it. */
export interface Touched extends TreeFile {
  change: 'added' | 'mode' | 'content';
}

export interface Commit {
  hash: string;
  parents: string[];
  time: string;
  message: string;
  touched: Touched[];
}

/** Reads the latest commits, oldest first. Merges and root commits have no touched files. */
export async function readHistory(git: Git, rev: string, maxCommits: number): Promise<Commit[]> {
  const log = await git([
    ...['log', '-z', '--date-order', '--no-show-signature', '--encoding=UTF-8'],
    ...['--format=%H%n%P%n%ct%n%B', `--max-count=${maxCommits}`, '--end-of-options', rev, '--'],
  ]);
  const commits = records(log).map((record): Commit => {
    const [hash, parents, seconds, ...message] = record.split('\n');
    return {
      hash: hash!,
      parents: parents ? parents.split(' ') : [],
      time: new Date(Number(seconds) * 1000).toISOString(),
      message: message.join('\n'),
      touched: [],
    };
  });
  await addTouched(git, new Map(commits.map((commit) => [commit.hash, commit])));
  return commits.reverse();
}

async function addTouched(git: Git, commits: Map<string, Commit>): Promise<void> {
  const hashes = [...commits.keys()].map((hash) => `${hash}\n`).join('');
  const fields = records(await git(['diff-tree', '--stdin', '-r', '-z', '-M', '--raw'], hashes));
  let commit: Commit | undefined;
  for (let at = 0; at < fields.length; at++) {
    if (!fields[at]!.startsWith(':')) {
      commit = commits.get(fields[at]!);
      continue;
    }
    const [mode, , blob, after, status] = fields[at]!.slice(1).split(' ');
    const change = status === 'A' ? 'added' : status === 'M' && blob === after ? 'mode' : 'content';
    commit?.touched.push({ path: fields[++at]!, mode: mode!, blob: blob!, change });
    // A rename lists its new path next, which did not exist before.
    if (status!.startsWith('R')) at++;
  }
}

export async function readTree(git: Git, commit: string): Promise<TreeFile[]> {
  return records(await git(['ls-tree', '-r', '-z', '--full-tree', commit])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode, , blob] = record.slice(0, tab).split(' ');
    return { path: record.slice(tab + 1), mode: mode!, blob: blob! };
  });
}

function records(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

const MAX_BYTES = 256 * 1024;
const BATCH_SIZE = 200;

export type Blob = { text: string } | { skipReason: string };

/** Reads blobs in batches. Sizes are checked first, so that a very large blob is never loaded. */
export async function* readBlobs(git: Git, ids: string[]): AsyncGenerator<[string, Blob]> {
  const small: { id: string; size: number }[] = [];
  const sizes = (await git(['cat-file', '--batch-check'], lines(ids))).toString().split('\n');
  for (const [at, id] of ids.entries()) {
    const size = Number(sizes[at]!.split(' ')[2]);
    if (Number.isNaN(size)) yield [id, { skipReason: 'missing from this clone' }];
    else if (size > MAX_BYTES) yield [id, { skipReason: `over ${MAX_BYTES / 1024} KiB` }];
    else small.push({ id, size });
  }
  for (let from = 0; from < small.length; from += BATCH_SIZE) {
    const batch = small.slice(from, from + BATCH_SIZE);
    const output = await git(['cat-file', '--batch'], lines(batch.map(({ id }) => id)));
    let at = 0;
    for (const { id, size } of batch) {
      const start = output.indexOf('\n', at) + 1;
      const bytes = output.subarray(start, start + size);
      at = start + size + 1;
      yield [id, bytes.includes(0) ? { skipReason: 'binary' } : { text: bytes.toString() }];
    }
  }
}

function lines(ids: readonly string[]): string {
  return ids.map((id) => `${id}\n`).join('');
}
