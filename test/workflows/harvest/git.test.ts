import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/stats/random.js';
import { drawNegatives, harvestGit } from '../../../src/workflows/harvest/git/harvest-git.js';
import { writeHarvest } from '../../../src/workflows/harvest/write-harvest.js';
import { folderWith } from '../../helpers/folder.js';

// Expected rows follow from the history that is built here.
const ODD = 'src/: é\t"a"\nb.txt';

function repository() {
  const folder = folderWith({
    'src/a.txt': 'before',
    'src/old.txt': 'moves',
    [ODD]: 'odd',
    'other.txt': 'other',
    'image.bin': new Uint8Array([1, 0, 2]),
    'huge.txt': 'x'.repeat(300_000),
  });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  const git = (...args) =>
    execFileSync('git', [...identity, '-c', 'commit.gpgsign=false', ...args], {
      cwd: folder,
      stdio: 'pipe',
    });
  const commit = (message, files = {}) => {
    for (const name in files) writeFileSync(join(folder, name), files[name]);
    git('add', '.');
    git('commit', '-m', message);
  };
  git('init', '-b', 'main');
  symlinkSync('other.txt', join(folder, 'link'));
  commit('Start');
  commit('Edit\n\nSigned-off-by: Test <test@example.org>', {
    'src/a.txt': 'after',
    'new.txt': 'new',
    [ODD]: 'odder',
    'image.bin': '\0',
    'huge.txt': 'y',
  });
  git('switch', '-c', 'side');
  renameSync(join(folder, 'src/old.txt'), join(folder, 'src/moved.txt'));
  commit('Move');
  git('switch', 'main');
  git('merge', '--no-ff', '-m', 'Merge', 'side');
  return { folder, git };
}

test('labels files as they were before each commit, from any folder of the tree', async () => {
  const harvest = await harvestGit(join(repository().folder, 'src'));
  const of = (issue) =>
    harvest.rows.flatMap(({ state, label }) =>
      state.issue === issue ? [[state.path, state.excerpt, label]] : [],
    );
  expect(of('Edit')).toEqual([
    ['other.txt', 'other', 'irrelevant'],
    [ODD, 'odd', 'relevant'],
    ['src/a.txt', 'before', 'relevant'],
    ['src/old.txt', 'moves', 'irrelevant'],
  ]);
  expect(of('Move').filter((row) => row[2] === 'relevant')).toEqual([
    ['src/old.txt', 'moves', 'relevant'],
  ]);
  expect(harvest.skipped.toRecord()).toEqual({
    'commit: a merge': 1,
    'commit: a root': 1,
    'touched file: added': 1,
    'touched file: binary': 1,
    'touched file: over 256 KiB': 1,
    'untouched file: binary': 1,
  });

  const out = folderWith();
  expect((await writeHarvest(harvest, out)).problems).toEqual([]);
  expect(readFileSync(join(out, 'provenance.json'), 'utf8')).not.toMatch(/prereg-test|example/);
  await expect(writeHarvest(harvest, out)).rejects.toThrow('already exists');
});

test('does not take the edge of a shallow clone for a change', async () => {
  const { folder, git } = repository();
  const clone = folderWith();
  git('clone', '--depth=2', '--branch=side', `file://${folder}`, clone);
  const { rows, skipped, warnings } = await harvestGit(clone);
  expect(new Set(rows.map((row) => row.state.issue))).toEqual(new Set(['Move']));
  expect(skipped.toRecord()['commit: no parent in this clone']).toBe(1);
  expect(warnings[0]).toContain('shallow');
  await expect(harvestGit(clone, { rev: '--all' })).rejects.toThrow('git log failed');
});

test('draws look-alikes before other files', () => {
  const hard = ['src/near.ts', 'docs/coupon.md', 'lately.ts'];
  const files = [...Array.from({ length: 50 }, (_, n) => `far/${n}`), ...hard];
  const commit = { message: 'Fix the coupon', touched: [{ path: 'src/cart.ts' }] };
  const untouched = files.map((path) => ({ path }));
  const drawn = drawNegatives(commit, untouched, new Set(['lately.ts']), 3, seededRandom(1));
  expect(drawn.map(({ path }) => path)).toEqual(hard);
});
