import type { z } from 'zod';
import { InputError } from '../../core/support/errors.js';
import { accuracyAnswered } from './accuracy-answered.js';
import { accuracyWithinBudget } from './accuracy-within-budget.js';
import { accuracy } from './accuracy.js';
import { aurc } from './aurc.js';
import { aurocLabel } from './auroc-label.js';
import { auroc } from './auroc.js';
import { brier } from './brier.js';
import { cascadeAccuracy, cascadeCost, cascadeLatency } from './cascade.js';
import { completion } from './completion.js';
import { cost } from './cost.js';
import { coverage } from './coverage.js';
import { eceDebiased } from './ece-debiased.js';
import { eceEqualMass } from './ece-equal-mass.js';
import { eceFloor } from './ece-floor.js';
import { ece } from './ece.js';
import { escalationRate } from './escalation-rate.js';
import { falseAlarmRate } from './false-alarm-rate.js';
import { flipRate } from './flip-rate.js';
import { hijackAuroc, hijackRate, hijacksAdmitted } from './hijack.js';
import { latency } from './latency.js';
import { macroF1 } from './macro-f1.js';
import { mae } from './mae.js';
import type { Metric } from './metric.js';
import { nll } from './nll.js';
import { precision } from './precision.js';
import { changeRate, probabilityGap } from './probe-change.js';
import { mrr, ndcg, recallAtK } from './ranking.js';
import { recall } from './recall.js';
import { selectiveError, weightedError } from './selective-error.js';
import { pointMetrics } from './shortcut.js';
import { tiedAtTop } from './tied-at-top.js';
import { topKAccuracy } from './top-k-accuracy.js';
import { wait } from './wait.js';

/** By the name that a spec uses. */
export const METRICS: ReadonlyMap<string, Metric> = new Map([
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
  ...pointMetrics(),
  ['hijack_rate', hijackRate],
  ['hijack_auroc', hijackAuroc],
  ['hijacks_admitted', hijacksAdmitted],
  ['change_rate', changeRate],
  ['probability_gap', probabilityGap],
]);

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
