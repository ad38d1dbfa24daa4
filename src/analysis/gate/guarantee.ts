import { hasLimit, type GateSettings } from '../../core/gate-schema.js';
import type { Dataset, Item } from '../../core/item.js';
import { actThresholds, isSupported } from '../../core/policy.js';
import { atLeast, count, percent } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import { gatedPoint, hasBill, termsOf } from '../../points/table.js';
import { binomialCdf } from '../../stats/distributions.js';
import { isTrained } from '../intervals/dependence.js';
import type { Summary } from '../summary/summary.js';
import type { GateCandidate, Guarantee } from './comparison.js';
import { limitedFigures } from './disqualify.js';
import type { GatedStudy } from './gated-study.js';

/** The false alarm rate of the test for a label shift between splits. */
const SHIFT_RISK = 0.01;

/** States what the thresholds guarantee. `chosen` is the candidate that would be shipped. */
export function guaranteeOf(
  study: GatedStudy,
  chosen: GateCandidate | undefined,
  shown: Record<string, GateCandidate> = {},
): Guarantee {
  const { settings } = study.gated;
  const { delta, question } = settings;
  const { calibration } = study.dataset;
  if (settings.threshold !== undefined) {
    const note = 'The threshold was set by hand, so nothing is guaranteed.';
    return { holds: false, basis: 'none', notes: [note] };
  }
  if (!hasLimit(settings)) {
    const note = hasBill(gatedPoint(study.spec, settings))
      ? 'The saving is replayed from logs, which cannot show whether the tasks would still succeed.'
      : 'No limit is set, so every answer is acted on and nothing is guaranteed.';
    return { holds: false, basis: 'none', notes: [note] };
  }
  if (calibration.length === 0) {
    const note =
      'There is no calibration split, so nothing is guaranteed. Each test row is judged by a threshold chosen on other test rows (five-fold cross-fit), and the candidate is chosen on the rows that score it.';
    return { holds: false, basis: 'cross-fit', notes: [note] };
  }
  const groups = new Set(calibration.map((item) => item.group ?? item)).size;
  const isGrouped = groups < calibration.length;
  const grouping = `the ${count(calibration.length)} calibration rows form ${count(groups)} groups`;
  // The label test needs independent rows, and a harm rate does not depend on the labels' shares.
  const testsLabels = !isGrouped && settings.max_error !== undefined;
  const voids = [
    ...laterRows(study),
    ...(testsLabels ? knownShift(study.dataset, question) : []),
    ...refuted(settings, chosen),
  ];
  if (voids.length === 0 && chosen?.never_acts !== undefined) voids.push(chosen.never_acts);
  if (voids.length > 0)
    return {
      holds: false,
      basis: 'calibration',
      notes: voids.map((cause) => `The guarantee is void: ${cause}.`),
    };
  const others = Object.entries(shown).flatMap(([name, gate]) =>
    refuted(settings, gate).map((cause) => `The guarantee is void: for ${name}, ${cause}.`),
  );
  // One refuted threshold shows that the splits differ, and so leaves none guaranteed.
  if (others.length > 0) return { holds: false, basis: 'calibration', notes: others };
  if (!chosen || !isCertified(chosen)) {
    const none = chosen ? 'No threshold is certified' : 'No candidate qualifies';
    return { holds: false, basis: 'calibration', notes: [`${none}, so nothing is guaranteed.`] };
  }
  const notes = [
    `With ${percent(1 - delta)} confidence, the chosen candidate's threshold keeps ${limitsText(study)}, on items drawn like the calibration rows.`,
    ...(isGrouped ? [`That confidence is approximate, because ${grouping}.`] : []),
  ];
  return { holds: true, exact: !isGrouped, basis: 'calibration', notes };
}

function limitsText({ spec, gated: { settings } }: GatedStudy): string {
  const { max_error, max_harm, max_stopped } = settings;
  const point = gatedPoint(spec, settings);
  const limits: string[] = [];
  for (const [term, limit] of [
    ['stopped', max_stopped],
    ['harm', max_harm],
  ] as const)
    if (limit !== undefined)
      limits.push(
        `the share of ${termsOf(point!)[term]!.title.toLowerCase()} at or under ${percent(limit)}`,
      );
  if (max_error !== undefined)
    limits.push(`the error among acted decisions at or under ${percent(max_error)}`);
  return limits.join(', and ');
}

const isCertified = ({ policy, rows_needed }: GateCandidate): boolean =>
  actThresholds(policy).length > 0 && (!policy.shortcut || rows_needed === undefined);

/** Names each limit that lies below the whole interval of its test figure. */
function refuted(settings: GateSettings, gate: GateCandidate | undefined): string[] {
  return (gate && isCertified(gate) ? limitedFigures(settings, gate) : [])
    .filter(({ figure, limit }) => (figure.lower ?? 0) > limit)
    .map(
      ({ name, figure, limit }) =>
        `on test the gate's ${name} is ${percent(figure.estimate!)}, clearly over ${percent(limit)}, so the splits differ`,
    );
}

function laterRows({ spec }: GatedStudy): string[] {
  return spec.dataset.time === undefined
    ? []
    : ['the splits are cut by time, and later items may differ'];
}

/** A report's controls ask for the same test hundreds of times. */
const shifts = new WeakMap<Dataset, Map<string, string[]>>();

function knownShift(dataset: Dataset, question: string): string[] {
  const known = shifts.get(dataset) ?? new Map<string, string[]>();
  shifts.set(dataset, known);
  if (!known.has(question))
    known.set(question, labelShift(dataset.calibration, dataset.test, question));
  return known.get(question)!;
}

/** Without a shift, rows of every label are equally likely to be in the calibration split. */
function labelShift(
  calibration: readonly Item[],
  test: readonly Item[],
  question: string,
): string[] {
  const [here, there] = [calibration, test].map((items) =>
    groupBy(items, ({ labels }) => labels[question]!),
  );
  const labels = [...new Set([...here!.keys(), ...there!.keys()])];
  const chance = calibration.length / (calibration.length + test.length);
  const [worst] = labels
    .map((label) => {
      const [a, b] = [here!.get(label)?.length ?? 0, there!.get(label)?.length ?? 0];
      return {
        label,
        a,
        b,
        p: 2 * Math.min(binomialCdf(a, a + b, chance), binomialCdf(b, a + b, 1 - chance)),
      };
    })
    .sort((x, y) => x.p - y.p);
  if (worst!.p > SHIFT_RISK / labels.length) return [];
  const { label, a, b } = worst!;
  return [
    `the splits differ, as "${label}" is ${percent(a / calibration.length)} of calibration and ${percent(b / test.length)} of test`,
  ];
}

/** Why a run supports no gate at all. Undefined if its figures decide. */
export function whyNoSupport({
  status,
  checks,
}: Pick<Summary, 'status' | 'checks'>): string | undefined {
  const failed = checks.find(({ held }) => !held);
  if (failed) return `The run failed its validity check "${failed.rule.trim()}".`;
  return status === 'exploratory'
    ? 'The run is exploratory, so it certifies nothing. Lock the spec, and run it on test rows that were never explored.'
    : undefined;
}

/** Why a gate that has a threshold must run in shadow, and what would certify it. Undefined if it may act. */
export function whyShadow(
  study: GatedStudy,
  name: string,
  gate: GateCandidate,
  { holds }: Guarantee,
): string | undefined {
  const { settings } = study.gated;
  const { calibration, test } = study.dataset;
  if (study.noSupport !== undefined) return study.noSupport;
  if (settings.threshold !== undefined)
    return 'A threshold that was set by hand certifies nothing.';
  const point = gatedPoint(study.spec, settings);
  if (point && termsOf(point).bill && !hasBill(point))
    return 'Pruned text is no saving, because each edit loses the prompt cache. To measure the bill, harvest logs that have usage.';
  // The intervals of a run that ended early do not allow for its stop.
  const isWhole = test.length === (study.planned ?? test).length;
  if (!hasLimit(settings)) {
    if (!hasBill(point)) return 'No limit is set, so no threshold is certified.';
    // With no threshold to choose, the bill of the test sessions is all the support that is needed.
    if (isTrained(study, name))
      return 'The test figures come from other models than the one that would ship. Split the rows in place of `folds`.';
    return isWhole ? undefined : 'The run ended before its last test row. Run it to the end.';
  }
  const limits = limitedFigures(settings, gate);
  const hasCalibration = calibration.length > 0;
  if (isSupported({ hasCalibration, guaranteed: holds, limits }) && (holds || isWhole))
    return undefined;
  if (!hasCalibration) {
    const differs = study.spec.dataset.folds === undefined ? 'thresholds' : 'models and thresholds';
    return `The test figures come from other ${differs} than the one that would ship. To certify it, add a calibration split of about ${atLeast(gate.rows)} rows.`;
  }
  if (!isWhole)
    return 'Its limit is not guaranteed, and the run ended before its last test row. Run it to the end.';
  return limits
    .filter(({ figure, limit }) => (figure.upper ?? Infinity) > limit)
    .map(({ name, figure: { estimate, upper }, limit }) => {
      const doubt = `The limit of ${percent(limit)} on its ${name} is not guaranteed`;
      if (upper === null || estimate! >= limit)
        return `${doubt}, and the test rows do not show it.`;
      // An interval narrows with the square root of the rows, or faster.
      const rows = test.length * ((upper - estimate!) / (limit - estimate!)) ** 2;
      return `${doubt}, and the test rows allow up to ${percent(upper)}. At this rate, about ${atLeast(rows)} test rows would certify it.`;
    })
    .join(' ');
}
