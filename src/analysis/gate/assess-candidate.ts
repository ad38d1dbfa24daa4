import { PERCENTILES } from '../../core/gate-schema.js';
import { actThresholds, TIERS, type Tier } from '../../core/policy.js';
import { count, counted } from '../../core/support/format.js';
import { gatedPoint, termsOf } from '../../points/table.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { countWhere, FAILED } from '../columns.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import { wholeWaits } from '../metrics/wait.js';
import type { Figure } from '../summary/summary.js';
import { checkCost, checkWait } from './budget.js';
import type { GateCandidate } from './comparison.js';
import { brokenLimit, isConstant } from './disqualify.js';
import type { GatedStudy } from './gated-study.js';
import { harmEvidence } from './harm-evidence.js';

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
    ...(point && {
      harm: figure(termsOf(point).harm.metric),
      saving: figure(termsOf(point).saving.metric),
    }),
  };
  const never_acts = isConstant(study, settings, name)
    ? 'it gives every item the same answer'
    : brokenLimit(settings, measured);
  const uncertified = acts.length === 0 || rows_needed !== undefined;
  const reason =
    missed?.fault ??
    unanswered ??
    never_acts ??
    (uncertified ? noThreshold(study, name) : undefined);
  const accuracy = figure('accuracy');
  const share = (of: Tier): number => countWhere(tier, (code) => TIERS[code] === of) / tier.length;
  return {
    within_budget: missed ? missed.within : true,
    straddles_budget: budgetChecks.some(({ straddles }) => straddles),
    qualifies: reason === undefined,
    ...(reason !== undefined && { reason }),
    ...(never_acts !== undefined && { never_acts }),
    ...{ wait, cost, accuracy },
    accuracy_within_budget: budgeted.length > 0 ? figure('accuracy_within_budget') : accuracy,
    threshold: acts.length > 0 ? Math.min(...acts) : null,
    ...{ policy, recalibrated: recalibration !== undefined && !policy.uncalibrated, rows },
    ...(rows_needed !== undefined && { rows_needed }),
    coverage: figure('coverage'),
    ...measured,
    tiers: { escalate: share('escalate'), ask: share('ask'), act: share('act') },
  };
}

function noThreshold({ spec, dataset, gated }: GatedStudy, name: string): string {
  const split = dataset.calibration.length > 0 ? 'calibration' : 'test';
  const { rows_needed: needs, policy } = gated.of(name);
  const { answer } = gated.columns(name, gated.settings.question, split);
  if (answer.every((one) => one === FAILED)) return 'no calibration row was answered';
  const what = actThresholds(policy).length > 0 ? 'a threshold for the shortcut' : 'a threshold';
  if (typeof needs === 'number') {
    const tooFew = `${count(answer.length)} ${split} rows are too few to certify ${what}`;
    const enough = `about ${count(roundedUp(needs))} would do`;
    const evidence = harmEvidence(spec, gated.settings, dataset[split]);
    if (!evidence || evidence.groups >= Math.min(evidence.harmful, evidence.needed))
      return `${tooFew}; ${enough}`;
    return `${tooFew}, and their ${count(evidence.harmful)} harmful rows come from only ${counted(evidence.groups, 'group')}; ${enough}, if the added rows come from new groups`;
  }
  return `no ${what.slice(2)} keeps the ${policy.shortcut ? 'harm' : 'error'} low enough`;
}

/** Rounds up to two significant digits, since a smaller size might not be enough. */
function roundedUp(rows: number): number {
  const step = 10 ** Math.max(0, String(rows).length - 2);
  return Math.ceil(rows / step) * step;
}
