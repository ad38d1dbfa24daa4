import { quantile } from 'simple-statistics';
import { PERCENTILES } from '../../core/gate-schema.js';
import { milliseconds } from '../../core/support/duration.js';
import { percent } from '../../core/support/format.js';
import type { GateFile } from '../../gate/gate-file.js';
import type { GateFigure } from '../../gate/gate.js';
import { orderStatisticInterval } from '../../stats/quantile-interval.js';
import { noFigure, shareFigure, type Finding, type MonitorFigure } from './monitor-gate.js';
import type { LoggedDecision } from './read-gate-log.js';

/** The monitor is run many times, so a warning needs a gap that chance would rarely produce. */
const WARNING_LEVEL = 0.9999;
const TOLERATED_FAILURES = 0.05;

export interface Compared {
  log: MonitorFigure;
  /** From the study's test split. */
  study: MonitorFigure;
}

export type GateHealth = Record<'coverage' | 'failures' | 'latency_p50' | 'latency_p95', Compared>;

/** The figures that need no labels, each beside the study's. */
export function gateHealth(
  decisions: readonly LoggedDecision[],
  { evidence }: GateFile,
): GateHealth {
  const { coverage, completion, latency_p50, latency_p95 } = evidence.test;
  const unknown = noFigure('the gate does not record this figure');
  const share = (test: (decision: LoggedDecision) => boolean): MonitorFigure =>
    shareFigure(decisions.map(test), 'the log has no decisions');
  const latencies = latenciesOf(decisions);
  return {
    coverage: { log: share(({ acts }) => acts), study: coverage },
    failures: { log: share(hasFailed), study: completion ? complement(completion) : unknown },
    latency_p50: { log: latencyFigure(latencies, 0.5), study: latency_p50 ?? unknown },
    latency_p95: { log: latencyFigure(latencies, 0.95), study: latency_p95 ?? unknown },
  };
}

/** Warns if the gate acts far less than in the study, fails more often, or misses its latency budget. */
export function healthFindings(
  decisions: readonly LoggedDecision[],
  health: GateHealth,
  gate: GateFile,
): Finding[] {
  if (decisions.length === 0) return [];
  const bounds = (values: boolean[]): MonitorFigure => shareFigure(values, '', WARNING_LEVEL);
  const messages: string[] = [];

  const { coverage, failures } = health;
  if (bounds(decisions.map(({ acts }) => acts)).upper! < (coverage.study.lower ?? 0) / 2) {
    messages.push(
      `The gate acts on ${percent(coverage.log.estimate!)} of decisions, under half of the study's ${percent(coverage.study.estimate!)}. Its inputs have probably changed.`,
    );
  }
  if (
    bounds(decisions.map(hasFailed)).lower! >
    Math.max(TOLERATED_FAILURES, failures.study.upper ?? 0)
  )
    messages.push(`${percent(failures.log.estimate!)} of decisions failed or came too late.`);
  for (const percentile of PERCENTILES) {
    const budget = gate.settings.latency?.[percentile];
    if (budget === undefined) continue;
    const late = bounds(latenciesOf(decisions).map((latency) => latency > milliseconds(budget)!));
    if ((late.lower ?? 0) > 1 - Number(percentile.slice(1)) / 100)
      messages.push(
        `${percent(late.estimate!)} of decisions took longer than the ${percentile} budget of ${budget}.`,
      );
  }
  return messages.map((message) => ({ status: 'warning', message }));
}

function hasFailed({ answer }: LoggedDecision): boolean {
  return answer === null;
}

function latenciesOf(decisions: readonly LoggedDecision[]): number[] {
  return decisions.flatMap(({ latencyMs }) => latencyMs ?? []);
}

function latencyFigure(latencies: number[], share: number): MonitorFigure {
  if (latencies.length === 0) return noFigure('the log has no latencies');
  const { lower, upper } = orderStatisticInterval(latencies, share, 0.95);
  const finite = (bound: number): number | null => (Number.isFinite(bound) ? bound : null);
  return {
    estimate: quantile(latencies, share),
    lower: finite(lower),
    upper: finite(upper),
    n: latencies.length,
  };
}

function complement({ estimate, lower, upper, n }: GateFigure): MonitorFigure {
  const flip = (share: number | null): number | null => (share === null ? null : 1 - share);
  return { estimate: flip(estimate), lower: flip(upper), upper: flip(lower), n };
}
