// Compiles src/ into dist/, bundles the CLI and the standalone runtimes, and writes the JSON Schemas.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { z } from 'zod';

// A package must not carry files whose source is gone.
if (process.env.npm_command === 'pack') rmSync('dist', { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc], { stdio: 'inherit' });
await import('./bundle-cli.js');
await import('./bundle-standalone.js');

const schemas = {
  spec: (await import('../dist/workflows/check/editor-schema.js')).editorSchema,
  ledger: (await import('../dist/run/ledger/ledger.js')).entrySchema,
  decision: (await import('../dist/run/decision.js')).decisionSchema,
};
mkdirSync('schema', { recursive: true });
for (const [name, schema] of Object.entries(schemas)) {
  // Draft 7 is what YAML language servers read best.
  const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  writeFileSync(`schema/${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`);
}
