import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { upgradeSummary } from '../../src/workflows/results/migrate.js';

/** A summary that release 1 published. */
export const releasedSummary = (name) =>
  upgradeSummary(
    JSON.parse(
      gunzipSync(readFileSync(new URL(`fixtures/${name}-release-1.json.gz`, import.meta.url))),
    ),
  );
