import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { cached } from '../../../src/candidates/training/cache.js';
import { folderWith } from '../../helpers/folder.js';
import { freshCache } from './setting.js';

const VALUE = { name: 'é\n', weights: new Float32Array([9, 0.1, -3e-9]).subarray(1) };

test('the same inputs are computed once, and others anew', async () => {
  freshCache();
  const compute = vi.fn(() => VALUE);
  await cached('heads', ['a'], compute);
  expect(await cached('heads', ['a'], compute)).toEqual(VALUE);
  expect(compute).toHaveBeenCalledTimes(1);
  await cached('heads', ['b'], compute);
  expect(compute).toHaveBeenCalledTimes(2);
});

test.each([
  ['cut short', (entry) => entry.slice(0, -5)],
  ['changed but still JSON', (entry) => entry.replace('name', 'nome')],
  ['empty', () => ''],
])('an entry that is %s is computed again and mended', async (_, damage) => {
  const shelf = join(freshCache(), 'heads');
  const compute = vi.fn(() => VALUE);
  await cached('heads', 1, compute);
  const path = join(shelf, readdirSync(shelf)[0]);
  writeFileSync(path, damage(readFileSync(path, 'latin1')), 'latin1');
  expect(await cached('heads', 1, compute)).toEqual(VALUE);
  await cached('heads', 1, compute);
  expect(compute).toHaveBeenCalledTimes(2);
});

test('a cache that cannot be written is no error', async () => {
  freshCache(join(folderWith({ file: '' }), 'file'));
  expect(await cached('heads', 1, () => VALUE)).toEqual(VALUE);
});
