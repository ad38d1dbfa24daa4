import { studiesFromAssumptions } from '../../analysis/power/from-assumptions.js';
import { kindOf } from '../../candidates/kinds.js';
import type { Split } from '../../core/item.js';
import type { QuestionType } from '../../core/question.js';
import { IntegrityError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import type { LabelSource, LeftOut } from '../../data/label-sources.js';
import { findLeakage, type Leakage } from '../../data/leakage/find-leakage.js';
import { leakageWarnings } from '../../data/leakage/leakage-warnings.js';
import { dollars, estimateCost, type CostEstimate } from '../../run/estimate-cost.js';
import { seenRows } from '../../run/ledger/seen-rows.js';
import { contextOf, lackedBy, type LoadedStudy } from '../../run/loaded-study.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import { openLocked } from '../../run/lock/open-locked.js';
import { callPlanner } from '../../run/plan-calls.js';
import { expectedStop, type ExpectedStop } from '../plan/expense.js';
import { openStudy, seenWarnings } from '../study/open-study.js';
import { tryCandidates, type Trial } from './try-candidates.js';

export interface CheckResult {
  id: string;
  title: string;
  rows: Record<Split, number> & { dev?: number };
  left_out?: LeftOut;
  label_sources?: LabelSource[];
  questions: Record<string, { type: QuestionType; options: number }>;
  candidates: Record<string, { kind: string }>;
  /** By remote candidate. */
  cost: Record<string, CostEstimate>;
  /** Present if the run can stop early. */
  sequential?: ExpectedStop;
  /** The trial results by candidate, if `live` was set. */
  trials?: Record<string, Trial>;
  measures: string[];
  hypotheses: string[];
  leakage: Leakage;
  lock: 'none' | 'current' | 'changed';
  warnings: Problem[];
}

export interface CheckOptions {
  /**
   * Also tries each candidate on one item that is not from test. That loads models and may cost.
   */
  live?: boolean;
  progress?: Progress;
}

/**
 * Reads a spec and its data, and throws an InputError that lists every problem. No model is loaded.
 */
export async function checkSpec(
  specPath: string,
  { live = false, progress = () => {} }: CheckOptions = {},
): Promise<CheckResult> {
  const { study, warnings } = await openStudy(specPath, progress);
  const { spec, items } = study;
  const { lock, changes } = await lockState(study, progress);
  const leakage = findLeakage(items, spec);
  warnings.push(...leakageWarnings(leakage).map(study.file.locate));
  const cost: CheckResult['cost'] = {};
  const callsOf = callPlanner(study);
  for (const [name, config] of Object.entries(spec.candidates)) {
    const setting = contextOf(study, name, progress);
    // This is only a warning, because the study may run on another machine.
    for (const problem of lackedBy(config, setting))
      warnings.push(study.file.locate({ ...problem, warning: true }));
    if (kindOf(config).runs === 'remote') cost[name] = estimateCost(config, setting, callsOf(name));
  }
  warnings.push(...costWarnings(spec.max_cost, cost).map(study.file.locate));
  return {
    id: spec.id,
    title: spec.title,
    rows: {
      train: items.train.length,
      ...(items.dev && { dev: items.dev.length }),
      calibration: items.calibration.length,
      test: items.test.length,
    },
    left_out: spec.dataset.left_out,
    label_sources: spec.dataset.label_sources,
    questions: mapValues(spec.questions, ({ type, options }) => ({
      type,
      options: options.length,
    })),
    candidates: mapValues(spec.candidates, ({ kind }) => ({ kind })),
    cost,
    ...(spec.sequential && {
      sequential: expectedStop(study, studiesFromAssumptions(spec, items)),
    }),
    ...(live && { trials: await tryCandidates(study, progress) }),
    measures: Object.keys(spec.measures),
    hypotheses: Object.keys(spec.hypotheses),
    leakage,
    lock,
    warnings: [...warnings, ...changes],
  };
}

async function lockState(
  study: LoadedStudy,
  progress: Progress,
): Promise<{ lock: CheckResult['lock']; changes: Problem[] }> {
  const { file } = study;
  try {
    const lock = await readLock(besideSpec(file.path, LOCK_SUFFIX));
    if (lock) await openLocked(file, lock, progress, { inputs: false });
    return {
      lock: lock ? 'current' : 'none',
      changes: seenWarnings(await seenRows(study, lock), study),
    };
  } catch (error) {
    if (!(error instanceof IntegrityError)) throw error;
    return {
      lock: 'changed',
      changes: error.problems.map((problem) => ({ ...problem, warning: true })),
    };
  }
}

/** Warns if `max_cost` is likely to pause the run. */
function costWarnings(cap: number | undefined, costs: Record<string, CostEstimate>): Problem[] {
  if (cap === undefined) return [];
  const warnings: Problem[] = [];
  const total = Object.values(costs).reduce((sum, { usd }) => sum + (usd ?? 0), 0);
  if (total > cap) {
    warnings.push({
      path: ['max_cost'],
      message: `the estimated cost of ${dollars(total)} is over the max_cost of ${dollars(cap)}, so the run may pause early`,
      hint: 'The estimate errs high. Raise max_cost, or use fewer rows or candidates.',
      warning: true,
    });
  }
  return warnings;
}
