import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateText } from '../../dist/core/item.js';
import { cachePath, packagePath } from '../../dist/core/support/files.js';
import { lockSpec } from '../../dist/index.js';
import { openStudy } from '../../dist/workflows/study/open-study.js';
import { timed } from './timed.js';

export const PREREG = packagePath('dist/cli/prereg.js');

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export function writeSpec(folder, name, spec) {
  const path = join(folder, `${name}.yaml`);
  writeFileSync(path, JSON.stringify({ prereg: 1, id: name, ...spec }, null, 2));
  return path;
}

export const banking77 = (folder, sample) => intents('banking77', folder, sample);

/** Writes a public dataset as train.jsonl and test.jsonl, which both sides read. */
export async function intents(use, folder, { trainEvery = 1, testEvery = 1 } = {}) {
  const spec = writeSpec(folder, 'source', {
    dataset: { use },
    candidates: { floor: { kind: 'majority' } },
  });
  const { study } = await openStudy(spec, () => {});
  const write = (split, every) => {
    const rows = study.items[split]
      .filter((_, at) => at % every === 0)
      .map(({ state, labels }) => ({ text: stateText(state), label: labels.intent }));
    writeFileSync(join(folder, `${split}.jsonl`), jsonl(rows));
    return rows;
  };
  const { instructions, options } = study.spec.questions.intent;
  return {
    train: write('train', trainEvery),
    test: write('test', testEvery),
    dataset: { train: 'train.jsonl', test: 'test.jsonl', state: 'text' },
    questions: { intent: { type: 'choice', instructions, label: 'label', options } },
  };
}

/** Locks a study of one candidate. The function that it gives times one whole `prereg run`. */
export async function lockedStudy(folder, name, { dataset, questions, gate }, candidate) {
  const spec = writeSpec(folder, name, {
    dataset,
    questions,
    gate,
    candidates: { ours: candidate },
    measures: { accuracy: { metric: 'accuracy', of: 'ours' } },
    hypotheses: {
      H1: { claim: 'Most are right.', go: 'accuracy.lower > 0.5', kill: 'accuracy.upper < 0.5' },
    },
  });
  await lockSpec(spec);
  return async () => {
    const out = mkdtempSync(join(folder, 'run-'));
    const env = { PREREG_CACHE_DIR: coldCache(folder) };
    const prereg = (...args) => timed(process.execPath, [PREREG, ...args], { cwd: folder, env });
    const run = await prereg('run', spec, '--out', out, '--json');
    const { setup_ms, details, questions } = JSON.parse(run.stdout).candidates.ours;
    return {
      ...run,
      details,
      exportTo: (to) => prereg('export', out, '--candidate', 'ours', '--standalone', '--out', to),
      fit_s: setup_ms / 1000,
      accuracy: questions.intent.accuracy.estimate,
      decision_ms: questions.intent.latency_p50.estimate,
    };
  };
}

/** A cache with the downloaded models, and no head or embedding. */
export function coldCache(folder) {
  const cache = mkdtempSync(join(folder, 'cache-'));
  mkdirSync(cachePath('models'), { recursive: true });
  symlinkSync(cachePath('models'), join(cache, 'models'));
  return cache;
}
