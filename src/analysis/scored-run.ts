import type { Dataset, Item } from '../core/item.js';
import type { Recalibration } from '../core/recalibration.js';
import type { Decision } from '../run/decision.js';
import type { ResolvedSpec } from '../spec/schema.js';
import type { Measure } from '../spec/sections/measure-schema.js';
import type { Columns } from './columns.js';
import type { Gated } from './gate/gated-study.js';
import { metricOf } from './metrics/table.js';
import { probedColumns } from './probes/probed-columns.js';
import type { DecisionTable } from './tabulate-decisions.js';

/** The inputs from which every figure is computed. */
export interface ScoredRun {
  spec: ResolvedSpec;
  dataset: Dataset;
  decisionTable: DecisionTable;
  /** The same decisions after recalibration, where the spec declares one. */
  calibrated?: Pick<DecisionTable, 'columns'>;
  /** What was fitted for that, by candidate. */
  recalibrations?: Record<string, Recalibration>;
  /** The decisions with their tiers, where there is a gate. */
  gated?: Gated;
  /** The run ended before its last row, so verdicts need bounds that hold at any stopping time. */
  stoppedEarly?: boolean;
  /** The run was stopped by hand, which can cut probes and repeats short after the last row. */
  stoppedByHand?: boolean;
  /** Why no gate may act on this run's figures, whatever they are. See `whyNoSupport`. */
  noSupport?: string;
  /** All of the lock's test items, if `dataset` may hold only those that were reached. */
  planned?: readonly Item[];
  /** Filters the test rows of every measure, for sensitivity analyses. */
  keep?: (item: Item, row: number) => boolean;
}

/** A decision point's metric follows the gate, where there is one on its question. */
export function readsTiers({ gated }: ScoredRun, measure: Measure): boolean {
  const metric = metricOf(measure);
  if (metric.gated) return true;
  return metric.points !== undefined && gated?.settings.question === measure.question;
}

/** A candidate's decisions as a measure sees them. */
export function columnsFor(
  study: ScoredRun,
  measure: Measure,
  candidate: string,
  split: Decision['split'],
): Columns {
  const plain = measure.calibrated ? study.calibrated! : study.decisionTable;
  const source = readsTiers(study, measure) ? study.gated! : plain;
  if (measure.probe !== undefined) return probedColumns(study, source, measure, candidate);
  return source.columns(candidate, measure.question!, split);
}
