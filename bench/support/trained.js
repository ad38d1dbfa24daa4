import * as kinds from '../../dist/candidates/kinds.js';
import { withPresets } from '../../dist/candidates/kinds.js';
import { timing } from './interleave.js';
import { coldCache } from './study.js';

/**
 * Trains one candidate in this process, as a new lock would, and returns it as a side for
 * `interleave`.
 */
export async function trained(written, train) {
  const options = [...new Set(train.map(({ label }) => label))].sort();
  const questions = [
    {
      name: 'intent',
      type: 'choice',
      instructions: '',
      options,
      descriptions: options.map(() => null),
    },
  ];
  const context = {
    ...{ name: 'ours', folder: '.', seed: 0, questions, testIds: [] },
    train: train.map(({ text, label }) => ({ state: text, labels: { intent: label } })),
    progress() {},
  };
  const { candidates } = await withPresets({ candidates: { written } });
  const declared = kinds.candidateSchema.parse(candidates.written);
  const config = await kinds.kindOf(declared).pin?.(declared, context);
  const started = performance.now();
  const candidate = await kinds.createCandidate(config ?? declared, context);
  const { signal } = new AbortController();
  return {
    fit_s: (performance.now() - started) / 1000,
    decide: timing(async (state) => {
      const { answers } = await candidate.decide({ id: '', state, questions, signal });
      return answers.intent.answer;
    }),
    close: () => candidate.close?.(),
  };
}

/** Runs `work` with a cache that holds the downloaded models, but no head or embedding. */
export async function withColdCache(folder, work) {
  const usual = process.env.PREREG_CACHE_DIR;
  process.env.PREREG_CACHE_DIR = coldCache(folder);
  try {
    return await work();
  } finally {
    if (usual === undefined) delete process.env.PREREG_CACHE_DIR;
    else process.env.PREREG_CACHE_DIR = usual;
  }
}
