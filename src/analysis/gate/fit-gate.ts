import { makeFolds } from '../../candidates/training/folds.js';
import { hasLimit, type GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { actThresholds, TIERS, type Policy } from '../../core/policy.js';
import type { Recalibration } from '../../core/recalibration.js';
import { BASE_ARM, type Decision } from '../../run/decision.js';
import { seededRandom } from '../../stats/random.js';
import { fitRecalibration } from '../calibration/fit-recalibration.js';
import type { Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import { isConstant } from './disqualify.js';
import { errorRows, harmRows, type GateRows } from './gate-rows.js';

const FOLDS = 5;

/** One candidate's gate. */
export interface FittedGate {
  policy: Policy;
  /** For the probabilities that the gate returns. See `policy.uncalibrated`. */
  recalibration?: Recalibration;
  /** The number of rows on which the thresholds were chosen. */
  rows: number;
  /** If nothing was certified, the calibration rows needed, or null if no number is enough. */
  rows_needed?: number | null;
  /** The candidate's decisions, with the confidence that the gate reads and the tier that it gives. */
  columns(split: Decision['split'], arm?: string): Columns;
}

export function fitGate(study: ScoredRun, gate: GateSettings, candidate: string): FittedGate {
  const { spec, dataset, decisionTable } = study;

  const rowsOf = (split: Decision['split'], arm = BASE_ARM): GateRows =>
    gate.max_harm === undefined
      ? errorRows(study, gate, split, decisionTable.columns(candidate, gate.question, split, arm))
      : harmRows(study, gate, { candidate, split, arm });
  const split = dataset.calibration.length > 0 ? 'calibration' : 'test';
  const fitting = rowsOf(split);
  const { policy, shortfall } = fitting.fit(() => true);
  const isChosenOnTest = split === 'test' && hasLimit(gate) && gate.threshold === undefined;
  const policyAt = isChosenOnTest ? crossFitted(study, fitting, policy) : (): Policy => policy;
  const recalibration =
    spec.calibration && split === 'calibration'
      ? (study.recalibrations?.[candidate] ?? fitRecalibration(study, candidate, spec.calibration))
      : undefined;
  const rows = dataset[split].length;
  return {
    policy: { ...policy, ...(recalibration && { uncalibrated: true }) },
    recalibration,
    rows,
    ...(shortfall !== undefined && {
      rows_needed: isConstant(study, gate, candidate)
        ? null
        : shortfall && Math.max(rows + 1, Math.ceil(shortfall * rows - 1e-9)),
    }),
    columns: (of, arm = BASE_ARM) =>
      withTiers(of === split && arm === BASE_ARM ? fitting : rowsOf(of, arm), policyAt),
  };
}

/** Gives each test row a policy that was chosen without it. */
function crossFitted(
  { spec, dataset }: ScoredRun,
  rows: GateRows,
  policy: Policy,
): (row: number) => Policy {
  const byRow = new Array<Policy>(dataset.test.length).fill(policy);
  // If the whole split gives no threshold, there is no gate, even if some folds would give one.
  const folds = actThresholds(policy).length > 0 ? foldsOf(dataset.test, spec.seed) : [];
  for (const fold of folds) {
    const held = new Uint8Array(byRow.length);
    for (const row of fold) held[row] = 1;
    const without = rows.fit((row) => !held[row]).policy;
    for (const row of fold) byRow[row] = without;
  }
  return (row) => byRow[row]!;
}

/** The folds ignore the labels, so that the remaining rows are still a random sample. */
function foldsOf(items: readonly Item[], seed: number): number[][] {
  const groups = items.map(({ group }) => group);
  return makeFolds(
    items.map(() => 0),
    groups,
    FOLDS,
    seededRandom(seed, 'gate'),
  );
}

function withTiers(rows: GateRows, policyAt: (row: number) => Policy): Columns {
  const { columns } = rows;
  const tier = columns.tier.map((_, row) => TIERS.indexOf(rows.tier(policyAt(row), row)));
  return { ...columns, tier };
}
