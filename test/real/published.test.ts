// The other studies need rows that a script makes from downloads. CI has those only as bundles.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAsPublished, readManifest } from '../../src/run/manifest.js';
import { checkFinished } from '../../src/run/open-intact.js';
import { readFinishedRun } from '../../src/run/open-run.js';
import { upgradeSummary } from '../../src/workflows/results/migrate.js';
import { readSummary } from '../../src/workflows/results/stored-summary.js';
import { verifyRun } from '../../src/workflows/verify/verify-run.js';
import { ROOT } from '../helpers/cli.js';
import { testWith } from '../helpers/resources.js';

const WITH_DATA = ['banking77', 'banking77-small-llm', 'clinc150', 'routing-gsm8k'];

const results = join(ROOT, 'results');
const studies = readdirSync(results).filter((name) =>
  existsSync(join(results, name, 'bundle.json')),
);

test.each(studies)('the published study %s opens, and matches its hashes', async (name) => {
  const folder = join(results, name);
  const manifest = await readManifest(folder);
  for (const file of Object.keys(manifest.files))
    expect(await isAsPublished(folder, manifest, file), file).toBe(true);
  expect(upgradeSummary(await readSummary(folder)).id).toBe(name);
  if (manifest.form !== 'summary-only') await checkFinished(await readFinishedRun(folder));
});

for (const name of WITH_DATA)
  testWith(['data'], `the published study ${name} verifies`, async () => {
    const { recomputed } = await verifyRun(join(results, name));
    expect(recomputed).toContain('hypotheses.H1.verdict');
  });
