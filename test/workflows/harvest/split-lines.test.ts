import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkSpec } from '../../../src/index.js';
import { specText } from '../../../src/workflows/harvest/spec-text.js';
import { splitLines } from '../../../src/workflows/harvest/split-lines.js';
import { folderWith, jsonl } from '../../helpers/folder.js';

const day = (at) => new Date(Date.UTC(2026, 0, 1 + at)).toISOString();
/** One group for each size, a day apart. Labels alternate. */
const rowsOf = (sizes, more = {}) =>
  sizes.flatMap((size, group) =>
    Array.from({ length: size }, (_, at) => ({
      ...{ id: `${group}-${at}`, group: `g${group}`, state: `text ${group} ${at}` },
      ...{ label: at % 2 ? 'yes' : 'no', created_at: day(group), ...more },
    })),
  );
const TIME = expect.stringMatching(/^time: created_at/);
const ten = Array(10).fill(4);

test.each([
  [ten, true, 'train: 0.3, calibration: 0.3, test: 0.4'],
  [ten, false, 'train: 0.6, test: 0.4'],
  [[4, 4], true, 'train: 0.6, test: 0.4'],
  [[80, 10, 10], true, 'train: 0.8, calibration: 0.1, test: 0.1'],
  // The first two groups have only one label.
  [[1, 1, 2, 2, 2], true, 'train: 0.5, calibration: 0.25, test: 0.25'],
])('groups of %j rows are split by time (gate: %s)', async (sizes, hasGate, shares) => {
  expect(await splitLines(rowsOf(sizes), hasGate)).toEqual([`split: { ${shares} }`, TIME]);
});

test('without an order in time, a gate still gets a calibration split if the groups allow', async () => {
  const sameDay = { created_at: day(0) };
  expect(await splitLines(rowsOf(ten, sameDay), true)).toEqual([
    'split: { train: 0.3, calibration: 0.4, test: 0.3 }',
  ]);
  expect(await splitLines(rowsOf([4, 4, 4], sameDay), true)).toContain('folds: 3');
  const [first, ...others] = rowsOf(ten);
  expect(await splitLines([{ ...first, created_at: undefined }, ...others], true)).toContainEqual(
    expect.stringContaining('1 row has no time'),
  );
});

test('the splits that a spec then draws are never empty', async () => {
  const sizes = fc.array(
    fc.oneof(fc.integer({ min: 2, max: 6 }), fc.integer({ min: 50, max: 400 })),
    { minLength: 3, maxLength: 6 },
  );
  const spec =
    'candidates: { floor: { kind: majority } }\ngate: { candidates: [floor], max_error: 0.1 }\n';
  const question = { name: 'q', type: 'noul', instructions: 'Is it?' };
  await fc.assert(
    fc.asyncProperty(sizes, async (sizes) => {
      const rows = rowsOf(sizes);
      const text = await specText({ source: 'log', title: 'T', question, rows, spec });
      expect(text).toMatch(/calibration: .*\n {2}time:/);
      const folder = folderWith({ 'spec.yaml': text, 'data.jsonl': jsonl(rows) });
      // `checkSpec` refuses an empty split.
      await checkSpec(join(folder, 'spec.yaml'));
    }),
    { seed: 24, numRuns: 25 },
  );
});
