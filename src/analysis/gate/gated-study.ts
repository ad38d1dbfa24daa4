import { isFree, kindOf } from '../../candidates/kinds.js';
import type { GateSettings } from '../../core/gate-schema.js';
import { BASE_ARM, type Decision } from '../../run/decision.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import type { Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure } from '../summary/summary.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { fitGate, type FittedGate } from './fit-gate.js';

/** A study's decisions on the gate's question, each with its tier. */
export interface Gated extends Pick<DecisionTable, 'columns'> {
  settings: GateSettings;
  of(candidate: string): FittedGate;
  /** Lets a caller that compares many settings reuse figures. */
  cached?: (measure: Measure, estimate: () => Figure) => Figure;
}

export type GatedStudy = ScoredRun & { gated: Gated };

/** A gate asks every question in each call, so it pays for them all. `own` is its question's share. */
function callCosts(
  { spec, decisionTable }: ScoredRun,
  own: Float64Array,
  { candidate, split, arm }: Pick<Decision, 'candidate' | 'split' | 'arm'>,
): Float64Array {
  const config = spec.candidates[candidate]!;
  if (isFree(config)) return new Float64Array(own.length);
  if (kindOf(config).runs === 'recorded') return own;
  const shares = Object.keys(spec.questions).map(
    (question) => decisionTable.columns(candidate, question, split, arm).cost,
  );
  return own.map((usd, row) =>
    Number.isNaN(usd) ? NaN : shares.reduce((sum, share) => sum + (share[row]! || 0), 0),
  );
}

export function gatedStudy(study: ScoredRun, settings: GateSettings): GatedStudy {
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
      made.set(key, { ...tiered, cost: callCosts(study, tiered.cost, { candidate, split, arm }) });
    }
    return made.get(key)!;
  };
  return { ...study, gated: { settings, of, columns } };
}
