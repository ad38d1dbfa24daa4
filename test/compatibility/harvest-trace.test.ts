import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { harvestTrace } from '../../src/workflows/harvest/trace/harvest-trace.js';
import { writeHarvest } from '../../src/workflows/harvest/write-harvest.js';
import { readLines } from '../gate/helpers.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';

// The logs are drawn at random. They have parallel calls, steps with no call, copied context, a
// sub-agent, and the call ids c1, c2, … in every file. Release 1 wrote the other folders from them.
const FIXTURES = join(ROOT, 'test/compatibility/fixtures/format-1/harvest');
const logs = [join(FIXTURES, 'logs')];

test.each([
  ['every-3', { label: 'quote' }],
  ['every-2', { label: 'quote', every: 2 }],
])('--label quote gives the rows and counts that release 1 wrote to %s', async (name, options) => {
  const out = folderWith();
  const result = await writeHarvest(await harvestTrace(logs, options), out);
  const { input, counts, skipped, masked } = JSON.parse(
    readFileSync(join(FIXTURES, name, 'provenance.json'), 'utf8'),
  );
  expect(readLines(join(out, 'data.jsonl'))).toMatchObject(
    readLines(join(FIXTURES, name, 'data.jsonl')),
  );
  expect(result).toMatchObject({ input, counts, masked, problems: [] });
  expect(result.skipped).toEqual(skipped);
});

test('with the default label, --every gives the rows of release 1 apart from their labels', async () => {
  const stored = readLines(join(FIXTURES, 'every-2/data.jsonl'));
  const { rows, warnings } = await harvestTrace(logs, { every: 2 });
  expect(rows).toMatchObject(stored.map((row) => ({ ...row, label: expect.any(String) })));
  expect(warnings.join()).toContain('use --batch');
});

test('with no flag, logs that are mostly short give the rows of release 1, and a spec that passes', async () => {
  const harvest = await harvestTrace(logs);
  const stored = readLines(join(FIXTURES, 'every-3/data.jsonl'));
  expect(harvest.rows).toMatchObject(stored.map((row) => ({ ...row, label: expect.any(String) })));
  expect((await writeHarvest(harvest, folderWith())).problems).toEqual([]);
});

test('with --batch, an output has the id and the group that release 1 gave it', async () => {
  const stored = readLines(join(FIXTURES, 'every-2/data.jsonl'));
  const identity = ({ id, group, state }) => [id, group, state.output];
  const { rows } = await harvestTrace(logs, { batch: 10 });
  expect(rows.length).toBeGreaterThan(5);
  expect(stored.map(identity)).toEqual(expect.arrayContaining(rows.map(identity)));
});
