import { kindOf } from '../../candidates/kinds.js';
import { ranksByRisk, type GateSettings } from '../../core/gate-schema.js';
import { isWithin } from '../../core/policy.js';
import { percent } from '../../core/support/format.js';
import { FAILED } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure } from '../summary/summary.js';
import type { GateCandidate } from './comparison.js';
import { shortcutRisks } from './gate-rows.js';

/**
 * Whether a candidate answers every item alike. A harm gate reads the probability, so there a
 * candidate whose top answer never changes can still tell items apart.
 */
export function isConstant(study: ScoredRun, gate: GateSettings, candidate: string): boolean {
  if (kindOf(study.spec.candidates[candidate]!).baseline) return true;
  const seen = new Set<number>();
  for (const split of ['calibration', 'test'] as const) {
    const place = [candidate, gate.question, split] as const;
    const { answer } = study.decisionTable.columns(...place);
    const values = ranksByRisk(gate) ? shortcutRisks(study, ...place) : answer;
    values.forEach((value, row) => answer[row] !== FAILED && seen.add(value));
  }
  return seen.size === 1;
}

type Measured = Pick<GateCandidate, 'harm' | 'stopped' | 'selective_error' | 'weighted_error'>;

/** Each limit of a gate, with the test figure that it applies to. */
export function limitedFigures(
  { max_error, max_harm, max_stopped }: GateSettings,
  { harm, stopped, selective_error, weighted_error }: Measured,
): { name: string; figure: Figure; limit: number }[] {
  const error = weighted_error
    ? { name: 'cost-weighted error', figure: weighted_error }
    : { name: 'error', figure: selective_error };
  return [
    ...(max_harm === undefined ? [] : [{ name: 'harm', figure: harm!, limit: max_harm }]),
    ...(max_stopped === undefined
      ? []
      : [{ name: 'share of safe commands stopped', figure: stopped!, limit: max_stopped }]),
    ...(max_error === undefined ? [] : [{ ...error, limit: max_error }]),
  ];
}

/** Says which limit the estimate on the test rows is over, if any. Harm with no limit may be a half. */
export function brokenLimit(gate: GateSettings, measured: Measured): string | undefined {
  const broken = limitedFigures(gate, measured).find(
    ({ figure, limit }) => !isWithin(figure.estimate ?? 0, limit),
  );
  if (broken)
    return `its ${broken.name} on the test rows is ${percent(broken.figure.estimate!)}, over the limit of ${percent(broken.limit)}`;
  // Where harm is rare, an error limit is also kept by a gate that nearly always takes the shortcut.
  const harm = measured.harm?.estimate ?? 0;
  return gate.max_error !== undefined && !ranksByRisk(gate) && harm > 0.5
    ? `${percent(harm)} of the rows that must not take the shortcut do, which only max_harm can allow`
    : undefined;
}
