import type { GateSettings } from '../../core/gate-schema.js';
import type { Policy, Thresholds } from '../../core/policy.js';
import { groupBy } from '../../core/support/records.js';
import { certifyError } from '../../stats/certify-error.js';
import { certifyHarm, certifyStops, type RiskRow } from '../../stats/certify-harm.js';
import { independentRows, type Certificate, type RateLimit } from '../../stats/certify-rate.js';
import { certifyThreshold, rowsToCertify, type Acted } from '../../stats/certify-threshold.js';

/** A decision that did not fail. `answer` is absent where it is none of the options. */
export interface Scored {
  answer?: string;
  confidence: number;
  right: boolean;
  group?: string;
}

/** The confidences at which `ask` thresholds and a cascade's curve are tried, if the gate has no grid. */
export const CONFIDENCE_STEPS = [
  0, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.97, 0.98, 0.99,
  0.995, 0.999,
];

export interface FittedPolicy {
  policy: Policy;
  /** If nothing was certified, the factor by which the rows must grow, or null if none is enough. */
  shortfall?: number | null;
}

/** Each option's cost as a multiple of the least. */
export function relativeCosts(
  { error_costs = {} }: GateSettings,
  options: readonly string[],
): number[] {
  const costs = options.map((option) =>
    Object.hasOwn(error_costs, option) ? error_costs[option]! : 1,
  );
  const least = Math.min(...costs);
  return costs.map((cost) => cost / least);
}

/**
 * Chooses a candidate's thresholds. Answers that cost c times the least get their own, for an error
 * of max_error ÷ c, so the error stays under max_error even when it is weighted by cost.
 */
export function fitPolicy(
  rows: readonly Scored[],
  gate: GateSettings,
  options: readonly string[],
  { risk, shortcuts }: { risk: number; shortcuts?: string[] },
): FittedPolicy {
  if (gate.threshold !== undefined) return { policy: { act: gate.threshold, ask: null } };
  if (gate.max_error === undefined) return { policy: { act: 0, ask: null } };
  const costs = relativeCosts(gate, options);
  const costOf = new Map(options.map((option, at) => [option, costs[at]!]));
  const byCost = groupBy(rows, ({ answer }) => costOf.get(answer!) ?? 1);
  const classes = [...new Set(costs)];

  const certificates = new Map(
    classes.map((cost) => {
      const limit = { limit: gate.max_error! / cost, risk: risk / classes.length };
      const own = byCost.get(cost) ?? [];
      const usesGrid = gate.grid && own.length > 0;
      return [cost, usesGrid ? onGrid(own, gate.grid!, limit) : certifyError(own, limit)];
    }),
  );
  const fitted = new Map<number, Thresholds>();
  for (const [cost, { threshold: act }] of certificates)
    fitted.set(cost, { act, ask: askThreshold(byCost.get(cost) ?? [], act, gate) });
  const costlier = [...costOf].filter(([, cost]) => cost > 1);
  const by_answer = Object.fromEntries(
    costlier.map(([option, cost]) => [option, fitted.get(cost)!]),
  );
  const policy = { ...fitted.get(1)!, ...(costlier.length > 0 && { by_answer }) };

  // At a decision point, only a threshold for a shortcut answer saves anything.
  const useful = (shortcuts ?? options).map((option) => certificates.get(costOf.get(option)!)!);
  if (useful.some(({ shortfall }) => shortfall === undefined)) return { policy };
  const factors = useful.flatMap(({ shortfall }) => shortfall ?? []);
  return { policy, shortfall: factors.length > 0 ? Math.min(...factors) : null };
}

/** Tests fixed thresholds, each with an equal share of the risk. */
function onGrid(
  rows: readonly Scored[],
  grid: readonly number[],
  { limit, risk }: RateLimit,
): Certificate {
  const counts = grid.map((threshold) => effectiveAt(threshold, rows, risk));
  const threshold = certifyThreshold(counts, limit, risk);
  if (threshold !== null) return { threshold };
  const needed = rowsToCertify(counts, rows.length, limit, risk);
  return { threshold, shortfall: needed && needed / rows.length };
}

/** The counts of as many independent rows as the grouped ones are worth. */
function effectiveAt(threshold: number, all: readonly Scored[], risk: number): Acted {
  const acted = actedAt(threshold, all);
  if (acted.rows === 0 || all.every(({ group }) => group === undefined)) return acted;
  const own = all.filter(({ confidence }) => confidence >= threshold);
  const groups = own.map(({ group }) => group);
  const rows = Math.floor(independentRows(groups, (row) => !own[row]!.right, risk));
  return { threshold, rows, errors: Math.ceil((acted.errors * rows) / acted.rows) };
}

function actedAt(threshold: number, all: readonly Scored[]): Acted {
  let [rows, errors] = [0, 0];
  for (const { confidence, right } of all) {
    if (confidence < threshold) continue;
    rows++;
    if (!right) errors++;
  }
  return { threshold, rows, errors };
}

/** Lowers the threshold while the added answers' error rate is under `ask_error`, with no guarantee. */
function askThreshold(
  all: readonly Scored[],
  act: number | null,
  gate: GateSettings,
): number | null {
  const worthAt = (threshold: number): number => {
    const { rows, errors } = actedAt(threshold, all);
    return gate.ask_error * rows - errors;
  };
  let best = { threshold: null as number | null, worth: worthAt(act ?? Infinity) };
  const steps = gate.grid ?? CONFIDENCE_STEPS;
  for (const threshold of steps.filter((step) => step < (act ?? Infinity)).reverse()) {
    const worth = worthAt(threshold);
    if (worth > best.worth) best = { threshold, worth };
  }
  return best.threshold;
}

/** Chooses the highest risk at which rows take the shortcut. `risk` is this candidate's delta. */
export function fitHarmPolicy(
  rows: readonly RiskRow[],
  gate: GateSettings,
  { risk, perSize }: { risk: number; perSize: boolean },
): FittedPolicy {
  const { threshold, shortfall } =
    gate.threshold === undefined ? certify(rows, gate, risk) : { threshold: gate.threshold };
  const policy: Policy = {
    act: null,
    ask: null,
    shortcut: { max_risk: threshold, per_size: perSize },
  };
  return { policy, shortfall };
}

/** A candidate's risk is shared equally between the gate's limits. */
export function riskPerLimit(
  { max_error, max_harm, max_stopped }: GateSettings,
  risk: number,
): number {
  return risk / [max_error, max_harm, max_stopped].filter((limit) => limit !== undefined).length;
}

/** A lower threshold does less harm and stops more, so `max_stopped` sets the lowest one that will do. */
function certify(rows: readonly RiskRow[], gate: GateSettings, whole: number): Certificate {
  const risk = riskPerLimit(gate, whole);
  const { max_error, max_harm, max_stopped } = gate;
  const byHarm: Certificate =
    max_harm === undefined ? { threshold: Infinity } : certifyHarm(rows, { limit: max_harm, risk });
  const { threshold: highest } = byHarm;
  if (highest === null) return byHarm;
  if (max_stopped !== undefined) {
    const byStops = certifyStops(rows, { limit: max_stopped, risk });
    if (byStops.threshold === null) return { ...byStops, threshold: stoppingAt(max_stopped, rows) };
    return byStops.threshold <= highest ? byStops : { threshold: null, shortfall: null };
  }
  if (max_error === undefined) return byHarm;
  const taken = rows
    .filter(({ score }) => score <= highest)
    .map(({ score, harmful, group }) => ({ confidence: -score, right: !harmful, group }));
  const byError = certifyError(taken, { limit: max_error, risk });
  if (byError.threshold === null) return byError;
  return { threshold: Math.min(highest, 0 - byError.threshold) };
}

/** The uncertified threshold that stops this share of the safe rows. No threshold would stop all. */
function stoppingAt(share: number, rows: readonly RiskRow[]): number {
  const scores = Float64Array.from(
    rows.filter(({ harmful }) => !harmful),
    ({ score }) => score,
  ).sort();
  return Math.min(1, scores[Math.ceil((1 - share) * scores.length) - 1] ?? 1);
}
