import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

/** A summary that release 1 published. */
export const releasedSummary = (name) =>
  JSON.parse(
    gunzipSync(readFileSync(new URL(`fixtures/${name}-release-1.json.gz`, import.meta.url))),
  );
