import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../dist/core/support/files.js';
import { milliseconds } from '../support/figures.js';
import { interleave } from '../support/interleave.js';
import { trained, withColdCache } from '../support/trained.js';

const CANDIDATE = {
  kind: 'lexical',
  tokens: 'code',
  pair: [
    ['task', 'output'],
    ['task', 'args'],
    ['args', 'output'],
  ],
};

/** States of 1 KB, each with a comment, a path and some code from the source of a dependency. */
function sourceRows() {
  const home = packagePath('node_modules/simple-statistics/src');
  const files = readdirSync(home)
    .filter((name) => name.endsWith('.js'))
    .map((name) => ({ name, source: readFileSync(join(home, name), 'utf8') }))
    .filter(({ source }) => source.length > 1000);
  return files.flatMap((asked, at) =>
    Array.from({ length: 12 }, (_, step) => {
      const { name, source } = files[(at + (step % 3 === 0 ? 0 : step)) % files.length];
      const text = {
        task: asked.source.slice(step, step + 300),
        args: `cat src/${name}`,
        output: source.slice(-700 - step),
      };
      return { text, label: name === asked.name ? 'needed' : 'unneeded' };
    }),
  );
}

export async function pairs(folder) {
  const rows = sourceRows();
  const [train, test] = [rows.slice(0, rows.length / 2), rows.slice(rows.length / 2)];
  const side = await withColdCache(folder, () => trained(CANDIDATE, train));
  const { ours } = await interleave(test, { ours: side });
  return {
    peer: 'none',
    lines: [{ figure: 'median decision', ours: milliseconds(ours.decision_ms) }],
  };
}
