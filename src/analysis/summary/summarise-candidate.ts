import { FAILURE_KINDS } from '../../core/candidate.js';
import type { Dataset, Item, Split } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import { repeatsOf } from '../../run/plan-calls.js';
import { countWhere } from '../columns.js';
import { diagnose } from '../diagnostics/diagnose.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import {
  DESCRIPTIVE_METRICS,
  type CandidateOnQuestion,
  type DatasetSummary,
  type DescriptiveMetric,
  type Figure,
  type QuestionSummary,
} from './summary.js';

export function summariseCandidate(
  study: ScoredRun,
  candidate: string,
  question: string,
  majorityAccuracy: number,
): CandidateOnQuestion {
  const { spec, decisionTable } = study;
  const figureOf = (metric: string): Figure => {
    const measure = resolveMeasure({ metric, of: candidate, question }, spec.questions);
    return estimateMeasure(study, measure, descriptivePrecision(study));
  };
  const figures = Object.fromEntries(
    DESCRIPTIVE_METRICS.map((metric) => [metric, figureOf(metric)]),
  ) as Record<DescriptiveMetric, Figure>;

  const { failure, truncated } = decisionTable.columns(candidate, question, 'test');
  const failures: CandidateOnQuestion['failures'] = {};
  FAILURE_KINDS.forEach((kind, index) => {
    const count = countWhere(failure, (code) => code === index + 1);
    if (count > 0) failures[kind] = count;
  });
  return {
    ...figures,
    ...(repeatsOf(spec, candidate) > 1 && { flip_rate: figureOf('flip_rate') }),
    failures,
    truncated: countWhere(truncated, Boolean),
    beats_majority: (figures.accuracy.estimate ?? 0) > majorityAccuracy,
    diagnostics: diagnose(study, candidate, question),
  };
}

export function summariseDataset(dataset: Dataset, unused: number): DatasetSummary {
  const bySplit = (count: (items: Item[]) => number): Record<Split, number> => ({
    train: count(dataset.train),
    calibration: count(dataset.calibration),
    test: count(dataset.test),
  });
  const grouped = dataset.test.some((item) => item.group !== undefined);
  return {
    rows: bySplit((items) => items.length),
    groups: grouped
      ? bySplit((items) => new Set(items.map((item) => item.group ?? item)).size)
      : null,
    unused,
  };
}

export function summariseQuestion(
  name: string,
  question: Question,
  dataset: Dataset,
): QuestionSummary {
  const from = dataset.train.length > 0 ? 'train' : 'test';
  const counts = new Map(question.options.map((option) => [option, 0]));
  for (const { labels } of dataset[from])
    counts.set(labels[name]!, (counts.get(labels[name]!) ?? 0) + 1);
  // The first option wins a tie, as it does for the majority candidate. A tied noul is yes.
  const ranked = question.type === 'noul' ? [...counts].reverse() : [...counts];
  const [answer] = ranked.reduce((best, next) => (next[1] > best[1] ? next : best));
  const rights = countWhere(dataset.test, (item) => item.labels[name] === answer);
  return {
    type: question.type,
    instructions: question.instructions,
    options: [...question.options],
    majority: { answer, from, accuracy: rights / dataset.test.length },
  };
}
