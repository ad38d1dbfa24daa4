import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Masker } from '../../../src/core/masking/masker.js';
import { SECRET_FIELD, SECRET_PATTERNS } from '../../../src/core/masking/secret-patterns.js';
import { sha256 } from '../../../src/core/support/hash.js';
import { compactionOutputs } from '../../../src/data/converted/compaction-outputs.js';
import { folderWith } from '../../helpers/folder.js';
import { madeUpLogs, SECRET_TEXTS } from './made-up-logs.js';

// The manifests in datasets/ pin converted rows by hash, so a change to the masker, the log readers
// or the compaction features can stop a published study from verifying. Each hash below was made by
// code that gave those pinned rows. Replace one only after checking that every manifest with
// `convert` still loads from its original files.
const hash = (value) => sha256(JSON.stringify(value)).slice(0, 16);

test('the masker has the patterns and the output that the published datasets were made with', () => {
  const patterns = [SECRET_FIELD, ...SECRET_PATTERNS.map(({ pattern }) => pattern)];
  expect(hash(patterns.map(String))).toBe('372b420bd049175b');
  const masker = new Masker();
  const masked = masker.json({ texts: SECRET_TEXTS, cookie: ['a'], 'ann@example.org': 1 });
  expect(Object.keys(masker.counts.toRecord()).sort()).toEqual(
    [...new Set(SECRET_PATTERNS.map(({ kind }) => kind))].sort(),
  );
  expect(hash(masked)).toBe('b81037f387ea6d63');
});

test('logs convert to the same bytes as when the published datasets were made', async () => {
  const logs = madeUpLogs();
  const folder = folderWith(logs);
  const files = Object.keys(logs).map((name) => join(folder, name));
  const rows = await compactionOutputs(files, () => {});
  // A feature or a label that never varies here could change unnoticed.
  const values = rows.map(({ label, state }) => ({ label, ...state.history }));
  const varies = (key) => new Set(values.map((row) => row[key])).size > 1;
  expect(Object.keys(values[0]).filter((key) => !varies(key))).toEqual([]);
  expect(hash(rows)).toBe('d3b181ff5d5e218d');
});
