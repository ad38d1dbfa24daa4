import { kindOf } from '../candidates/kinds.js';
import type { Dataset, Item } from '../core/item.js';
import { InputError, IntegrityError } from '../core/support/errors.js';
import { compareText } from '../core/support/json.js';
import { mapValues } from '../core/support/records.js';
import type { Decision } from '../run/decision.js';
import type { Lock } from '../run/lock/lock.js';
import { repeatsOf, testOrder } from '../run/plan-calls.js';
import { codeHashes, type RunRecord } from '../run/record.js';
import { summariseDating } from '../run/timestamps/summarise-timestamps.js';
import { recalibratedStudy } from './calibration/recalibrated-study.js';
import { summariseRecalibration } from './calibration/summarise-recalibration.js';
import { learningCurves } from './diagnostics/learning-curves.js';
import { warningsOf } from './diagnostics/warnings.js';
import { compareGates } from './gate/compare-gates.js';
import { gatedStudy } from './gate/gated-study.js';
import { whyNoSupport } from './gate/guarantee.js';
import { declaredMeasures } from './measures/declared-measures.js';
import { summariseProbes } from './probes/summarise-probes.js';
import { earlyStopWarnings, summariseSequential } from './sequential/stopping-rule.js';
import { summarisePoint } from './summarise-point.js';
import {
  summariseCandidate,
  summariseDataset,
  summariseQuestion,
} from './summary/summarise-candidate.js';
import { SUMMARY_FORMAT, type Summary } from './summary/summary.js';
import { tabulateDecisions } from './tabulate-decisions.js';
import { specToTabulate, summariseAmendments } from './verdicts/amendments.js';
import { winnersWithoutGroups, withSensitivity } from './verdicts/sensitivity.js';
import { familyOf, statusOf, verdictsOf } from './verdicts/verdicts.js';

export interface AnalysisInput {
  lock: Lock;
  dataset: Dataset;
  record: RunRecord;
  /** All of the lock's test items, if `dataset` holds only those that were reached. */
  planned?: readonly Item[];
  /** Read once, in any order. */
  decisions: Iterable<Decision> | AsyncIterable<Decision>;
}

/** Scores a run. The same input always gives the same summary; no model, file or clock is used. */
export async function analyse({
  lock,
  dataset,
  record,
  decisions,
  planned = dataset.test,
}: AnalysisInput): Promise<Summary> {
  if (record.lock !== lock.digest) {
    throw new IntegrityError({
      message: `The run was made under the lock ${record.lock}, not ${lock.digest}.`,
      hint: "Use the lock in the run's own folder.",
    });
  }
  if (dataset.test.length === 0) throw new InputError('The test split has no rows to score.');
  const spec = lock.resolved;
  const decisionTable = await tabulateDecisions(specToTabulate(lock), dataset, decisions);
  const ending = {
    stoppedEarly: dataset.test.length < planned.length,
    stoppedByHand: record.stopped !== undefined,
  };
  const recalibrated = recalibratedStudy({ spec, dataset, decisionTable, planned, ...ending });
  const gated = spec.gate && gatedStudy(recalibrated, spec.gate);
  const study = gated ?? recalibrated;
  const { level, resamples } = spec.intervals;
  const { credit, folds, time, scored, left_out, label_sources } = spec.dataset;

  const sizes = summariseDataset(dataset, scored ? 0 : lock.splits.unused.ids.length);
  const questions = mapValues(spec.questions, (question, name) => {
    const winners = winnersWithoutGroups(study, name);
    return { ...summariseQuestion(name, question, dataset), ...(winners && { winners }) };
  });
  const measures = declaredMeasures(study);
  const { checks, hypotheses } = verdictsOf(spec, measures);
  const family = familyOf(spec);
  const status = statusOf({ record, lock });
  return {
    format: SUMMARY_FORMAT,
    id: spec.id,
    title: spec.title,
    status,
    ...(spec.disclosures && { disclosures: spec.disclosures }),
    ...(record.seen && { seen: record.seen }),
    ...(record.stopped && { stopped: record.stopped }),
    ...(spec.sequential && {
      sequential: summariseSequential(study, record, testOrder(spec, planned)),
    }),
    lock: lock.digest,
    locked_at: lock.locked_at,
    ...(await summariseDating(record)),
    seed: spec.seed,
    intervals: { level, resamples },
    dataset: {
      ...sizes,
      ...(credit && { credit }),
      ...(folds && { folds }),
      ...(time && { time }),
      ...(scored && { scored }),
      ...(lock.splits.dev && { dev: lock.splits.dev.ids.length }),
      ...(label_sources && { left_out, label_sources }),
    },
    questions,
    run: {
      started_at: record.started_at,
      finished_at: record.finished_at ?? null,
      machines: record.machines,
      ...(record.merged_shards && { merged_shards: record.merged_shards }),
      ...(record.batches && { batches: record.batches }),
      ...(record.reused && { reused: record.reused }),
      ...(record.code && { code: codeHashes(record) }),
      ...(record.pauses && { pauses: record.pauses }),
    },
    measures,
    ...(family && { family }),
    checks,
    hypotheses: withSensitivity(study, measures, hypotheses),
    candidates: mapValues(spec.candidates, (config, name) => ({
      kind: config.kind,
      ...(kindOf(config).baseline && { baseline: true as const }),
      ...(kindOf(config).reads && { reads_column: true as const }),
      ...record.candidates[name],
      models: [...study.decisionTable.callTallies.get(name)!.models.keys()].sort(compareText),
      repeats: repeatsOf(spec, name),
      calls: study.decisionTable.callTallies.get(name)!.calls(),
      questions: mapValues(questions, ({ majority }, question) =>
        summariseCandidate(study, name, question, majority.accuracy),
      ),
      ...summariseRecalibration(study, name),
    })),
    ...learningCurves(study),
    ...summariseProbes(study),
    ...(gated && { gate: compareGates({ ...gated, noSupport: whyNoSupport({ status, checks }) }) }),
    ...summarisePoint(study),
    ...summariseAmendments(lock, study),
    warnings: [...earlyStopWarnings(study, record), ...warningsOf(study, record)],
  };
}
