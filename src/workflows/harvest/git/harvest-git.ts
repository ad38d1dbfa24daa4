import { posix } from 'node:path';
import { Masker, truncate } from '../../../core/masking/masker.js';
import { openRepository, type Git } from '../../../core/support/git-repository.js';
import { opaqueId } from '../../../core/support/hash.js';
import { compareText } from '../../../core/support/json.js';
import type { Progress } from '../../../core/support/progress.js';
import { Tally } from '../../../core/support/records.js';
import { seededRandom, shuffled, type Random } from '../../../stats/random.js';
import type { Harvest, HarvestRow } from '../harvest.js';
import {
  readBlobs,
  readHistory,
  readTree,
  type Blob,
  type Commit,
  type TreeFile,
} from './history.js';

export interface GitOptions {
  rev?: string;
  commits?: number;
  /** How many untouched files to draw for each commit. */
  negatives?: number;
  /** Commits that change more existing files are skipped, because their messages cannot describe them all. */
  maxFiles?: number;
  seed?: number;
  progress?: Progress;
}

const MAX_CHARS = { issue: 1200, excerpt: 1000 };
const RECENT_COMMITS = 20;
/** Extra files are drawn, because some turn out to be binary or too large. */
const DRAWN_PER_NEGATIVE = 3;
const TRAILER = /^(?:[\w-]+-by|cc|author|change-id): .*$/gim;

interface Drawn {
  commit: Commit;
  touched: TreeFile[];
  negativeFiles: TreeFile[];
}

/** Makes rows of a commit message and a file from its parent, labelled by whether the commit touched it. */
export async function harvestGit(folder: string, options: GitOptions = {}): Promise<Harvest> {
  const { rev = 'HEAD', commits = 500, negatives = 5, maxFiles = 20, seed = 7 } = options;
  const git = await openRepository(folder);
  const history = await readHistory(git, rev, commits);
  const shallow = String(await git(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  const [skipped, masker] = [new Tally(), new Masker()];

  const drawn: Drawn[] = [];
  for (const [at, commit] of history.entries()) {
    options.progress?.({ task: 'reading commits', done: at, total: history.length });
    const skipReason = commitSkipReason(commit, maxFiles, shallow);
    if (skipReason) {
      skipped.add(`commit: ${skipReason}`);
      continue;
    }
    const paths = new Set(commit.touched.map(({ path }) => path));
    const tree = await readTree(git, commit.parents[0]!);
    const untouched = tree.filter((file) => !paths.has(file.path) && !fileSkipReason(file));
    const earlier = history
      .slice(Math.max(0, at - RECENT_COMMITS), at)
      .flatMap((one) => one.touched);
    const recent = new Set(earlier.map(({ path }) => path));
    const random = seededRandom(seed, 'harvest', commit.hash);
    const touched = commit.touched.filter((file) => {
      const why = CHANGE_SKIP_REASON[file.change] ?? fileSkipReason(file);
      return why ? skipped.add(`touched file: ${why}`) : true;
    });
    const negativeFiles = drawNegatives(
      commit,
      untouched,
      recent,
      negatives * DRAWN_PER_NEGATIVE,
      random,
    );
    drawn.push({ commit, touched, negativeFiles });
  }

  const excerpts = await readExcerpts(git, drawn, masker);
  return {
    ...ABOUT,
    rows: drawn.flatMap((one) => rowsOf(one, excerpts, negatives, { skipped, masker })),
    input: {
      newest: history.at(-1)?.hash,
      commits: history.length,
      shallow,
      negatives,
      max_files: maxFiles,
      seed,
    },
    skipped,
    masker,
    warnings: shallow ? ['this clone is shallow: `git fetch --unshallow` gives more commits'] : [],
  };
}

const CHANGE_SKIP_REASON = { added: 'added', mode: 'only its mode changed', content: undefined };

function commitSkipReason(commit: Commit, maxFiles: number, shallow: boolean): string | undefined {
  if (commit.parents.length > 1) return 'a merge';
  if (commit.parents.length === 0) return shallow ? 'no parent in this clone' : 'a root';
  if (commit.message.replace(TRAILER, '').trim() === '') return 'no message';
  const changed = commit.touched.filter(({ change }) => change === 'content').length;
  return changed > maxFiles ? `changes over ${maxFiles} files` : undefined;
}

function fileSkipReason({ mode, path }: TreeFile): string | undefined {
  if (!mode.startsWith('100')) return 'a link or a submodule';
  return path.includes('\uFFFD') ? 'its name is not UTF-8' : undefined;
}

async function readExcerpts(git: Git, drawn: Drawn[], masker: Masker): Promise<Map<string, Blob>> {
  const ids = drawn
    .flatMap((one) => [...one.touched, ...one.negativeFiles])
    .map(({ blob }) => blob);
  const excerpts = new Map<string, Blob>();
  for await (const [id, blob] of readBlobs(git, [...new Set(ids)])) {
    const text = 'text' in blob && truncate(masker.text(blob.text), MAX_CHARS.excerpt);
    // A slice would keep the whole file in memory.
    excerpts.set(id, text === false ? blob : { text: Buffer.from(text).toString() });
  }
  return excerpts;
}

function rowsOf(
  { commit, touched, negativeFiles }: Drawn,
  excerpts: Map<string, Blob>,
  negatives: number,
  { skipped, masker }: Pick<Harvest, 'skipped' | 'masker'>,
): HarvestRow[] {
  const readable = (files: TreeFile[], role: string): { path: string; excerpt: string }[] =>
    files.flatMap(({ path, blob: id }) => {
      const blob = excerpts.get(id)!;
      if ('text' in blob) return { path, excerpt: blob.text };
      return skipped.add(`${role} file: ${blob.skipReason}`) ?? [];
    });
  const relevant = readable(touched, 'touched');
  if (relevant.length === 0) return skipped.add('commit: changes no existing text file') ?? [];
  const irrelevant = readable(negativeFiles, 'untouched').slice(0, negatives);
  if (irrelevant.length === 0) return skipped.add('commit: leaves no text file untouched') ?? [];

  const issue = truncate(masker.text(commit.message.replace(TRAILER, '').trim()), MAX_CHARS.issue);
  const group = commit.hash.slice(0, 12);
  // Rows are sorted by path, so that their order does not reveal the label.
  return [...relevant, ...irrelevant]
    .sort((a, b) => compareText(a.path, b.path))
    .map((file) => ({
      id: `${group}:${opaqueId(file.path)}`,
      group,
      state: { issue, path: masker.text(file.path), excerpt: file.excerpt },
      label: relevant.includes(file) ? 'relevant' : 'irrelevant',
      created_at: commit.time,
    }));
}

const ABOUT = {
  source: 'git',
  title: 'Can a cheap model tell which files a change will touch?',
  question: {
    name: 'relevant',
    type: 'noul',
    instructions: 'Must this file change to resolve the issue?',
    positive: 'relevant',
  },
  rule: "A file of the commit's parent is relevant if the commit changed, renamed or deleted it. Irrelevant files are a seeded draw from the same folders, from paths that share a word with the message, and from files changed recently.",
  limits: [
    'A message is written after the change, and often names what it touched. A real request says less.',
    'A file that had to be read, but not changed, counts as irrelevant. Added files are never rows.',
    "The share of relevant rows comes from the draw, so accuracy and calibration do not carry over to a retriever's results.",
    'Irrelevant files are chosen to resemble relevant ones, so folder, shared words and recency predict less here than in the whole tree.',
    'The excerpt is the start of the file, which need not be the part that changed.',
  ],
} satisfies Partial<Harvest>;

/**
 * Draws hard negatives: untouched files that resemble the touched ones. They come in turn from the
 * same folders, from paths that share a word with the message, and from recently changed files.
 * Random files are used only when those run out, because they are too easy to classify.
 */
export function drawNegatives(
  { message, touched }: Commit,
  untouched: readonly TreeFile[],
  changedRecently: ReadonlySet<string>,
  count: number,
  random: Random,
): TreeFile[] {
  const folders = new Set(touched.map(({ path }) => posix.dirname(path)));
  const messageWords = new Set(words(message));
  const files = shuffled(untouched, random);
  const tests: ((path: string) => boolean)[] = [
    (path) => folders.has(posix.dirname(path)),
    (path) => words(path).some((word) => messageWords.has(word)),
    (path) => changedRecently.has(path),
  ];
  const pools = tests.map((test) => files.filter(({ path }) => test(path)));
  const inTurn = Array.from({ length: count }, (_, at) => pools.flatMap((pool) => pool[at] ?? []));
  return [...new Set([...inTurn.flat(), ...files.slice(0, count)])].slice(0, count);
}

function words(text: string): string[] {
  return text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
}
