import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  checkSpec,
  compareRun,
  diffRuns,
  exportGate,
  lockSpec,
  planSpec,
  runSpec,
  verifyRun,
} from '../../../src/index.js';
import { seededRandom } from '../../../src/stats/random.js';
import { runShard, stopRun } from '../../../src/workflows/run/run-spec.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { failure } from '../../helpers/study.js';
import { auditBounds, verifyWithOracle } from '../../oracle/verify.js';

const ROWS = 1000;
// The state holds each candidate's answer. The delay makes replies arrive out of order.
const MODULE = `export default async (state, _, { config }) => {
  if (config.jitter) await new Promise((done) => setTimeout(done, Math.random() * 3));
  globalThis.onSequentialCall?.();
  const answer = state[config.column];
  return { answers: { q: { answer, confidence: answer === 'a' ? 0.9 : 0.6 } }, cost_usd: config.usd };
};`;

async function study({ strong = {}, dataset = {}, gap = 0.25, ...changes } = {}) {
  const random = seededRandom(5);
  const rows = (split, count) =>
    Array.from({ length: count }, (_, row) => ({
      id: `${split}${row}`,
      team: `${split}${Math.floor(row / 3)}`,
      site: row < 300 ? 'large' : `${split}${row}`,
      label: 'a',
      strong: random() < 0.9 ? 'a' : 'b',
      weak: random() < 0.9 - gap ? 'a' : 'b',
    }));
  const own = (config) => ({ kind: 'module', path: 'own.mjs', config });
  const folder = folderWith({
    'own.mjs': MODULE,
    'test.jsonl': jsonl(rows('t', ROWS)),
    'calibration.jsonl': jsonl(rows('c', 120)),
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'early', sequential: true, intervals: { resamples: 1000 } },
      dataset: { test: 'test.jsonl', id: 'id', state: ['strong', 'weak'], ...dataset },
      questions: { q: { type: 'choice', instructions: '?', label: 'label', options: ['a', 'b'] } },
      candidates: {
        strong: {
          ...own({ column: 'strong', usd: 0.004, jitter: 'concurrency' in strong }),
          ...strong,
        },
        weak: own({ column: 'weak', usd: 0.001 }),
      },
      measures: { gain: { metric: 'accuracy', of: 'strong', minus: 'weak' } },
      hypotheses: { H1: { claim: 'It is better.', go: 'gain.lower > 0', kill: 'gain.upper < 0' } },
      ...changes,
    }),
  });
  const [spec, out] = [join(folder, 'spec.yaml'), join(folder, 'out')];
  await lockSpec(spec);
  const decisions = () =>
    readFileSync(join(out, 'decisions.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { spec, out, decisions, run: async () => (await runSpec(spec, { out })).summary };
}

/** Interrupts a run at its nth call. */
async function interrupt({ spec, out }, calls) {
  const stopping = new AbortController();
  globalThis.onSequentialCall = () => --calls === 0 && stopping.abort();
  await failure(runSpec(spec, { out, signal: stopping.signal }));
  delete globalThis.onSequentialCall;
}

test('a clear gap stops early, at the same row whatever the concurrency or resuming', async () => {
  const plain = await study();
  const summary = await plain.run();
  const { rows } = summary.sequential;
  expect(summary).toMatchObject({
    status: 'confirmatory',
    sequential: { of: ROWS, stopped_early: true },
    hypotheses: { H1: { verdict: 'GO' } },
    measures: { gain: { n: rows, level: 0.99, method: 'confidence sequence' } },
  });
  expect(rows).toBeLessThan(ROWS / 5);
  expect(plain.decisions()).toHaveLength(2 * rows);
  expect(summary.warnings.join()).toContain('leans high');
  const settled = summary.sequential.looks.gain.filter(({ lower }) => lower > 0);
  expect(settled.map((look) => look.rows)).toEqual([rows]);

  const busy = await study({ strong: { concurrency: 16 } });
  await interrupt(busy, 50);
  expect((await busy.run()).measures.gain).toEqual(summary.measures.gain);

  expect((await verifyWithOracle(plain.out)).recomputed).toEqual(
    expect.arrayContaining(['sequential.stopping_row', 'measures.gain.lower']),
  );
  // A run that claims to have stopped one look sooner is caught.
  const sequential = { rows: rows - 20, of: ROWS };
  const forged = { ...summary, sequential: { ...summary.sequential, ...sequential } };
  const audit = await auditBounds(plain.out, {}, ({ run }) => ({
    run: { ...run, record: { ...run.record, sequential } },
    summary: forged,
  }));
  expect(audit.disagreements.map(({ key }) => key)).toContain('sequential.stopping_row');
});

test("an outage in a user's code that starts just before a look is not scored", async () => {
  const made = await study({
    candidates: {
      strong: { kind: 'module', path: 'own.mjs', warmup: 0, config: { column: 'strong' } },
    },
    measures: { gain: { metric: 'completion', of: 'strong' } },
  });
  let calls = 0;
  globalThis.onSequentialCall = () => {
    if (++calls > 15) throw new Error('The service is down.');
  };
  expect((await failure(made.run())).exitCode).toBe(4);
  delete globalThis.onSequentialCall;
  expect((await made.run()).measures.gain.estimate).toBe(1);
});

test('with groups, a gate, latency, cost and repeats, it asks whole groups and verifies', async () => {
  const { run, out, decisions } = await study({
    dataset: { group: 'team', calibration: 'calibration.jsonl' },
    gate: { max_error: 0.15 },
    repeats: 2,
    measures: {
      alone: { metric: 'coverage', of: 'strong' },
      p50: { metric: 'latency_p50', of: 'strong' },
      price: { metric: 'cost', of: 'weak', over: 'strong' },
      answered: { metric: 'completion', of: 'strong' },
    },
    checks: ['answered >= 1'],
    hypotheses: {
      H1: {
        claim: 'It is usable.',
        go: 'alone > 0.6 and p50 < 60000 and price < 0.5',
        kill: 'alone.upper < 0.6',
      },
    },
  });
  const { sequential, hypotheses } = await run();
  expect([sequential.stopped_early, hypotheses.H1.verdict]).toEqual([true, 'GO']);
  const asked = decisions().filter(({ candidate }) => candidate === 'weak');
  const test = asked.filter(({ split }) => split === 'test');
  expect([asked.length - test.length, test.length]).toEqual([120, 2 * sequential.rows]);
  const ids = new Set(test.map(({ item }) => Number(item.slice(1))));
  for (const id of ids) expect(ids).toContain(id - (id % 3));
  expect((await verifyWithOracle(out)).recomputed).toEqual(
    expect.arrayContaining([
      'sequential.stopping_row',
      'measures.p50.upper',
      'measures.price.upper',
    ]),
  );
  const short = `stopped after ${sequential.rows} of 1,000 test rows`;
  const exporting = { out: `${out}-gate`, candidate: 'strong' };
  for (const result of [
    await compareRun(out),
    await exportGate(out, exporting),
    await diffRuns(out, out),
  ])
    expect(result.warnings.join()).toContain(short);
});

test('a run does not stop before it meets a group that is large enough to overturn it', async () => {
  const { run } = await study({ dataset: { group: 'site' } });
  expect((await run()).sequential.stopped_early).toBe(false);
});

test('with no gap it goes to the end, and pays for its looks with a wider interval', async () => {
  const { run, out } = await study({ gap: 0, dataset: { sample: 200 } });
  expect(await run()).toMatchObject({
    sequential: { rows: 200, of: 200, stopped_early: false },
    measures: { gain: { level: 0.96, method: 'tango' } },
  });
  await verifyWithOracle(out);
});

test('check names a measure that cannot stop early, and the run goes to the end', async () => {
  const { spec, run } = await study({
    dataset: { sample: 200 },
    measures: { gain: { metric: 'macro_f1', of: 'strong', minus: 'weak' } },
  });
  expect((await checkSpec(spec)).warnings.map(({ message }) => message).join()).toContain(
    'measure "gain" cannot stop early',
  );
  expect(await run()).toMatchObject({
    sequential: { rows: 200 },
    measures: { gain: { level: 0.95 } },
  });
});

test('a threshold that is fitted on other test rows keeps a run from stopping early', async () => {
  const gain = { metric: 'escalation_rate', of: 'weak', fallback: 'strong' };
  const { spec } = await study({ measures: { gain: { ...gain, threshold_from: 'cross-fit' } } });
  expect((await checkSpec(spec)).warnings.map(({ message }) => message).join()).toContain(
    'its threshold is chosen on other test rows',
  );
});

test('plan and check give the expected calls and cost, and shards are refused', async () => {
  const candidates = { strong: { accuracy: 0.9, cost: 4 }, weak: { accuracy: 0.65, cost: 1 } };
  const { spec } = await study({ plan: { candidates } });
  const { expected, most } = (await checkSpec(spec)).sequential;
  expect(most).toMatchObject({ calls: 2 * ROWS, usd: { value: 5 } });
  expect(expected.rows).toBeGreaterThan(40);
  expect(expected.rows).toBeLessThan(200);
  expect(expected.usd.value).toBeCloseTo(expected.rows * 0.005);
  expect((await planSpec(spec, { sizes: [50], simulations: 5 })).sequential.expected).toEqual(
    expected,
  );
  expect((await failure(runShard(spec, { index: 1, count: 2 }, {}))).message).toContain('shards');
});

test('a run that is stopped by hand is judged by the always-valid bounds', async () => {
  const hypotheses = { H1: { claim: 'It is better.', go: 'gain > 0', kill: 'gain < 0' } };
  const made = await study({ sequential: undefined, gap: 0.1, hypotheses });
  await interrupt(made, 160);
  const { summary } = await stopRun(made.spec, 'It looks good.', { out: made.out });
  expect(summary.measures.gain.estimate).toBeGreaterThan(0);
  expect(summary.measures.gain.method).toBe('confidence sequence');
  expect(summary.hypotheses.H1.verdict).toBe('AMBIGUOUS');
  await verifyWithOracle(made.out);
});

test('a stop during the repeats leaves them without bounds, and the scored rows keep theirs', async () => {
  const made = await study({
    repeats: 2,
    dataset: { sample: 60 },
    measures: {
      right: { metric: 'accuracy', of: 'strong' },
      flips: { metric: 'flip_rate', of: 'strong' },
    },
    hypotheses: {
      H1: { claim: 'It is right.', go: 'right.lower > 0.5', kill: 'right.upper < 0.5' },
      H2: { claim: 'It is steady.', go: 'flips < 0.5', kill: 'flips > 0.5' },
    },
  });
  await interrupt(made, 170);
  const { summary } = await stopRun(made.spec, 'No flip so far.', { out: made.out });
  expect(summary.measures.right).toMatchObject({ n: 60, method: 'clopper-pearson' });
  expect(summary.measures.flips).toMatchObject({ estimate: 0, lower: null, upper: null });
  expect(summary.hypotheses).toMatchObject({ H1: { verdict: 'GO' }, H2: { verdict: 'AMBIGUOUS' } });
  await verifyWithOracle(made.out);
});

const FROM_CALIBRATION = {
  metric: 'escalation_rate',
  of: 'weak',
  fallback: 'strong',
  threshold_from: 'calibration',
};
test.each([
  [{}, []],
  [{ gate: { candidates: ['weak'], max_error: 0.5, fallback: 'strong' } }, ['weak']],
  [{ gate: { candidates: ['weak'], max_error: 0.5 } }, ['weak']],
  [
    {
      measures: {
        gain: { metric: 'accuracy', of: 'strong', minus: 'weak' },
        sent: FROM_CALIBRATION,
      },
    },
    ['strong', 'weak'],
  ],
  [{ calibration: { method: 'temperature' } }, ['strong', 'weak']],
])('with %j, the calibration rows are asked of %j', async (changes, expected) => {
  const { spec, out } = await study({ dataset: { calibration: 'calibration.jsonl' }, ...changes });
  await runSpec(spec, { out });
  const asked = readFileSync(join(out, 'decisions.jsonl'), 'utf8').matchAll(
    /"candidate":"(\w+)","item":"c/g,
  );
  expect([...asked].map(([, name]) => name).sort()).toEqual(
    expected.flatMap((name) => Array(120).fill(name)),
  );
  await verifyRun(out);
  const { candidates } = await compareRun(out, { gate: { max_error: 0.6 } });
  expect(candidates.weak.coverage.estimate).toBe(1);
});
