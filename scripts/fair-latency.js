// Checks that latency comparisons are fair: the ratio of two identical candidates should include 1.
// Usage: node scripts/fair-latency.js [--kind encoder|lexical] [--pairs 20] [--rows 200] [--busy]
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { runSpec, writeSpec } from '../dist/index.js';

const { values: options } = parseArgs({
  options: {
    kind: { type: 'string', default: 'encoder' },
    pairs: { type: 'string', default: '20' },
    rows: { type: 'string', default: '200' },
    busy: { type: 'boolean', default: false },
  },
});
const CANDIDATES = { encoder: { kind: 'encoder', model: 'fast' }, lexical: { kind: 'lexical' } };
const METRICS = ['latency_p50', 'latency_p95'];
const DEMO_ROWS = 240;

/** A steady load would slow both candidates alike, so this one starts and stops at random times. */
const BUSY_PROCESS = `while (process.ppid === ${process.pid}) {
  for (const until = Date.now() + 200 + 1800 * Math.random(); Date.now() < until; );
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600 * Math.random());
}`;

async function runPair(folder, seed) {
  const spec = join(folder, `pair-${seed}.yaml`);
  const test = Number(options.rows) / DEMO_ROWS;
  await writeSpec(spec, {
    id: 'fair-latency',
    seed,
    dataset: {
      file: fileURLToPath(new URL('../datasets/demo/tickets.csv', import.meta.url)),
      split: { train: 1 - test, test },
      state: 'text',
    },
    questions: { topic: { type: 'choice', instructions: 'What is it about?', label: 'topic' } },
    candidates: { a: { ...CANDIDATES[options.kind] }, b: { ...CANDIDATES[options.kind] } },
    measures: Object.fromEntries(METRICS.map((metric) => [metric, { metric, of: 'a', over: 'b' }])),
    intervals: { resamples: 2000 },
  });
  return (await runSpec(spec, { explore: true, on: 'test', out: join(folder, `run-${seed}`) }))
    .summary;
}

const folder = mkdtempSync(join(tmpdir(), 'prereg-latency-'));
const busy = options.busy && spawn(process.execPath, ['-e', BUSY_PROCESS], { stdio: 'ignore' });
try {
  const summaries = [];
  for (let seed = 1; seed <= Number(options.pairs); seed++) {
    const summary = await runPair(folder, seed);
    summaries.push(summary);
    const ratios = METRICS.map((metric) => {
      const { estimate, lower, upper } = summary.measures[metric];
      return `${metric} ${estimate.toFixed(3)} (${lower?.toFixed(3)} to ${upper?.toFixed(3)})`;
    });
    console.log(`pair ${seed}: ${ratios.join(', ')}`);
  }
  const share = (holds) => `${summaries.filter(holds).length} of ${summaries.length}`;
  for (const metric of METRICS) {
    // A ratio without both bounds does not count as including 1.
    const includesOne = ({ measures: { [metric]: ratio } }) =>
      (ratio.lower ?? Infinity) <= 1 && (ratio.upper ?? -Infinity) >= 1;
    console.log(`${metric}: ${share(includesOne)} ratios include 1.`);
  }
  const warns = ({ warnings }) => warnings.some((text) => text.includes('machine was busy'));
  console.log(`${share(warns)} runs warned of a busy machine.`);
} finally {
  if (busy) busy.kill();
  rmSync(folder, { recursive: true, force: true });
}
