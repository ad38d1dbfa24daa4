// Joins the CLI's modules into a few files. Node takes about a millisecond to load each module.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { build } from 'rolldown';

// `packagePath` needs this folder to be as deep as dist/core/support.
const dir = 'dist/cli/bundle';

rmSync(dir, { recursive: true, force: true });
await build({
  input: ['dist/cli/main.js', 'dist/cli/interrupt-watcher.js'],
  platform: 'node',
  // Dependencies stay outside, so that the installed versions run.
  external: (id) => !id.startsWith('.') && !id.startsWith('dist/') && !isAbsolute(id),
  output: { dir, keepNames: true, minify: false },
});

for (const bin of ['dist/cli/prereg.js', 'dist/cli/eval.js']) {
  writeFileSync(bin, readFileSync(bin, 'utf8').replace("'./main.js'", "'./bundle/main.js'"));
  chmodSync(bin, 0o755);
}
