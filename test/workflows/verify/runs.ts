import { expect } from 'vitest';
import { lockSpec, runSpec, verifyRun } from '../../../src/index.js';
import { jsonl } from '../../helpers/folder.js';
import { failure, smallStudy } from '../../helpers/study.js';

const ids = Array.from({ length: 40 }, (_, at) => at);
const labelOf = (at) => (at % 2 ? 'a' : 'b');

/** `said` is wrong on every fifth item, so its accuracy is 0.8. */
export async function finishedRun(more = '') {
  const study = smallStudy({
    'rows.jsonl': jsonl(ids.map((at) => ({ id: `r${at}`, text: `row ${at}`, label: labelOf(at) }))),
    'said.jsonl': jsonl(
      ids.map((at) => ({
        id: `r${at}`,
        answer: labelOf(at % 5 ? at : at + 1),
        confidence: 0.5 + (at % 7) / 20,
      })),
    ),
    'own.js': "export default () => ({ answers: { q: { answer: 'a', confidence: 0.6 } } });",
    'spec.yaml': `prereg: 1
id: checked
dataset: { test: rows.jsonl, id: id, state: text }
questions:
  q: { type: choice, instructions: Which?, label: label, options: [a, b] }
candidates:
  said: { kind: recorded, file: said.jsonl }
  own: { kind: module, path: own.js }
measures:
  acc: { metric: accuracy, of: said }
  gain: { metric: accuracy, of: said, minus: own }
  sure: { metric: auroc, of: said }
intervals: { resamples: 1000 }
hypotheses:
  H1: { claim: It is right., go: acc.lower > 0.9, kill: acc.upper < 0.9 }
${more}`,
  });
  await lockSpec(study.spec);
  await runSpec(study.spec, study);
  return study;
}

export async function faultsOf(folder, options = {}) {
  const error = await failure(verifyRun(folder, options));
  expect(error.exitCode, error.stack).toBe(3);
  return error.message;
}
