import { join } from 'node:path';
import { lockSpec, runSpec } from '../../src/index.js';
import { folderWith, jsonl } from '../helpers/folder.js';

export const MARKUP = '</script><img src=x onerror=alert(1)>';

/**
 * A finished run of recorded answers with known errors. The label is "yes" on even rows. `quick` is
 * wrong on every 10th row and unsure on every 5th, and `slow` is wrong on every 25th.
 */
export async function exploredStudy({ test = 200, calibration = 0, more = '', dataset = '' } = {}) {
  const numbered = (prefix, length) =>
    Array.from({ length }, (_, at) => ({ at, id: `${prefix}${String(at).padStart(5, '0')}` }));
  const [tested, held] = [numbered('t', test), numbered('c', calibration)];
  const row = ({ at, id }) => ({
    id,
    text: `canarytext number ${at} ${id === 't00000' ? MARKUP : id}`,
    label: at % 2 === 0 ? 'yes' : 'no',
    team: at < 50 ? 'canarynorth' : 'canarysouth',
    size: at + 1,
  });
  const answers = (every, ms) =>
    jsonl(
      [...tested, ...held].map(({ at, id }) => ({
        id,
        answer: (at % 2 === 0) === (at % every !== 0) ? 'yes' : 'no',
        confidence: at % 5 === 0 ? 0.6 + (at % 7) / 100 : 0.9 + (at % 9) / 100,
        latency_ms: ms + (at % 3),
      })),
    );
  const folder = folderWith({
    'test.jsonl': jsonl(tested.map(row)),
    ...(calibration > 0 && { 'calibration.jsonl': jsonl(held.map(row)) }),
    'quick.jsonl': answers(10, 5),
    'slow.jsonl': answers(25, 80),
    'spec.yaml': `prereg: 1
id: explored
title: Which one?
dataset: { test: test.jsonl, ${calibration > 0 ? 'calibration: calibration.jsonl, ' : ''}${dataset}id: id, state: text }
questions:
  keep: { type: noul, instructions: Keep it?, label: label }
candidates:
  quick: { kind: recorded, file: quick.jsonl }
  slow: { kind: recorded, file: slow.jsonl }
measures:
  right: { metric: accuracy, of: slow }
hypotheses:
  H1: { claim: The slow one is good., go: right.lower > 0.9, kill: right.upper < 0.9 }
intervals: { resamples: 1000 }
${more}`,
  });
  const [spec, out] = [join(folder, 'spec.yaml'), join(folder, 'out')];
  await lockSpec(spec);
  await runSpec(spec, { out });
  return { folder, spec, out };
}
