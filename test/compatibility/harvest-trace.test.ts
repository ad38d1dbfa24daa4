import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSpec, lockSpec, runSpec } from '../../src/index.js';
import { harvestTrace } from '../../src/workflows/harvest/trace/harvest-trace.js';
import { readLines } from '../gate/helpers.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';

// The logs are drawn at random. They have parallel calls, steps with no call, copied context, a
// sub-agent, and the call ids c1, c2, … in every file. Release 1 wrote the other folders from them.
const FIXTURES = join(ROOT, 'test/compatibility/fixtures/format-1/harvest');
const logs = [join(FIXTURES, 'logs')];

test('a harvest that release 1 stored still checks, locks and runs', async () => {
  const folder = folderWith();
  cpSync(join(FIXTURES, 'every-3'), folder, { recursive: true });
  const spec = join(folder, 'spec.yaml');
  await checkSpec(spec);
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: join(folder, 'run') });
  const { counts } = JSON.parse(readFileSync(join(folder, 'provenance.json'), 'utf8'));
  expect(summary.dataset.rows.test).toBe(counts.rows);
  expect(summary.measures.ranking).toMatchObject({ n: counts.rows, estimate: expect.any(Number) });
});

test('an output has the id and the group that release 1 gave it', async () => {
  const stored = readLines(join(FIXTURES, 'every-2/data.jsonl'));
  const identity = ({ id, group, state }) => [id, group, state.output];
  const { rows } = await harvestTrace(logs);
  expect(rows.length).toBeGreaterThan(5);
  expect(stored.map(identity)).toEqual(expect.arrayContaining(rows.map(identity)));
});
