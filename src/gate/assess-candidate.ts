import { countWhere, FAILED } from '../analysis/columns.js';
import { descriptivePrecision, estimateMeasure } from '../analysis/estimate-measure.js';
import type { Measure } from '../analysis/measure-schema.js';
import { wholeWaits } from '../analysis/metrics/wait.js';
import { resolveMeasure } from '../analysis/resolve-measure.js';
import type { Figure } from '../analysis/summary.js';
import { milliseconds } from '../spec/duration.js';
import { mapValues } from '../support/records.js';
import type { GateCandidate } from './comparison.js';
import { PERCENTILES } from './gate-schema.js';
import type { GatedStudy } from './gated-study.js';
import { TIERS, type Tier } from './policy.js';

/** How a figure stands to its limit. `within` is null where the figure is unknown. */
interface Standing {
  within: boolean | null;
  straddles: boolean;
  fault: string;
}

export function gateFigure(study: GatedStudy, measure: Omit<Measure, 'question'>): Figure {
  const { question } = study.gated.settings;
  const resolved = resolveMeasure({ ...measure, question }, study.spec.questions);
  const seen = { ...study, folded: { ...study.folded, columns: study.gated.columns } };
  return estimateMeasure(seen, resolved, descriptivePrecision(study));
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
  const untimed = 'reason' in wholeWaits(name, columns);
  const cost = figure('cost');
  const standings = budgeted.map((one) => {
    const budget = settings.latency![one]!;
    if (untimed) return unknown('its latency is unknown');
    return standing(wait[one]!, milliseconds(budget)!, `its ${one} wait is over ${budget}`);
  });
  if (settings.max_cost !== undefined) {
    const fault = `it costs over $${settings.max_cost} per 1,000`;
    standings.push(
      cost.estimate === null
        ? unknown('its cost is unknown')
        : standing(cost, settings.max_cost, fault),
    );
  }
  const missed =
    standings.find(({ within }) => within === false) ??
    standings.find(({ within }) => within === null);

  const acts = [policy, ...Object.values(policy.by_answer ?? {})].flatMap(({ act }) => act ?? []);
  const silent = answer.every((one) => one === FAILED) ? 'it answered nothing' : undefined;
  const reason =
    missed?.fault ?? silent ?? (acts.length > 0 ? undefined : noThreshold(study, rows_needed));
  const accuracy = figure('accuracy');
  const shares = Object.fromEntries(TIERS.map((one, code) => [one, code])) as Record<Tier, number>;
  return {
    within_budget: missed ? missed.within : true,
    straddles_budget: standings.some(({ straddles }) => straddles),
    qualifies: reason === undefined,
    ...(reason !== undefined && { reason }),
    ...{ wait, cost, accuracy },
    accuracy_within_budget: budgeted.length > 0 ? figure('accuracy_within_budget') : accuracy,
    threshold: acts.length > 0 ? Math.min(...acts) : null,
    ...{ policy, recalibrated: recalibration !== undefined, rows },
    ...(rows_needed !== undefined && { rows_needed }),
    coverage: figure('coverage'),
    selective_error: figure('selective_error'),
    ...(policy.by_answer && { weighted_error: figure('weighted_error') }),
    tiers: mapValues(shares, (code) => countWhere(tier, (one) => one === code) / tier.length),
  };
}

function unknown(fault: string): Standing {
  return { within: null, straddles: false, fault };
}

/** A wait with no estimate is infinite. One with no bounds is so in some resamples, or does not vary. */
function standing(
  { estimate, lower, upper, reason = '' }: Figure,
  limit: number,
  fault: string,
): Standing {
  if (estimate === null)
    return { within: false, straddles: false, fault: `${fault}, as too many calls failed` };
  const within = estimate <= limit;
  const straddles =
    lower === null ? within && reason.includes('undefined') : lower <= limit && limit < upper!;
  return { within, straddles, fault };
}

function noThreshold({ dataset }: GatedStudy, rowsNeeded: number | null | undefined): string {
  if (typeof rowsNeeded !== 'number') return 'it errs too often at every threshold';
  const [has, needs] = [dataset.calibration.length, Number(rowsNeeded.toPrecision(2))].map((rows) =>
    rows.toLocaleString('en-US'),
  );
  return `${has} calibration rows are too few to certify it; about ${needs} would do`;
}
