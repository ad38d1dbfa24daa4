import { DASH, forReading, plainNumber } from '../../analysis/figure-text.js';
import type {
  Comparison,
  GateCandidate,
  GateChoice,
  GateComparison,
} from '../../analysis/gate/comparison.js';
import { isInfiniteWait } from '../../analysis/metrics/time-and-cost.js';
import type { Figure, Summary } from '../../analysis/summary/summary.js';
import { hasBudget, hasLimit, ranksByRisk, type Percentile } from '../../core/gate-schema.js';
import { percent } from '../../core/support/format.js';
import {
  muted,
  notes,
  right,
  strong,
  type Column,
  type Section,
  type TableBlock,
  type Text,
} from '../document.js';
import { groupedRemarks, type Remark } from '../figure-notes.js';

const NO_BUDGET = 'no budget';

const estimate = (figure: Figure): string => forReading(figure).estimate;

export function withInterval(figure: Figure): Text {
  if (isInfiniteWait(figure)) return '∞';
  const { estimate, interval } = forReading(figure);
  return interval === DASH ? estimate : [estimate, ' ', muted(`(${interval.replaceAll('%', '')})`)];
}

/** The tables behind the recommendation. A report states that on its first screen, and `compare` above them. */
export function gateSection({ gate }: Pick<Summary, 'gate'>): Section {
  if (!gate) return { blocks: [] };
  const detail = [budgetTable(gate), ...notes(compounding(gate))];
  const { blocks } = briefGateSection({ gate });
  return {
    title: `Gate on ${gate.settings.question} (${budgetText(gate)})`,
    blocks: [...blocks, { type: 'fold', title: 'Wait, cost and tiers', blocks: detail }],
  };
}

export function briefGateSection({ gate }: Pick<Summary, 'gate'>): Section {
  if (!gate) return { blocks: [] };
  // At a decision point, the answer has already named these limits.
  const said = gate.recommended !== null && { max_harm: undefined, max_stopped: undefined };
  const budget = budgetText({ ...gate, settings: { ...gate.settings, ...said } });
  return {
    title: `Gate on ${gate.settings.question}${budget === NO_BUDGET ? '' : ` (${budget})`}`,
    blocks: [gateTable(gate), ...notes(gateRemarks(gate))],
  };
}

/** For `compare`. A report shows these figures with its decision point. */
export function baselinesSection({ baselines, point, settings }: Comparison): Section {
  if (!baselines || !point) return { blocks: [] };
  const limited = hasLimit(settings);
  const columns = [
    { title: 'Baseline', wraps: true },
    ...(limited ? [{ title: 'Threshold', wraps: true }] : []),
    ...[point.stopped ?? point.saving, point.harm].map(right),
  ];
  const rows = Object.entries(baselines).map(([name, it]) => [
    name,
    ...(limited ? [thresholds(it)] : []),
    ...[it.stopped ?? it.saving, it.harm].map(withInterval),
  ]);
  return {
    title: 'Baselines, which are never recommended',
    blocks: [{ type: 'table', columns, rows }],
  };
}

/** What the guarantee covers, or why there is none. */
export function guaranteeNotes({ guarantee, candidates }: GateChoice): string[] {
  const certified = Object.values(candidates).some(({ threshold }) => threshold !== null);
  return certified || !guarantee.holds ? guarantee.notes : [];
}

function budgetText({ settings, point }: GateChoice): string {
  const {
    latency = {},
    max_error,
    max_harm,
    max_stopped,
    max_cost,
    error_costs = {},
    threshold,
  } = settings;
  const limits = Object.entries(latency).map(
    ([percentile, budget]) => `${percentile} within ${budget}`,
  );
  if (max_stopped !== undefined)
    limits.push(`${point!.stopped!.toLowerCase()} at most ${percent(max_stopped)}`);
  if (max_harm !== undefined)
    limits.push(`${point!.harm.toLowerCase()} at most ${percent(max_harm)}`);
  if (max_error !== undefined) limits.push(`at most ${percent(max_error)} error when acting`);
  if (threshold !== undefined) limits.push(`threshold ${threshold}`);
  if (max_cost !== undefined) limits.push(`at most $${max_cost} per 1,000`);
  for (const [option, cost] of Object.entries(error_costs))
    limits.push(`a wrong "${option}" costs ${cost}`);
  return limits.join(', ') || NO_BUDGET;
}

type Cell = (result: GateCandidate) => Text;

/** A row for each candidate. An entry that is `false` is a column that does not apply. */
function table(
  { candidates, recommended }: GateChoice,
  entries: ([Column, Cell] | false)[],
): TableBlock {
  const shown = entries.filter((entry) => entry !== false);
  return {
    type: 'table',
    columns: [{ title: 'Candidate', wraps: true }, ...shown.map(([column]) => column)],
    rows: Object.entries(candidates).map(([name, result]) => [
      name === recommended ? strong(name) : name,
      ...shown.map(([, cell]) => cell(result)),
    ]),
  };
}

export function gateTable(gate: GateChoice): TableBlock {
  const { settings, point } = gate;
  const { latency, max_error } = settings;
  const limited = hasLimit(settings);
  const byError = limited && (!ranksByRisk(settings) || max_error !== undefined);
  const weighted = Object.values(gate.candidates).some(({ weighted_error }) => weighted_error);
  return table(gate, [
    hasBudget(settings) && [{ title: 'In budget' }, budgetStanding],
    limited && [{ title: 'Threshold', wraps: true }, thresholds],
    point !== undefined && [
      right(point.stopped ?? point.saving),
      (it) => withInterval(it.stopped ?? it.saving!),
    ],
    point?.has_bill === true && [right('Sessions dearer'), (it) => withInterval(it.dearer!)],
    point !== undefined &&
      (limited || !point.has_bill) && [right(point.harm), (it) => withInterval(it.harm!)],
    byError &&
      !point && [
        right('Decides alone'),
        (it) => (it.tiers.act > 0 ? withInterval(it.coverage) : percent(0)),
      ],
    byError && [right('Error when acting'), (it) => withInterval(it.selective_error)],
    limited &&
      weighted && [
        right('By cost'),
        (it) => plainNumber(it.weighted_error?.estimate ?? null, 'score'),
      ],
    !limited &&
      !point?.has_bill && [
        right(latency ? 'Right and in time' : 'Accuracy'),
        (it) => withInterval(it.accuracy_within_budget),
      ],
  ]);
}

function budgetTable(gate: GateChoice): TableBlock {
  const { latency } = gate.settings;
  const limited = hasLimit(gate.settings);
  const results = Object.values(gate.candidates);
  const percentiles = Object.keys(results[0]!.wait) as Percentile[];
  return table(gate, [
    ...percentiles.map((one): [Column, Cell] => [
      right(`${one} wait, ms`),
      (it) => withInterval(it.wait[one]!),
    ]),
    results.some(({ cost }) => cost.estimate !== 0) && [
      right('USD/1k'),
      (it) => plainNumber(it.cost.estimate, 'usd_per_1000'),
    ],
    (limited || latency !== undefined) && [right('Accuracy'), (it) => estimate(it.accuracy)],
    limited &&
      latency !== undefined && [
        right('Right and in time'),
        (it) => estimate(it.accuracy_within_budget),
      ],
    limited && gate.point !== undefined && [right('Acts'), (it) => percent(it.tiers.act)],
    limited && !ranksByRisk(gate.settings) && [right('Asks'), (it) => percent(it.tiers.ask)],
    limited && [right('Escalates'), (it) => percent(it.tiers.escalate)],
  ]);
}

function budgetStanding({ within_budget, straddles_budget }: GateCandidate): Text {
  const text = `${within_budget === null ? 'unknown' : within_budget ? 'yes' : 'no'}${straddles_budget ? ', narrowly' : ''}`;
  return within_budget && !straddles_budget ? text : { text, style: 'warning' };
}

function thresholds({
  policy: { act, by_answer = {}, shortcut },
}: Pick<GateCandidate, 'policy'>): string {
  if (shortcut) {
    const { max_risk, per_size } = shortcut;
    return max_risk === null
      ? DASH
      : `${per_size ? 'risk/size' : 'risk'} ≤ ${thresholdText(max_risk)}`;
  }
  const own = Object.entries(by_answer).map(
    ([answer, it]) => `${answer}: ${thresholdText(it.act)}`,
  );
  return [thresholdText(act), ...own].join('; ');
}

/** Three significant digits, or as many more as keep a value under 1 from reading as 1. */
function thresholdText(value: number | null): string {
  if (value === null) return DASH;
  const rounded = [3, 4, 5, 6, 8].map((digits) => Number(value.toPrecision(digits)));
  const shown = rounded.find((it) => it !== 1) ?? value;
  return shown > 0 && shown < 1e-4 ? shown.toExponential() : String(shown);
}

/** Why each candidate does not qualify, and which are near the budget. */
export function gateRemarks({ candidates, recommended }: GateChoice): string[] {
  // Where none qualifies, the recommendation gives the reasons of those within the budget.
  const unsaid = ({ reason, within_budget }: GateCandidate): boolean =>
    reason !== undefined && (recommended !== null || !within_budget);
  return groupedRemarks(
    Object.entries(candidates).flatMap(([name, result]): Remark[] => [
      ...(unsaid(result) ? [[name, `${result.reason}.`] as Remark] : []),
      ...(result.straddles_budget
        ? [[name, 'the interval lies on both sides of the budget; the estimate decides.'] as Remark]
        : []),
    ]),
  );
}

function compounding({ compounding: chances, recommended }: GateComparison): string[] {
  if (chances.length === 0) return [];
  const each = chances
    .map(({ steps, chance, upper }) => {
      const bound = upper === null ? '' : ` (up to ${percent(upper)})`;
      return `${percent(chance)}${bound} over ${steps} ${steps === 1 ? 'step' : 'steps'}`;
    })
    .join(', ');
  return [
    `If steps are independent, the chance that ${recommended} acts wrongly at least once is ${each}.`,
  ];
}
