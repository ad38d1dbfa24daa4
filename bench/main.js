// npm run bench -- [--write] [NAME…]. See docs/benchmarks.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { auroc } from './rows/auroc.js';
import { best } from './rows/best.js';
import { deadline } from './rows/deadline.js';
import { fasttext } from './rows/fasttext.js';
import { lexical } from './rows/lexical.js';
import { million } from './rows/million.js';
import { options } from './rows/options.js';
import { presets } from './rows/presets.js';
import { replay } from './rows/replay.js';
import { rounding } from './rows/rounding.js';
import { run } from './rows/run.js';
import { standalone } from './rows/standalone.js';
import { start } from './rows/start.js';
import { training } from './rows/training.js';
import { transport } from './rows/transport.js';
import { verify } from './rows/verify.js';
import { resultTable, writeTable } from './support/page.js';

const BENCHMARKS = {
  run,
  auroc,
  lexical,
  presets,
  rounding,
  best,
  training,
  fasttext,
  options,
  transport,
  start,
  million,
  verify,
  replay,
  standalone,
  deadline,
};
const NAMES = Object.keys(BENCHMARKS);

const command = new Command('npm run bench --')
  .description('Runs prereg-eval and a peer on the same work, and prints the ratios.')
  .addArgument(new Argument('[names...]', 'by default, all').choices(NAMES))
  .option('--write', 'also put the tables into docs/benchmarks.md')
  .parse();

for (const name of command.args.length > 0 ? command.args : NAMES) {
  console.log(`## ${name}\n`);
  const folder = mkdtempSync(join(tmpdir(), 'prereg-bench-'));
  try {
    const table = await resultTable(name, await BENCHMARKS[name](folder));
    console.log(table);
    if (command.opts().write) await writeTable(name, table);
  } catch (error) {
    // The other benchmarks still run if this one fails.
    console.error(error);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
