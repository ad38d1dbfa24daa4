import { recalibratedStudy } from '../../analysis/calibration/recalibrated-study.js';
import { chooseGate } from '../../analysis/gate/compare-gates.js';
import type { GateChoice } from '../../analysis/gate/comparison.js';
import { gatedStudy, type Gated } from '../../analysis/gate/gated-study.js';
import { settingsWith } from '../../analysis/gate/resolve-gate.js';
import { readsTiers, type ScoredRun } from '../../analysis/scored-run.js';
import type { Figure } from '../../analysis/summary/summary.js';
import { PERCENTILES, ranksByRisk, type GateSettings } from '../../core/gate-schema.js';
import { milliseconds } from '../../core/support/duration.js';
import type { JsonObject } from '../../core/support/json.js';
import { gatedPoint, pointQuestion } from '../../points/table.js';
import type { GateControl, GateScenarios, GateStep } from '../../report/details.js';

const LIMITS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3];
const CONFIDENCES = [0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];
const MOST_BUDGETS = 8;

/** One position of a report control, and the gate settings that it overrides. */
type Step = GateStep & { overrides: JsonObject };

/** What `prereg compare` gives at each position of the report's controls, by `compare`'s own code. */
export function gateScenarios(scored: ScoredRun): GateScenarios {
  const { spec } = scored;
  const questions = Object.keys(spec.questions);
  const question = (spec.point && pointQuestion(spec.point, spec.questions)) ?? questions[0]!;
  const fixed: JsonObject = spec.gate || questions.length === 1 ? {} : { question };
  const chooser = memoisedChooser(recalibratedStudy(scored), fixed);
  const locked = chooser({})({});

  const budgets = budgetSteps(locked);
  const limits = limitSteps(locked.settings, gatedPoint(spec, locked.settings) !== undefined);
  const across = ({ overrides }: Step): GateChoice[] => {
    const choose = chooser(overrides);
    return budgets.steps.map((budget) => choose(budget.overrides));
  };
  const byLimit = limits.steps.map(across);
  const thresholds = thresholdSteps(
    locked,
    byLimit.map((choices) => choices[budgets.initial]!),
  );
  const choices = new Map<string, GateChoice>();
  const add = (limit: number, threshold: number, row: GateChoice[]): void =>
    row.forEach((choice, budget) => choices.set([budget, limit, threshold].join(), choice));
  byLimit.forEach((row, at) => add(at, 0, row));
  thresholds.steps.slice(1).forEach((step, at) => add(limits.initial, at + 1, across(step)));
  return {
    flags: 'question' in fixed ? ` --question ${question}` : '',
    controls: [budgets, limits, thresholds],
    choices,
  };
}

/**
 * Thresholds do not depend on the latency budget, so they are fitted once for all budgets. A figure
 * is estimated once, unless the settings that it depends on change.
 */
function memoisedChooser(
  study: ScoredRun,
  fixed: JsonObject,
): (overrides: JsonObject) => (budget: JsonObject) => GateChoice {
  const figures = new Map<string, Figure>();
  return (overrides) => {
    const settingsOf = (budget: JsonObject): GateSettings =>
      settingsWith(study.spec, { ...fixed, ...overrides, ...budget }, overrides);
    const fitted = gatedStudy(study, settingsOf({}));
    return (budget) => {
      const cached: Gated['cached'] = (measure, estimate) => {
        const usesBudget = measure.metric === 'accuracy_within_budget';
        const key = JSON.stringify([
          measure,
          readsTiers(fitted, measure) && overrides,
          usesBudget && budget,
        ]);
        if (!figures.has(key)) figures.set(key, estimate());
        return figures.get(key)!;
      };
      return chooseGate({
        ...fitted,
        gated: { ...fitted.gated, settings: settingsOf(budget), cached },
      });
    };
  };
}

type Control = Omit<GateControl, 'steps'> & { steps: Step[] };

/** The locked setting takes its place among the others, and needs no flag. */
function control(
  name: string,
  values: readonly number[],
  locked: { value: number; label: string },
  stepOf: (value: number) => Step,
): Control {
  const all = [...new Set([...values, locked.value])].sort((a, b) => a - b);
  const steps = all.map((value) =>
    value === locked.value ? { label: locked.label, flags: '', overrides: {} } : stepOf(value),
  );
  return { name, steps, initial: all.indexOf(locked.value) };
}

/** Round budgets of 1 ms or more, from just under the fastest candidate's wait to just over the slowest's. */
function budgetSteps({ settings: { latency = {} }, candidates }: GateChoice): Control {
  const percentile = PERCENTILES.findLast((one) => latency[one] !== undefined) ?? 'p95';
  const waits = Object.values(candidates).flatMap(({ wait }) => wait[percentile]!.estimate ?? []);
  const ladder = (digits: number[]): number[] => {
    const all = [0, 1, 2, 3, 4, 5].flatMap((power) => digits.map((it) => Number(`${it}e${power}`)));
    return all.filter(
      (_, at) =>
        (all[at + 1] ?? Infinity) >= Math.min(...waits) && (all[at - 1] ?? -1) < Math.max(...waits),
    );
  };
  const values = [[1, 2, 5], [1, 3], [1]].map(ladder).find(({ length }) => length <= MOST_BUDGETS)!;
  const declared = latency[percentile];
  const locked = declared
    ? { value: milliseconds(declared)!, label: `${declared}, as in the spec` }
    : { value: Infinity, label: 'none' };
  return control(`Latency budget (${percentile})`, values, locked, (ms) => {
    const budgets = { ...latency, [percentile]: `${ms}ms` };
    const flags = Object.entries(budgets).map(
      ([one, it]) => ` --latency ${one}=${it.replace(/\s/g, '')}`,
    );
    return { label: `${ms}ms`, flags: flags.join(''), overrides: { latency: budgets } };
  });
}

const LIMIT_NAMES = { max_stopped: 'Limit on safe commands stopped', max_harm: 'Harm limit', max_error: 'Error limit' };

function limitSteps(settings: GateSettings, atPoint: boolean): Control {
  const keys = (Object.keys(LIMIT_NAMES) as (keyof typeof LIMIT_NAMES)[]).filter((one) => settings[one] !== undefined);
  const [key = atPoint ? 'max_harm' : 'max_error', ...others] = keys;
  const [name, declared] = [LIMIT_NAMES[key], settings[key]];
  const label = (share: number): string => `${Number((share * 100).toPrecision(6))}%`;
  const locked =
    declared === undefined
      ? { value: Infinity, label: 'none' }
      : { value: declared, label: `${label(declared)}, as in the spec` };
  // A limit on the command line replaces every kind, so the others are given again.
  const other = Object.fromEntries(others.map((one) => [one, settings[one]!]));
  return control(name, LIMITS, locked, (limit) => {
    const overrides = { [key]: limit, ...other };
    const flags = Object.entries(overrides).map(
      ([it, value]) => ` --${it.replace('_', '-')} ${value}`,
    );
    return { label: label(limit), flags: flags.join(''), overrides };
  });
}

/** A risk has no natural scale, so its steps are the thresholds that the harm limits gave. */
function thresholdSteps(locked: GateChoice, byLimit: GateChoice[]): Control {
  const risks = byLimit
    .flatMap(
      ({ candidates, recommended }) =>
        candidates[locked.recommended ?? recommended ?? '']?.threshold ?? [],
    )
    .map((risk) => Number(risk.toPrecision(2)));
  const byRisk = ranksByRisk(locked.settings);
  const name = byRisk ? 'Threshold (highest risk)' : 'Threshold (least confidence)';
  const automatic = { value: -Infinity, label: 'automatic' };
  return control(name, byRisk ? risks : CONFIDENCES, automatic, (threshold) => ({
    label: String(threshold),
    flags: ` --threshold ${threshold}`,
    overrides: { threshold },
  }));
}
