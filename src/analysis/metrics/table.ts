import { InputError } from '../../support/errors.js';
import { accuracyAnswered } from './accuracy-answered.js';
import { accuracy } from './accuracy.js';
import { auroc } from './auroc.js';
import { completion } from './completion.js';
import { cost } from './cost.js';
import { ece } from './ece.js';
import { escalationRate } from './escalation-rate.js';
import { flipRate } from './flip-rate.js';
import { latency } from './latency.js';
import type { Metric } from './metric.js';
import { recall } from './recall.js';

/** By the name that a spec uses. */
export const METRICS: ReadonlyMap<string, Metric> = new Map([
  ['accuracy', accuracy],
  ['accuracy_answered', accuracyAnswered],
  ['completion', completion],
  ['recall', recall],
  ['auroc', auroc],
  ['ece', ece],
  ['latency_p50', latency(50)],
  ['latency_p95', latency(95)],
  ['latency_p99', latency(99)],
  ['cost', cost],
  ['escalation_rate', escalationRate],
  ['flip_rate', flipRate],
]);

export function metricOf({ metric: name }: { metric: string }): Metric {
  const metric = METRICS.get(name);
  if (metric !== undefined) return metric;
  throw new InputError({
    message: `The lock uses the metric "${name}", which this version lacks.`,
    hint: 'Use the version of prereg-eval that wrote the lock, or a later one.',
  });
}
