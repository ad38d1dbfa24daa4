import { isFree, kindOf } from '../../candidates/kinds.js';
import { makeFolds } from '../../candidates/training/folds.js';
import { hasLimit, ranksByRisk, type GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { actThresholds, TIERS, type Policy } from '../../core/policy.js';
import type { Recalibration } from '../../core/recalibration.js';
import { BASE_ARM, type Decision } from '../../run/decision.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { seededRandom } from '../../stats/random.js';
import { fitRecalibration } from '../calibration/fit-recalibration.js';
import { FAILED, type Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure } from '../summary/summary.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { isConstant } from './disqualify.js';
import { errorRows, harmRows, type GateRows } from './gate-rows.js';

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
    !ranksByRisk(gate)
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

/** The split that selects a candidate: calibration, unless one of them only has test answers. */
export function choosingSplit(
  { dataset, decisionTable, gated }: GatedStudy,
  names: readonly string[],
): 'calibration' | 'test' {
  const answers = (name: string, split: 'calibration' | 'test'): boolean =>
    decisionTable
      .columns(name, gated.settings.question, split)
      .answer.some((one) => one !== FAILED);
  const comparable =
    dataset.calibration.length > 0 &&
    names.every((name) => answers(name, 'calibration') || !answers(name, 'test'));
  return comparable ? 'calibration' : 'test';
}
