// Measures `prereg check` on large tables and on files past a limit. Build first.
// Arguments: the numbers of rows. Without any, 100,000 and 1,000,000.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'prereg-reading-'));
const SPEC = `prereg: 1
id: reading
seed: 1
dataset: { file: rows, split: { train: 0.8, test: 0.2 }, id: id, state: text }
questions:
  topic: { type: choice, instructions: Which?, label: label, options: [a, b] }
candidates:
  floor: { kind: majority }
measures:
  right: { metric: accuracy, of: floor }
hypotheses:
  H1: { claim: It is right., go: right.lower > 0.9, kill: right.upper < 0.9 }
`;
const REPORT_USAGE = `data:text/javascript,import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));`;

function measure(name, content) {
  writeFileSync(join(folder, 'rows'), content);
  const args = ['--import', REPORT_USAGE, inRepository('dist/cli/prereg.js'), 'check', 'spec.yaml'];
  const { status, signal, stderr } = spawnSync(process.execPath, args, { cwd: folder });
  if (signal) return console.log(`${name}: ended by ${signal}`);
  const usage = JSON.parse(readFileSync(join(folder, 'usage.json'), 'utf8'));
  const seconds = ((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1);
  const cause = status === 0 ? '' : String(stderr).split('\n')[0];
  console.log(`${name}: exit ${status}, ${seconds} s CPU, ${usage.maxRSS >> 10} MB ${cause}`);
}

function rowsOf(count, write) {
  const word = (at) => (Math.imul(at, 2654435761) >>> 0).toString(36);
  return Array.from({ length: count }, (_, at) => {
    const text = Array.from({ length: 8 }, (_, place) => word(at * 8 + place)).join(' ');
    return `${write({ id: at, text, label: at % 3 === 0 ? 'a' : 'b' })}\n`;
  }).join('');
}

try {
  writeFileSync(join(folder, 'spec.yaml'), SPEC);
  measure('a row of 100 MB', Buffer.alloc(100 << 20, 'a'));
  measure('deep JSON', `{"text":${'['.repeat(5e6)}`);
  measure('ten million columns', ','.repeat(1e7));
  measure(
    'gzip of 4 GB',
    Buffer.concat(Array(4096).fill(gzipSync(Buffer.alloc(1 << 20, 'a,b\n')))),
  );
  for (const name of ['page.parquet', 'run.parquet', 'dictionary.parquet', 'grid.xlsx'])
    measure(`bomb-${name}`, readFileSync(inRepository(`test/data/fixtures/tables/bomb-${name}`)));
  const counts = process.argv.slice(2).map(Number);
  for (const count of counts.length > 0 ? counts : [1e5, 1e6]) {
    measure(
      `CSV, ${count} rows`,
      `id,text,label\n${rowsOf(count, (row) => Object.values(row).join())}`,
    );
    measure(`JSONL, ${count} rows`, rowsOf(count, JSON.stringify));
  }
} finally {
  rmSync(folder, { recursive: true });
}
