// test/compatibility checks that stored gates give their logged answers.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreLexical } from '../../src/candidates/training/lexical-model.js';
import { fromBytes, toBytes } from '../../src/candidates/training/saved.js';
import { IntegrityError, loadGate } from '../../src/gate/index.js';
import { migrateLearnt } from '../../src/gate/migrate-learnt.js';
import { folderWith } from '../helpers/folder.js';
import { FIXTURE_GATE } from './helpers.js';

test('an old model is checked against its hash as it is stored, and is never rewritten', async () => {
  const folder = folderWith();
  cpSync(FIXTURE_GATE, folder, { recursive: true });
  const file = join(folder, 'learnt.bin');
  const stored = readFileSync(file);
  const gate = loadGate(folder);
  await gate.ready();
  await gate.close();
  expect(readFileSync(file)).toEqual(stored);

  writeFileSync(file, migrateLearnt('lexical', stored));
  await expect(loadGate(folder).ready()).rejects.toThrow(IntegrityError);
});

test('a blend keeps the margin that it has, and every bit of its weights', () => {
  // 0x3DCCCCCD is 0.1, and the bytes 01 FF are 1 and -1.
  const blend = { margin: 5, weights: { $float32: 'zczMPQ==' }, memories: [{ bytes: 'Af8=' }] };
  const stored = Buffer.from(JSON.stringify({ format: 1, model: { blends: [blend], heads: [] } }));
  expect(fromBytes(3, migrateLearnt('encoder', stored)).blends).toEqual([
    { margin: 5, weights: Float32Array.of(0.1), memories: [{ bytes: Int8Array.of(1, -1) }] },
  ]);
});

test.each([
  ['lexical', 3],
  ['encoder', 3],
  ['majority', 1],
  ['constructor', 1],
])('a %s model of format %i is left as it is', (kind, format) => {
  const bytes = Buffer.from(toBytes(format, {}));
  expect(migrateLearnt(kind, bytes)).toBe(bytes);
});

test('a model of a later format asks for an upgrade', () => {
  expect(() => restoreLexical(migrateLearnt('lexical', Buffer.from(toBytes(10, {}))))).toThrow(
    /format 10/,
  );
});
