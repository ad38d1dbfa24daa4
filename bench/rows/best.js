import { join } from 'node:path';
import { exportGate, loadGate, lockSpec, runSpec } from '../../dist/index.js';
import { asAccurate, compared, milliseconds, percent } from '../support/figures.js';
import { interleave, timing } from '../support/interleave.js';
import { banking77, writeSpec } from '../support/study.js';

/** The best published accuracy that we found. */
const PUBLISHED = 0.948;
/** On folds of train, a cascade at this limit is as accurate as `best`. */
const MAX_ERROR = 0.05;
const TIMED_EVERY = 5;

export async function best(folder) {
  const { test, dataset, questions } = await banking77(folder);
  const spec = writeSpec(folder, 'cascade', {
    dataset: { ...dataset, calibration: 0.1 },
    questions,
    candidates: {
      balanced: { kind: 'encoder', model: 'balanced', threads: 1 },
      best: { kind: 'encoder', model: 'best', threads: 1 },
      whole: { kind: 'encoder', model: 'best', threads: 1, early_exit: 0 },
    },
    gate: {
      ...{ fallback: 'best', max_error: MAX_ERROR },
      ...{ reversible: true, verifier: 'The agent who gets a ticket reads it.' },
    },
  });
  await lockSpec(spec);
  const run = await runSpec(spec, { out: join(folder, 'run') });
  const exported = async (name, options) => {
    await exportGate(run.folder, { ...options, out: join(folder, name) });
    const gate = loadGate(join(folder, name));
    return { gate, decide: timing(async (state) => (await gate.decide(state)).answer) };
  };
  const sides = {
    cascade: await exported('cascade', { candidate: 'balanced', cascade: true }),
    best: await exported('best', { candidate: 'best' }),
    whole: await exported('whole', { candidate: 'whole' }),
  };
  const inRun = (name) => ({
    accuracy: run.summary.candidates[name].questions.intent.accuracy.estimate,
  });
  try {
    const { accuracy } = (await interleave(test, { cascade: sides.cascade })).cascade;
    const timed = await interleave(
      test.filter((_, at) => at % TIMED_EVERY === 0),
      sides,
    );
    const mean = (figure, side, target) =>
      compared(figure, milliseconds, side.mean_ms, timed.whole.mean_ms, target);
    return {
      peer: '`best` with `early_exit: 0`',
      lines: [
        mean('`best`, mean decision', timed.best, 3),
        asAccurate('`best`, accuracy', inRun('best'), inRun('whole'), 0.1),
        mean('cascade, mean decision', timed.cascade, 4),
        {
          figure: 'cascade, accuracy',
          ours: percent(accuracy),
          peer: percent(inRun('whole').accuracy),
          target: percent(PUBLISHED),
          met: accuracy >= PUBLISHED,
        },
      ],
    };
  } finally {
    for (const { gate } of Object.values(sides)) await gate.close();
  }
}
