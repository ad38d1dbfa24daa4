import type { z } from 'zod';
import { InputError } from '../../core/support/errors.js';
import { accuracy, accuracyAnswered, completion, flipRate, mae, topKAccuracy } from './accuracy.js';
import { falseAlarmRate, macroF1, precision, recall } from './by-option.js';
import { brier, ece, eceDebiased, eceEqualMass, eceFloor, nll } from './calibration.js';
import { cascadeAccuracy, cascadeCost, cascadeLatency } from './cascade.js';
import { aurc, auroc, aurocLabel, tiedAtTop } from './confidence-ranking.js';
import { escalationRate } from './escalation-rate.js';
import { accuracyWithinBudget, coverage, selectiveError, weightedError } from './gated.js';
import type { Metric } from './metric.js';
import { changeRate, hijackAuroc, hijackRate, hijacksAdmitted, probabilityGap } from './probed.js';
import { mrr, ndcg, recallAtK } from './ranking.js';
import { pointMetrics } from './shortcut.js';
import { cost, latency, wait } from './time-and-cost.js';

const GENERAL_METRICS = [
  ['accuracy', accuracy],
  ['accuracy_answered', accuracyAnswered],
  ['completion', completion],
  ['recall', recall],
  ['precision', precision],
  ['false_alarm_rate', falseAlarmRate],
  ['macro_f1', macroF1],
  ['mae', mae],
  ['top_k_accuracy', topKAccuracy],
  ['auroc', auroc],
  ['auroc_label', aurocLabel],
  ['aurc', aurc],
  ['tied_at_top', tiedAtTop],
  ['ece', ece],
  ['ece_equal_mass', eceEqualMass],
  ['ece_debiased', eceDebiased],
  ['ece_floor', eceFloor],
  ['nll', nll],
  ['brier', brier],
  ['latency_p50', latency(50)],
  ['latency_p95', latency(95)],
  ['latency_p99', latency(99)],
  ['cost', cost],
  ['escalation_rate', escalationRate],
  ['flip_rate', flipRate],
  ['wait_p50', wait(50)],
  ['wait_p95', wait(95)],
  ['wait_p99', wait(99)],
  ['accuracy_within_budget', accuracyWithinBudget],
  ['coverage', coverage],
  ['selective_error', selectiveError],
  ['weighted_error', weightedError],
  ['cascade_accuracy', cascadeAccuracy],
  ['cascade_latency_p50', cascadeLatency(50)],
  ['cascade_latency_p95', cascadeLatency(95)],
  ['cascade_cost', cascadeCost],
  ['mrr', mrr],
  ['recall_at_k', recallAtK],
  ['ndcg', ndcg],
  ['hijack_rate', hijackRate],
  ['hijack_auroc', hijackAuroc],
  ['hijacks_admitted', hijacksAdmitted],
  ['change_rate', changeRate],
  ['probability_gap', probabilityGap],
] as const;

/** By the name that a spec uses. */
export const METRICS: ReadonlyMap<string, Metric> = new Map([
  ...GENERAL_METRICS,
  ...pointMetrics(),
]);

/** The decision points' names are listed by hand. A test compiles every key of `METRICS` as one. */
export type MetricName =
  | (typeof GENERAL_METRICS)[number][0]
  | 'shortcut_share'
  | 'needed_lost'
  | 'tokens_saved'
  | 'bill_saved'
  | 'sessions_dearer'
  | 'real_waved_through'
  | 'hard_sent_cheap'
  | 'task_success'
  | 'strong_share'
  | 'gain_over_random'
  | 'risky_allowed'
  | 'urgent_deferred'
  | 'safe_stopped';

export function metricOf({ metric: name }: { metric: string }): Metric {
  const metric = METRICS.get(name);
  if (metric !== undefined) return metric;
  throw new InputError({
    message: `The lock uses the metric "${name}", which this version lacks.`,
    hint: 'Use the version of prereg-eval that wrote the lock, or a later one.',
  });
}

/** The schema of every parameter that some metric takes. */
export function metricParameters(): Record<string, z.ZodType> {
  const entries = [...METRICS.values()].flatMap(({ parameters = {} }) =>
    Object.entries(parameters),
  );
  return Object.fromEntries(entries.map(([name, schema]) => [name, schema.optional()]));
}
