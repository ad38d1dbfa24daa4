import { join } from 'node:path';
import { exportGate, loadGate, lockSpec, runSpec } from '../../dist/index.js';
import { milliseconds, percent, compared } from '../support/figures.js';
import { interleave, timing } from '../support/interleave.js';
import { banking77, writeSpec } from '../support/study.js';

/** The best published accuracy that we found. */
const PUBLISHED = 0.948;
/** On folds of train, a cascade at this limit is as accurate as `best`. */
const MAX_ERROR = 0.05;
const TIMED_EVERY = 3;

export async function cascade(folder) {
  const { test, dataset, questions } = await banking77(folder);
  const spec = writeSpec(folder, 'cascade', {
    dataset: { ...dataset, calibration: 0.1 },
    questions,
    candidates: {
      balanced: { kind: 'encoder', model: 'balanced', threads: 1 },
      best: { kind: 'encoder', model: 'best', threads: 1 },
    },
    gate: {
      ...{ fallback: 'best', max_error: MAX_ERROR },
      ...{ reversible: true, verifier: 'The agent who gets a ticket reads it.' },
    },
    measures: { best: { metric: 'accuracy', of: 'best' } },
  });
  await lockSpec(spec);
  const run = await runSpec(spec, { out: join(folder, 'run') });
  const exported = async (name, options) => {
    await exportGate(run.folder, { ...options, out: join(folder, name) });
    const gate = loadGate(join(folder, name));
    return { gate, decide: timing(async (state) => (await gate.decide(state)).answer) };
  };
  const both = await exported('both', { candidate: 'balanced', cascade: true });
  const best = await exported('best', { candidate: 'best' });
  try {
    const whole = (await interleave(test, { both })).both;
    const timed = await interleave(
      test.filter((_, at) => at % TIMED_EVERY === 0),
      { both, best },
    );
    return {
      peer: '`best` alone',
      lines: [
        compared('mean decision', milliseconds, timed.both.mean_ms, timed.best.mean_ms, 4),
        {
          figure: 'accuracy',
          ours: percent(whole.accuracy),
          peer: percent(run.summary.measures.best.estimate),
          target: percent(PUBLISHED),
          met: whole.accuracy >= PUBLISHED,
        },
      ],
    };
  } finally {
    await Promise.all([both.gate.close(), best.gate.close()]);
  }
}
