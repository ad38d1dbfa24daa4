import type { Columns } from '../analysis/columns.js';
import type { Folded } from '../analysis/fold-decisions.js';
import type { Study } from '../analysis/study.js';
import { kindOf } from '../candidates/kinds.js';
import { BASE_ARM } from '../run/decision.js';
import type { CandidateConfig } from '../spec/resolved.js';
import { fitGate, type FittedGate } from './fit-gate.js';
import type { GateSettings } from './gate-schema.js';

/** A study's decisions on the gate's question, each with its tier. */
export interface Gated extends Pick<Folded, 'columns'> {
  settings: GateSettings;
  of(candidate: string): FittedGate;
}

export type GatedStudy = Study & { gated: Gated };

/** A model of ours that runs in process is billed by nobody. A user's own code may be. */
export function isFree(config: CandidateConfig): boolean {
  const { runs, ownCode } = kindOf(config);
  return runs === 'local' && !ownCode;
}

export function gatedStudy(study: Study, settings: GateSettings): GatedStudy {
  const gates = new Map<string, FittedGate>();
  const of = (candidate: string): FittedGate => {
    if (!gates.has(candidate)) gates.set(candidate, fitGate(study, settings, candidate));
    return gates.get(candidate)!;
  };
  const made = new Map<string, Columns>();
  const columns: Gated['columns'] = (candidate, _question, split, arm = BASE_ARM) => {
    const key = `${candidate} ${split} ${arm}`;
    if (!made.has(key)) {
      const tiered = of(candidate).columns(split, arm);
      const free = isFree(study.spec.candidates[candidate]!);
      made.set(key, free ? { ...tiered, cost: new Float64Array(tiered.cost.length) } : tiered);
    }
    return made.get(key)!;
  };
  return { ...study, gated: { settings, of, columns } };
}
