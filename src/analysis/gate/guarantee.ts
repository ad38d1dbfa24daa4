import { hasLimit, type GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { actThresholds } from '../../core/policy.js';
import { percent } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import { gatedPoint, termsOf } from '../../points/table.js';
import { binomialCdf } from '../../stats/distributions.js';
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
  const { calibration, test } = study.dataset;
  if (settings.threshold !== undefined) {
    const note = 'The threshold was set by hand, so nothing is guaranteed.';
    return { holds: false, basis: 'none', notes: [note] };
  }
  if (!hasLimit(settings)) {
    const note = 'No max_error is set, so every answer is acted on and nothing is guaranteed.';
    return { holds: false, basis: 'none', notes: [note] };
  }
  if (calibration.length === 0) {
    const note =
      'There is no calibration split, so nothing is guaranteed. Each test row is judged by a threshold chosen on other test rows (five-fold cross-fit), and the candidate is chosen on the rows that score it.';
    return { holds: false, basis: 'cross-fit', notes: [note] };
  }
  const groups = new Set(calibration.map((item) => item.group ?? item)).size;
  const isGrouped = groups < calibration.length;
  const grouping = `the ${calibration.length} calibration rows form ${groups} groups`;
  // The label test needs independent rows, and a harm rate does not depend on the labels' shares.
  const testsLabels = !isGrouped && settings.max_error !== undefined;
  const voids = [
    ...laterRows(study),
    ...(testsLabels ? labelShift(calibration, test, question) : []),
    ...refuted(settings, chosen),
  ];
  if (voids.length === 0 && chosen?.never_acts !== undefined) voids.push(chosen.never_acts);
  if (voids.length > 0)
    return {
      holds: false,
      basis: 'calibration',
      notes: voids.map((cause) => `The guarantee is void: ${cause}.`),
    };
  const exceptions = Object.entries(shown).flatMap(([name, gate]) =>
    refuted(settings, gate).map((cause) => `The guarantee is void for ${name}: ${cause}.`),
  );
  if (!chosen || actThresholds(chosen.policy).length === 0) {
    const none = chosen ? 'No threshold is certified' : 'No candidate qualifies';
    const notes = [...exceptions, `${none}, so nothing is guaranteed.`];
    return { holds: false, basis: 'calibration', notes };
  }
  const notes = [
    ...exceptions,
    `With ${percent(1 - delta)} confidence, the chosen candidate's threshold keeps ${limitsText(study)}, on items drawn like the calibration rows.`,
    ...(isGrouped ? [`That confidence is approximate, because ${grouping}.`] : []),
  ];
  return { holds: true, exact: !isGrouped, basis: 'calibration', notes };
}

function limitsText({ spec, gated: { settings } }: GatedStudy): string {
  const { max_error, max_harm } = settings;
  const limits: string[] = [];
  if (max_harm !== undefined) {
    const { title } = termsOf(gatedPoint(spec, settings)!).harm;
    limits.push(`the share of ${title.toLowerCase()} at or under ${percent(max_harm)}`);
  }
  if (max_error !== undefined)
    limits.push(`the error among acted decisions at or under ${percent(max_error)}`);
  return limits.join(', and ');
}

/** Names each limit that lies below the whole interval of its test figure. */
function refuted(settings: GateSettings, gate: GateCandidate | undefined): string[] {
  return (gate ? limitedFigures(settings, gate) : [])
    .filter(({ figure, limit }) => (figure.lower ?? 0) > limit)
    .map(
      ({ name, figure, limit }) =>
        `on test the gate${name === 'harm' ? "'s harm is" : ' errs on'} ${percent(figure.estimate!)}, clearly over ${percent(limit)}, so the splits differ`,
    );
}

function laterRows({ spec }: GatedStudy): string[] {
  return spec.dataset.time === undefined
    ? []
    : ['the splits are cut by time, and later items may differ'];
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

/** Advice for a gate with a limit that neither the guarantee nor its test interval shows to hold. */
export function unshownLimit(
  settings: GateSettings,
  candidate: GateCandidate,
  { holds }: Pick<Guarantee, 'holds'>,
): string | undefined {
  if (holds) return undefined;
  const doubts = limitedFigures(settings, candidate)
    .filter(({ figure, limit }) => (figure.upper ?? Infinity) > limit)
    .map(({ name, figure: { upper }, limit }) => {
      const bound =
        upper === null ? 'give it no upper bound' : `allow it to be as high as ${percent(upper)}`;
      return `The limit of ${percent(limit)} on its ${name} is not shown to hold: it is not guaranteed, and the test rows ${bound}.`;
    });
  return doubts.length > 0 ? `${doubts.join(' ')} Run it in shadow, or add data.` : undefined;
}
