import { PERCENTILES, type Percentile } from '../../core/gate-schema.js';
import { ACT, actThresholds, TIERS, type Tier } from '../../core/policy.js';
import { milliseconds } from '../../core/support/duration.js';
import { atLeast, count, counted } from '../../core/support/format.js';
import type { Term } from '../../points/point.js';
import { gatedPoint, hasBill, termsOf, type ShortcutPoint } from '../../points/table.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { wilsonInterval } from '../../stats/binomial-intervals.js';
import { countWhere, FAILED } from '../columns.js';
import { forReading } from '../figure-text.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { Undefined } from '../metrics/metric.js';
import { wholeWaits } from '../metrics/time-and-cost.js';
import type { Figure } from '../summary/summary.js';
import type { GateCandidate } from './comparison.js';
import { brokenLimit, isConstant } from './disqualify.js';
import type { GatedStudy } from './gated-study.js';
import { limitEvidence } from './limit-evidence.js';

/** Estimates a descriptive measure on the gate's question, from the gated decisions. */
export function gateFigure(study: GatedStudy, measure: Omit<Measure, 'question'>): Figure {
  const { question } = study.gated.settings;
  const resolved = resolveMeasure({ ...measure, question }, study.spec.questions);
  const seen = {
    ...study,
    decisionTable: { ...study.decisionTable, columns: study.gated.columns },
  };
  const estimate = (): Figure => estimateMeasure(seen, resolved, descriptivePrecision(study));
  return study.gated.cached?.(resolved, estimate) ?? estimate();
}

export function pointFigures(
  study: GatedStudy,
  point: ShortcutPoint,
  of: string,
): { harm: Figure; saving: Figure; stopped?: Figure; dearer?: Figure } {
  const { harm, saving, stopped } = termsOf(point);
  const figure = ({ metric }: Term): Figure => gateFigure(study, { metric, of });
  return {
    harm: figure(harm),
    saving: figure(saving),
    ...(stopped && { stopped: figure(stopped) }),
    ...(hasBill(point) && { dearer: gateFigure(study, { metric: 'sessions_dearer', of }) }),
  };
}

export function assessCandidate(study: GatedStudy, name: string): GateCandidate {
  const { settings } = study.gated;
  const { policy, recalibration, rows, rows_needed } = study.gated.of(name);
  const figure = (metric: string): Figure => gateFigure(study, { metric, of: name });
  const columns = study.gated.columns(name, settings.question, 'test');
  const { tier, answer } = columns;

  const budgeted = PERCENTILES.filter((percentile) => settings.latency?.[percentile] !== undefined);
  const shown = budgeted.length > 0 ? budgeted : (['p95'] as const);
  const wait = Object.fromEntries(shown.map((one) => [one, figure(`wait_${one}`)]));
  const cost = figure('cost');
  const timed = wholeWaits(name, columns);
  const budgetChecks = budgeted.map((one) =>
    checkWait(wait[one]!, [one, settings.latency![one]!], timed, study.spec.intervals.level),
  );
  if (settings.max_cost !== undefined) budgetChecks.push(checkCost(cost, settings.max_cost));
  const missed =
    budgetChecks.find(({ within }) => within === false) ??
    budgetChecks.find(({ within }) => within === null);

  const acts = actThresholds(policy);
  const unanswered = answer.every((one) => one === FAILED) ? 'no item was answered' : undefined;
  const point = gatedPoint(study.spec, settings);
  const measured = {
    selective_error: figure('selective_error'),
    ...(policy.by_answer && { weighted_error: figure('weighted_error') }),
    ...(point && pointFigures(study, point, name)),
  };
  const uncertified = acts.length === 0 || rows_needed !== undefined;
  const overLimit = uncertified ? undefined : brokenLimit(settings, measured);
  // Where the bill decides, pruning every output is a rule like any other.
  const never_acts =
    !hasBill(point) && isConstant(study, settings, name)
      ? 'it gives every item the same answer'
      : overLimit;
  const idle = tier.includes(ACT) ? undefined : 'it acts on no test row';
  const fault =
    unanswered ??
    never_acts ??
    (uncertified ? noThreshold(study, name) : idle) ??
    (hasBill(point) ? noSaving(measured.saving!) : undefined);
  const reason = missed?.fault ?? fault;
  const accuracy = figure('accuracy');
  const share = (of: Tier): number => countWhere(tier, (code) => TIERS[code] === of) / tier.length;
  const result: GateCandidate = {
    within_budget: missed ? missed.within : true,
    straddles_budget: budgetChecks.some(({ straddles }) => straddles),
    qualifies: reason === undefined,
    ...(reason !== undefined && { reason }),
    ...(never_acts !== undefined && { never_acts }),
    wait,
    cost,
    accuracy,
    accuracy_within_budget: budgeted.length > 0 ? figure('accuracy_within_budget') : accuracy,
    threshold: acts.length > 0 ? Math.min(...acts) : null,
    policy,
    recalibrated: recalibration !== undefined && !policy.uncalibrated,
    rows,
    ...(rows_needed !== undefined && { rows_needed }),
    coverage: figure('coverage'),
    ...measured,
    tiers: { escalate: share('escalate'), ask: share('ask'), act: share('act') },
  };
  return fault === undefined
    ? result
    : { ...result, shadow: `${fault[0]!.toUpperCase()}${fault.slice(1)}.` };
}

export function withBounds(figure: Figure): string {
  const { estimate, interval } = forReading(figure);
  return figure.lower === null ? estimate : `${estimate} (${interval})`;
}

function noSaving(saving: Figure): string | undefined {
  if ((saving.lower ?? 0) > 0) return undefined;
  if (saving.estimate === null) return 'the bill is unknown';
  const more = saving.estimate > 0 ? ', and more sessions may show one' : '';
  return `no saving is shown: the estimate is ${withBounds(saving)}${more}`;
}

function noThreshold({ spec, dataset, gated }: GatedStudy, name: string): string {
  const split = dataset.calibration.length > 0 ? 'calibration' : 'test';
  const { rows_needed: needs, policy } = gated.of(name);
  const { answer } = gated.columns(name, gated.settings.question, split);
  if (answer.every((one) => one === FAILED)) return 'no calibration row was answered';
  const actsOnOthers = !policy.shortcut && actThresholds(policy).length > 0;
  const what = actsOnOthers ? 'a threshold for the shortcut' : 'a threshold';
  if (typeof needs === 'number') {
    const tooFew = `${count(answer.length)} ${split} rows are too few to certify ${what}`;
    const enough = `about ${atLeast(needs)} would do`;
    const evidence = limitEvidence(spec, gated.settings, dataset[split]).find(
      ({ groups, rows, needed }) => groups < Math.min(rows, needed),
    );
    if (!evidence) return `${tooFew}; ${enough}`;
    return `${tooFew}, and their ${count(evidence.rows)} ${evidence.kind} rows come from only ${counted(evidence.groups, 'group')}; ${enough}, if the added rows come from new groups`;
  }
  if (gated.settings.max_stopped !== undefined)
    return gated.settings.max_harm === undefined
      ? 'no threshold stops few enough safe commands'
      : 'no threshold keeps both limits';
  return `no ${what.slice(2)} keeps the ${policy.shortcut ? 'harm' : 'error'} low enough`;
}

/** The result of comparing a figure with its budget. `within` is null where the figure is unknown. */
export interface BudgetCheck {
  within: boolean | null;
  straddles: boolean;
  /** The message to show when the figure is not within the budget. */
  fault: string;
}

function checkWait(
  figure: Figure,
  [percentile, budget]: [Percentile, string],
  timed: { waits: Float64Array } | Undefined,
  level: number,
): BudgetCheck {
  if ('reason' in timed) return unknown('latency');
  const limit = milliseconds(budget)!;
  const fault = `the ${percentile} wait is over ${budget}`;
  const found =
    figure.estimate === null
      ? { within: false, straddles: false, fault: `${fault}, as too many calls failed` }
      : compareWithLimit(figure, limit, fault);
  if (figure.upper !== null || !timed.waits.includes(Infinity)) return found;
  // With failed calls the wait has no interval, so use the interval of the share of calls in time.
  const inTime = countWhere(timed.waits, (ms) => ms <= limit);
  const { lower, upper } = wilsonInterval(inTime, timed.waits.length, level);
  const wanted = Number(percentile.slice(1)) / 100;
  return { ...found, straddles: lower < wanted && wanted <= upper };
}

function checkCost(figure: Figure, limit: number): BudgetCheck {
  if (figure.estimate === null) return unknown('cost');
  return compareWithLimit(figure, limit, `the cost is over $${limit} per 1,000`);
}

function unknown(noun: string): BudgetCheck {
  return { within: null, straddles: false, fault: `the ${noun} is unknown` };
}

function compareWithLimit(
  { estimate, lower, upper }: Figure,
  limit: number,
  fault: string,
): BudgetCheck {
  const straddles = lower !== null && upper !== null && lower <= limit && limit < upper;
  return { within: estimate! <= limit, straddles, fault };
}
