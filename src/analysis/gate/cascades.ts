import { ACT } from '../../core/policy.js';
import { compareText } from '../../core/support/json.js';
import { countWhere, type Columns } from '../columns.js';
import { certainty } from '../metrics/certainty.js';
import { gateFigure } from './assess-candidate.js';
import type { Cascade } from './comparison.js';
import { CONFIDENCE_STEPS } from './fit-policy.js';
import { choosingSplit, type GatedStudy } from './gated-study.js';

/** The declared fallback, or else the most accurate candidate on the selection split. */
export function fallbackOf(study: GatedStudy): string | null {
  const { spec, decisionTable, gated } = study;
  const { fallback, question } = gated.settings;
  const names = Object.keys(spec.candidates).sort(compareText);
  if (fallback !== undefined || names.length < 2) return fallback ?? null;
  const split = choosingSplit(study, names);
  const rights = names.map((name) =>
    countWhere(decisionTable.columns(name, question, split).right, Boolean),
  );
  return names[rights.indexOf(Math.max(...rights))]!;
}

export function cascadeOf(study: GatedStudy, of: string, fallback: string): Cascade {
  const { question, grid = CONFIDENCE_STEPS } = study.gated.settings;
  const [first, second] = [of, fallback].map((name) =>
    study.gated.columns(name, question, 'test'),
  ) as [Columns, Columns];
  const rows = first.right.length;
  const sent = countWhere(first.tier, (tier) => tier !== ACT);
  const [firstRight, secondRight] = [
    countWhere(first.right, Boolean),
    countWhere(second.right, Boolean),
  ];
  // An oracle first escalates the rows that only the fallback gets right, and last those that
  // only the fallback gets wrong.
  const corrected = countWhere(first.right, (right, row) => !right && second.right[row]);
  const broken = countWhere(first.right, (right, row) => right && !second.right[row]);
  const oracle = firstRight + Math.min(sent, corrected) - Math.max(0, sent - (rows - broken));
  const figure = (metric: string): Cascade['accuracy'] =>
    gateFigure(study, { metric: `cascade_${metric}`, of, fallback });
  return {
    escalated: sent / rows,
    accuracy: figure('accuracy'),
    latency_p50: figure('latency_p50'),
    latency_p95: figure('latency_p95'),
    cost: figure('cost'),
    random_accuracy: ((rows - sent) * firstRight + sent * secondRight) / rows ** 2,
    oracle_accuracy: oracle / rows,
    curve: curveOf(first, second, grid),
  };
}

function curveOf(first: Columns, second: Columns, grid: readonly number[]): Cascade['curve'] {
  const { values } = certainty('confidence', { candidate: '', columns: first });
  const points = [...grid, Infinity].map((threshold) => {
    const kept = (row: number): boolean => !first.failure[row] && (values[row]! || 0) >= threshold;
    return {
      escalated: countWhere(values, (_, row) => !kept(row)) / values.length,
      accuracy:
        countWhere(values, (_, row) => (kept(row) ? first : second).right[row]) / values.length,
    };
  });
  return points.filter(({ escalated }, at) => escalated !== points[at - 1]?.escalated);
}
