import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { exportGate, lockSpec, runSpec } from '../../dist/index.js';
import { writeSpec } from './study.js';

export const GATE = { max_error: 0.1, reversible: true, verifier: 'A person reads the answer.' };

export const megabytesIn = (gate) =>
  readdirSync(gate).reduce((sum, file) => sum + statSync(join(gate, file)).size, 0) / 1e6;

/** Locks and runs a study of one candidate, and returns the folder of its exported gate. */
export async function exportedGate(folder, name, study, candidate, options = {}) {
  const spec = writeSpec(folder, name, {
    ...study,
    candidates: { ours: candidate },
    measures: { accuracy: { metric: 'accuracy', of: 'ours' } },
    hypotheses: {
      H1: { claim: 'Most are right.', go: 'accuracy.lower > 0.5', kill: 'accuracy.upper < 0.5' },
    },
    gate: GATE,
  });
  const [run, out] = [join(folder, `${name}-run`), join(folder, name)];
  await lockSpec(spec);
  await runSpec(spec, { out: run });
  await exportGate(run, { candidate: 'ours', out, ...options });
  return out;
}
