// Whole runs, each of which verify must also confirm.
import { expect, test } from 'vitest';
import { checkSpec, lockSpec, runSpec } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { jsonl } from '../helpers/folder.js';
import { smallStudy } from '../helpers/study.js';
import { verifyWithOracle } from '../oracle/verify.js';

const MEASURES = {
  right: { metric: 'accuracy', of: 'words' },
  gain: { metric: 'accuracy', of: 'words', minus: 'floor' },
  ratio: { metric: 'accuracy', of: 'words', over: 'floor' },
  auroc: { metric: 'auroc_label', of: 'words' },
  floor: { metric: 'auroc_label', of: 'floor' },
  nll: { metric: 'nll', of: 'words' },
  aurc: { metric: 'aurc', of: 'words' },
  ece: { metric: 'ece', of: 'words' },
  median: { metric: 'latency_p50', of: 'words' },
  slower: { metric: 'latency_p50', of: 'words', over: 'floor' },
  escalated: { metric: 'escalation_rate', of: 'words', fallback: 'floor' },
};

async function run(rows, dataset, changes = {}) {
  const study = smallStudy({
    'rows.jsonl': jsonl(rows.map((row, at) => ({ id: `r${at}`, ...row }))),
    'spec.yaml': JSON.stringify({
      ...{ prereg: 1, id: 'rows', intervals: { resamples: 1000 } },
      dataset: { file: 'rows.jsonl', id: 'id', state: 'text', ...dataset },
      questions: { q: { type: 'noul', instructions: 'Is it?', label: 'y' } },
      candidates: { floor: { kind: 'majority' }, words: { kind: 'lexical' } },
      measures: MEASURES,
      hypotheses: {
        H: { claim: 'It learns.', go: 'right.lower > 0.5', kill: 'right.upper < 0.5' },
      },
      ...changes,
    }),
  });
  await lockSpec(study.spec);
  const { summary } = await runSpec(study.spec, study);
  const { recomputed } = await verifyWithOracle(study.out);
  return { summary, spec: study.spec, recomputed };
}

const expectAllRecomputed = (recomputed) =>
  expect(recomputed).toEqual(
    expect.arrayContaining(Object.keys(MEASURES).map((name) => `measures.${name}.lower`)),
  );

function coinFlips(count) {
  const random = seededRandom('coin flips');
  const word = () => Math.floor(random() * 36 ** 5).toString(36);
  return Array.from({ length: count }, () => ({
    text: Array.from({ length: 12 }, word).join(' '),
    y: random() < 0.5,
  }));
}

test.each([{}, { group: 'id' }])(
  'duplicates stay in one fold, so coin flips give no GO: %o',
  async (group) => {
    const rows = coinFlips(40).flatMap((row) => [
      row,
      row,
      { ...row, text: row.text.toUpperCase() },
    ]);
    const { summary, recomputed } = await run(rows, { folds: 3, ...group });
    expect(summary.measures.right.estimate).toBeLessThan(0.7);
    expect(summary.measures.right.allows_for).toEqual(['duplicates', 'training']);
    expect(summary.measures.floor.estimate).toBe(0.5);
    expect(summary.hypotheses.H.verdict).toBe('AMBIGUOUS');
    expect(summary.warnings.join()).not.toContain('another fold');
    expectAllRecomputed(recomputed);
  },
  60_000,
);

test('near duplicates in different folds are a warning, before and after the run', async () => {
  const rows = coinFlips(20).flatMap((row) => [row, { ...row, text: `${row.text} a` }]);
  const { summary, spec } = await run(rows, { folds: 3 }, { measures: { right: MEASURES.right } });
  expect(summary.warnings.join()).toContain('near duplicate in another fold');
  expect(JSON.stringify(await checkSpec(spec))).toContain('nearly the same state');
}, 60_000);

test('a time split allows for time', async () => {
  const rows = coinFlips(160).map((row, at) => ({ ...row, day: 1000 - at, pair: at >> 1 }));
  const { summary, recomputed } = await run(rows, {
    time: 'day',
    group: 'pair',
    split: { train: 0.4, test: 0.6 },
  });
  expect(summary.measures.gain).toMatchObject({ allows_for: ['time'], mcnemar: { p: null } });
  expectAllRecomputed(recomputed);
}, 60_000);

test('a perfect classifier with too few calibration rows is AMBIGUOUS, and is told how many would do', async () => {
  const rows = Array.from({ length: 200 }, (_, at) => ({
    text: `${at % 2 ? 'timeout' : 'assert'} ${at}`,
    y: at % 2 === 1,
  }));
  const { summary } = await run(
    rows,
    { split: { train: 0.4, calibration: 0.1, test: 0.5 } },
    {
      gate: { max_error: 0.05 },
      measures: {
        acts: { metric: 'coverage', of: 'words' },
        errs: { metric: 'selective_error', of: 'words' },
        floor: { metric: 'accuracy', of: 'floor' },
      },
      hypotheses: {
        H1: {
          claim: 'It acts.',
          go: 'acts.lower > 0.1 and errs.upper < 0.1',
          kill: 'acts.upper < 0.1',
        },
        H2: {
          claim: 'Both do.',
          go: 'acts.lower > 0.1 and floor > 0.9',
          kill: 'acts.upper < 0.1 or floor < 0.9',
        },
      },
    },
  );
  expect(summary.hypotheses.H1).toMatchObject({
    verdict: 'AMBIGUOUS',
    reason: expect.stringMatching(/20 calibration rows\. About \d+ would do/),
  });
  // 0.95⁵⁹ is the first power under 0.05, so no method can do with fewer rows.
  expect(summary.measures.acts.uncertified.rows_needed).toBeGreaterThanOrEqual(59);
  expect(summary.hypotheses.H2.verdict).toBe('KILL');
}, 60_000);
