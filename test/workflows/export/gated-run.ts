import { join } from 'node:path';
import { vi } from 'vitest';
import { exportGate, lockSpec, runSpec } from '../../../src/index.js';
import { seededRandom } from '../../../src/stats/random.js';
import { folderWith } from '../../helpers/folder.js';

export const GATE = { max_error: 0.15, reversible: true, verifier: 'An agent reads it.' };
const TOPIC = {
  type: 'choice',
  instructions: 'What is it about?',
  label: 'topic',
  options: ['card', 'loan'],
};

/** The share of "card" among a text's words is the chance of that label, so every tier occurs. */
function rows(split, count) {
  const random = seededRandom(1, split);
  const lines = Array.from({ length: count }, (_, at) => {
    const cards = [0, 0, 0, 2, 3, 4, 6, 6, 6][Math.floor(random() * 9)];
    const text = `${'card '.repeat(cards)}${'loan '.repeat(6 - cards)}a`;
    return `${split}${at},${text},${at % 2},${random() < cards / 6 ? 'card' : 'loan'}\n`;
  });
  return `id,text,plan,topic\n${lines.join('')}`;
}

export const cardShare = (text) => (text.split('card').length - 0.9) / 6.2;

export const MODULE = `export default async (state) => {
  if (state === 'throw') throw new Error('it broke');
  if (state === 'hang') await new Promise(() => {});
  if (state === 'other') return { topic: 'mortgage' };
  if (state === 'none') return {};
  const card = ((typeof state === 'string' ? state : state.text).split('card').length - 0.9) / 6.2;
  return { topic: { probabilities: { card, loan: 1 - card } } };
};`;
export const OWN = { kind: 'module', path: 'own.mjs' };

/** Locks and runs a study with one candidate, `it`. */
export async function gatedRun(candidate, { files = {}, dataset = {}, ...changes } = {}) {
  const spec = {
    ...{ prereg: 1, id: 'small', seed: 3 },
    dataset: {
      ...{ train: 'train.csv', calibration: 'calibration.csv', test: 'test.csv' },
      ...{ id: 'id', state: 'text', ...dataset },
    },
    questions: { topic: TOPIC },
    candidates: { it: candidate },
    measures: { right: { metric: 'accuracy', of: 'it', question: 'topic' } },
    hypotheses: { H1: { claim: 'It works.', go: 'right.lower > 0.6', kill: 'right.upper < 0.6' } },
    gate: GATE,
    ...changes,
  };
  const root = folderWith({
    'study/spec.yaml': JSON.stringify(spec),
    'study/train.csv': rows('train', 60),
    'study/calibration.csv': rows('calibration', 300),
    'study/test.csv': rows('test', 40),
    'study/own.mjs': MODULE,
    ...files,
  });
  vi.stubEnv('PREREG_CACHE_DIR', join(root, 'cache'));
  const [run, out] = [join(root, 'run'), join(folderWith(), 'gate')];
  await lockSpec(join(root, 'study/spec.yaml'));
  await runSpec(join(root, 'study/spec.yaml'), { out: run });
  const testRows = () =>
    rows('test', 40)
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','))
      .map(([id, text, , topic]) => ({ id, text, topic }));
  return {
    root,
    run,
    out,
    testRows,
    exported: (options = {}) => exportGate(run, { out, ...options }),
  };
}

// Equal texts share a fold, so each row needs a text of its own.
const foldRows = Array.from({ length: 300 }, (_, at) => {
  const topic = at % 2 ? 'card' : 'loan';
  return `r${at},${topic} ticket${at},${topic}\n`;
});

export const FOLDS = {
  dataset: { train: undefined, calibration: undefined, test: undefined, file: 'all.csv', folds: 3 },
  files: { 'study/all.csv': `id,text,topic\n${foldRows.join('')}` },
};
