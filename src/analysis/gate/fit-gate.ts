import { makeFolds } from '../../candidates/training/folds.js';
import { hasLimit, type GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { usesRelease1Methods } from '../../core/methods.js';
import { actThresholds, TIERS, type Policy } from '../../core/policy.js';
import type { Recalibration } from '../../core/recalibration.js';
import { BASE_ARM, type Decision } from '../../run/decision.js';
import { seededRandom } from '../../stats/random.js';
import { fitRecalibration } from '../calibration/fit-recalibration.js';
import { recalibratedColumns } from '../calibration/recalibrated-study.js';
import { LEAST_ROWS } from '../calibration/scopes.js';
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
  const isRelease1 = usesRelease1Methods(study.spec) && gate.max_harm === undefined;
  if (isRelease1 && dataset.calibration.length > 0) return release1Gate(study, gate, candidate);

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

/** Under a lock of release 1, thresholds apply after a recalibration on rows that are set aside. */
function release1Gate(study: ScoredRun, gate: GateSettings, candidate: string): FittedGate {
  const { spec, dataset, decisionTable } = study;
  const setAside = spec.calibration ? rowsToRecalibrate(study) : new Set<number>();
  const recalibration =
    setAside.size > 0
      ? fitRecalibration(study, candidate, spec.calibration!, (_, row) => setAside.has(row))
      : undefined;
  const rowsOf = (split: Decision['split'], arm = BASE_ARM): GateRows => {
    const place = [candidate, gate.question, split, arm] as const;
    const columns = recalibration
      ? recalibratedColumns(decisionTable, recalibration, ...place)
      : decisionTable.columns(...place);
    return errorRows(study, gate, split, columns);
  };
  const { policy, shortfall } = rowsOf('calibration').fit((row) => !setAside.has(row));
  const rows = dataset.calibration.length - setAside.size;
  return {
    policy,
    recalibration,
    rows,
    ...(shortfall !== undefined && {
      rows_needed: shortfall && splitLeaving(Math.ceil(shortfall * rows), study),
    }),
    columns: (split, arm) => withTiers(rowsOf(split, arm), () => policy),
  };
}

/** Takes as many fifths of the split as a fit needs, or no rows if that is over half of it. */
function rowsToRecalibrate({ spec, dataset }: ScoredRun): Set<number> {
  const rows: number[] = [];
  for (const fold of foldsOf(dataset.calibration, spec.seed)) {
    if (rows.length < LEAST_ROWS) for (const row of fold) rows.push(row);
  }
  const affordable = rows.length >= LEAST_ROWS && rows.length <= dataset.calibration.length / 2;
  return new Set(affordable ? rows : []);
}

/** The size of calibration split that leaves this many rows after those for recalibration. */
function splitLeaving(certifying: number, { spec, dataset }: ScoredRun): number {
  const taken = (size: number): number => {
    const fold = Math.ceil(size / FOLDS);
    const rows = fold * Math.ceil(LEAST_ROWS / fold);
    return spec.calibration && rows <= size / 2 ? rows : 0;
  };
  let size = Math.max(certifying, dataset.calibration.length + 1);
  while (size - taken(size) < certifying) size++;
  return size;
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
