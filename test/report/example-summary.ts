import type { Summary } from '../../src/analysis/summary/summary.js';
import { explained, note } from '../../src/core/note.js';

export function figure(estimate, lower, upper, more = {}) {
  return { estimate, lower, upper, n: 3080, unit: 'share', method: 'wilson', notes: [], ...more };
}

export function measure(estimate, lower, upper, more = {}) {
  const definition = { metric: 'accuracy', of: 'encoder' };
  const about = { definition, description: 'accuracy of encoder', level: 0.95 };
  return figure(estimate, lower, upper, { ...about, ...more });
}

const missing = (reason) =>
  figure(null, null, null, { n: 0, method: 'none', ...explained(note('x', reason), []) });
const resampled = (value, unit) =>
  figure(value, value * 0.98, value * 1.02, { unit, method: 'bootstrap', resamples: 2000 });

function candidate(kind, accuracy, ms, more = {}) {
  const topic = {
    accuracy: figure(accuracy, accuracy - 0.01, accuracy + 0.01),
    completion: figure(1, 0.9988, 1),
    auroc: resampled(0.912, 'score'),
    ece: resampled(0.031, 'score'),
    latency_p50: resampled(ms, 'ms'),
    latency_p95: resampled(ms * 2, 'ms'),
    latency_p99: resampled(ms * 3, 'ms'),
    cost: missing('No cost is known.'),
    failures: {},
    truncated: 0,
    beats_majority: accuracy > 0.4,
    ...more,
  };
  const record = { runs: 'local', concurrency: 1, setup_ms: 61_000, warmup_ms: 40, details: {} };
  const calls = { made: 200, retried: 0, faults: {}, backoff_ms: 0, queue_ms: 0, spent_usd: null };
  return { kind, models: [], repeats: 1, calls, ...record, questions: { topic } };
}

/** Made-up figures that reach every kind of block. `words` stands for text that a user wrote. */
export function exampleSummary(words = 'Does an encoder beat Jev on our tickets?'): Summary {
  const time = '2026-01-05T10:00:00.000Z';
  const machine = { prereg: '0.1.0', node: '24.0.0', platform: 'linux x64', cpu: 'A CPU' };
  return {
    format: 1,
    id: 'tickets',
    title: words,
    status: 'confirmatory',
    lock: '0123456789abcdef'.repeat(4),
    locked_at: time,
    seed: 7,
    intervals: { level: 0.95, resamples: 10_000 },
    dataset: { rows: { train: 9000, calibration: 1003, test: 3080 }, groups: null, unused: 0 },
    questions: {
      topic: {
        type: 'choice',
        instructions: words,
        options: ['billing', words],
        majority: { answer: words, from: 'train', accuracy: 0.4 },
      },
    },
    run: {
      started_at: time,
      finished_at: time,
      machines: [{ ...machine, cores: 2, memory_gb: 8 }],
    },
    measures: {
      gain: measure(0.265, 0.0002, 0.31, {
        description: 'accuracy of encoder minus that of jev',
        parts: { encoder: 0.93, jev: 0.665 },
      }),
      ranking: measure(null, null, null, {
        n: 0,
        ...explained(note('x', 'Every answer is right.'), [note('x', words)]),
      }),
    },
    checks: [],
    hypotheses: {
      H1: {
        verdict: 'GO',
        claim: words,
        go: { rule: 'gain.lower > 0', held: true },
        kill: { rule: 'gain.upper < 0.01', held: false },
        measures: ['gain'],
        reason: 'Only the go rule holds.',
      },
    },
    candidates: {
      floor: { ...candidate('majority', 0.4, 0.002), baseline: true },
      words: candidate('lexical', 0.38, 0.4, { auroc: missing('It gives no confidence.') }),
      encoder: candidate('encoder', 0.93, 4.2),
      jev: {
        ...candidate('recorded', 0.665, 1234, {
          completion: figure(3079 / 3080, 0.998, 0.9999),
          cost: resampled(0.0002, 'usd_per_1000'),
          failures: { timeout: 1 },
        }),
        runs: 'recorded',
        models: [words],
      },
    },
    warnings: [words],
  };
}
