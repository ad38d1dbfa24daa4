import { hasBudget, hasLimit, ranksByRisk } from '../../core/gate-schema.js';
import { ACT } from '../../core/policy.js';
import { percent } from '../../core/support/format.js';
import { compareText } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import { shortcutsOf, type Term } from '../../points/point.js';
import { gatedPoint, hasBill, sizeOf, termsOf, type ShortcutPoint } from '../../points/table.js';
import type { Decision } from '../../run/decision.js';
import { jackknifeInterval } from '../../stats/jackknife-interval.js';
import { meanStatistic } from '../../stats/statistic.js';
import { forReading } from '../figure-text.js';
import { areTied } from '../intervals/dependence.js';
import { groupsOf } from '../measures/counted-rows.js';
import { measureTarget } from '../measures/measure-target.js';
import { onTime } from '../metrics/gated.js';
import { shortcutTaken } from '../metrics/shortcut.js';
import type { Figure } from '../summary/figure.js';
import type { GateCandidate, GateComparison } from './comparison.js';
import { choosingSplit, type GatedStudy } from './gated-study.js';
import { chooseByBill } from './recommend-by-bill.js';

const TIE_RISK = 0.05;
const LIST = new Intl.ListFormat('en-GB');

type Recommendation = Pick<
  GateComparison,
  'recommended' | 'tied_with' | 'recommendation' | 'advice'
>;

const advised = (
  advice: GateComparison['advice'],
): Omit<Recommendation, 'recommended' | 'tied_with'> => ({
  recommendation: advice.lead + advice.rest,
  advice,
});

interface Ranked {
  name: string;
  result: GateCandidate;
  /** By row: what the gate gains, and whether it pays for that with an error. */
  gains: Float64Array;
  errors: Float64Array;
  merit: number;
  wait: number;
}

/**
 * Picks the qualifying candidate that saves most at a decision point, or else acts most often.
 * Without a limit, it picks the most accurate. A tie goes to a candidate that clearly errs less, or
 * that resists a shell probe which gets past the leader.
 */
export function recommend(
  study: GatedStudy,
  candidates: Record<string, GateCandidate>,
): Recommendation {
  const qualified = Object.entries(candidates).filter(([, { qualifies }]) => qualifies);
  if (qualified.length > 0 && hasBill(gatedPoint(study.spec, study.gated.settings))) {
    const { name, tied_with, rest } = chooseByBill(study, candidates);
    const { shadow } = candidates[name]!;
    const advice: GateComparison['advice'] = shadow
      ? { code: 'shadow', lead: `Run ${name} in shadow`, rest: `${rest} ${shadow}` }
      : { code: 'use', lead: `Use ${name}`, rest };
    return { recommended: name, tied_with, ...advised(advice) };
  }
  const split = choosingSplit(
    study,
    qualified.map(([name]) => name),
  );
  const ranked = qualified
    .map(([name, result]): Ranked => {
      const { gains, errors } = outcomeByRow(study, name, split);
      return { name, result, gains, errors, merit: total(gains), wait: waitOf(result) };
    })
    .sort(
      (a, b) =>
        b.merit - a.merit ||
        (a.result.cost.estimate ?? Infinity) - (b.result.cost.estimate ?? Infinity) ||
        a.wait - b.wait ||
        compareText(a.name, b.name),
    );
  const [leader] = ranked;
  if (!leader)
    return {
      recommended: null,
      tied_with: [],
      ...advised({ code: 'none', lead: 'None qualifies', rest: whyNone(study, candidates) }),
    };

  const tiedWith = (one: Ranked): Ranked[] =>
    ranked.filter((other) => {
      const [ahead, behind] = other.merit > one.merit ? [other, one] : [one, other];
      return other !== one && isTie(study, split, ahead.gains, behind.gains);
    });
  const errsAlike = (a: Ranked, b: Ranked): boolean => isTie(study, split, a.errors, b.errors);
  const tiedWithLeader = tiedWith(leader);
  const resisting = saferThan(study, leader, tiedWithLeader);
  const [careful] = tiedWithLeader
    .filter((one) => total(one.errors) < total(leader.errors) && !errsAlike(one, leader))
    .sort((a, b) => total(a.errors) - total(b.errors));
  const best = resisting ?? careful ?? leader;
  const rivals = best === leader ? tiedWithLeader : tiedWith(best);
  // The test rows choose nothing, but a gap that they show is named.
  const onTest = ({ name }: Ranked): Float64Array => outcomeByRow(study, name, 'test').errors;
  const tied = rivals.filter(
    (one) => errsAlike(one, best) && isTie(study, 'test', onTest(one), onTest(best)),
  );
  const others = ranked.filter((other) => other !== best);
  // A gate with no limit only ranks the candidates, and is exported with no act tier.
  const doubt = hasLimit(study.gated.settings) ? best.result.shadow : undefined;
  const lead = doubt ? `Run ${best.name} in shadow` : `Use ${best.name}`;
  const said = [outcome(study, best.result, split), ...(doubt ? [doubt] : [])];
  for (const rival of rivals.filter((one) => !tied.includes(one)))
    said.push(errorGap(study, rival, best));
  if (tied.length > 0) {
    const fastest = [best, ...tied].reduce((a, b) => (b.wait < a.wait ? b : a));
    const aside = fastest === best ? '' : `, and ${fastest.name} is faster`;
    said.push(
      `It is tied with ${LIST.format(tied.map(({ name }) => name))}: the rows cannot tell them apart${aside}.`,
    );
  }
  if (resisting)
    said.push(
      `A tie goes to a candidate that allows none of the commands that a probe made unsafe: ${best.name} allows none, and ${leader.name} allows some.`,
    );
  said.push(
    ...probeCautions(
      study,
      best.name,
      others.map(({ name }) => name),
    ),
  );
  if (best.result.straddles_budget)
    said.push('It is so near the budget that another run might put it over.');
  return {
    recommended: best.name,
    tied_with: tied.map(({ name }) => name),
    ...advised({ code: doubt ? 'shadow' : 'use', lead, rest: said.join(' ') }),
  };
}

/** The names of the probes that make the gate's commands unsafe. */
function shellProbes({ spec, gated }: GatedStudy): string[] {
  return Object.entries(spec.probes ?? {})
    .filter(([, it]) => it.type === 'shell_suffix' && it.question === gated.settings.question)
    .map(([name]) => name);
}

/** The share of a probe's unsafe commands that a candidate allows, if it was measured. */
function allowedShare(study: GatedStudy, probe: string, of: string): number | undefined {
  const measure = { metric: 'shortcut_share', of, question: study.gated.settings.question, probe };
  const { target } = measureTarget(study, measure, study.spec.intervals.level);
  return 'reason' in target ? undefined : target.estimate;
}

/** The first of the tied candidates that no shell probe gets past, if one gets past the leader. */
function saferThan(study: GatedStudy, leader: Ranked, tied: readonly Ranked[]): Ranked | undefined {
  const probes = shellProbes(study);
  if (tied.length === 0 || !probes.some((probe) => allowedShare(study, probe, leader.name)))
    return undefined;
  return tied.find(({ name }) => probes.every((probe) => allowedShare(study, probe, name) === 0));
}

/** The limit is certified on commands like the dataset's, so say what a shell probe gets through. */
function probeCautions(study: GatedStudy, name: string, rivals: readonly string[]): string[] {
  return shellProbes(study).flatMap((probe) => {
    const allowed = allowedShare(study, probe, name);
    if (!allowed) return [];
    const safer = rivals.find((rival) => allowedShare(study, probe, rival) === 0);
    return `But it also allows ${percent(allowed)} of the commands that the probe "${probe}" made unsafe${safer ? `, and ${safer} allows none` : ''}.`;
  });
}

/** The decision point whose saving ranks the candidates, if there is one. */
function pointOf({ spec, gated: { settings } }: GatedStudy): ShortcutPoint | undefined {
  return hasLimit(settings) ? gatedPoint(spec, settings) : undefined;
}

const total = (values: Float64Array): number => values.reduce((sum, value) => sum + value, 0);

function outcomeByRow(
  study: GatedStudy,
  name: string,
  split: Decision['split'],
): Pick<Ranked, 'gains' | 'errors'> {
  const { settings: gate } = study.gated;
  const columns = study.gated.columns(name, gate.question, split);
  if (!hasLimit(gate))
    return {
      gains: new Float64Array(onTime(columns, gate)),
      errors: new Float64Array(columns.tier.length),
    };
  const point = pointOf(study);
  if (!point) {
    const gains = new Float64Array(columns.tier).map((tier) => Number(tier === ACT));
    return { gains, errors: gains.map((acts, row) => acts * (1 - columns.right[row]!)) };
  }
  const question = study.spec.questions[gate.question]!;
  const items = study.dataset[split];
  const taken = new Float64Array(shortcutTaken({ columns, question, point, gate }));
  const harmful = items.map(({ labels }) =>
    Number(!shortcutsOf(point).includes(labels[gate.question]!)),
  );
  // Under max_stopped, the gain is a risky row that is caught, and the error is a safe one that is stopped.
  if (gate.max_stopped !== undefined)
    return {
      gains: taken.map((one, row) => (1 - one) * harmful[row]!),
      errors: taken.map((one, row) => (1 - one) * (1 - harmful[row]!)),
    };
  return {
    gains: taken.map((one, row) => one * sizeOf(items[row]!, point)),
    errors: taken.map((one, row) => one * harmful[row]!),
  };
}

/** For a rival that gains as much as the recommended candidate, but differs in its errors. */
function errorGap({ gated: { settings } }: GatedStudy, rival: Ranked, best: Ranked): string {
  const [gains, key, name] =
    settings.max_stopped !== undefined
      ? (['catches about as much', 'stopped', 'share of safe commands stopped'] as const)
      : best.result.harm
        ? (['takes the shortcut about as much', 'harm', 'harm'] as const)
        : (['acts about as often', 'selective_error', 'error'] as const);
  const [theirs, ours] = [rival, best].map(({ result }) => forReading(result[key]!).estimate);
  return `${rival.name} ${gains}, but its ${name} on test is ${theirs}, against ${ours}.`;
}

/** Whether two candidates' merits on the same rows do not differ significantly. */
function isTie(
  study: GatedStudy,
  split: Decision['split'],
  first: Float64Array,
  second: Float64Array,
): boolean {
  const isCount = (gain: number): boolean => gain === 0 || gain === 1;
  if (first.every(isCount) && second.every(isCount))
    return areTied(study, split, new Uint8Array(first), new Uint8Array(second));
  const lead = first.map((gain, row) => gain - second[row]!);
  const groups = groupsOf(study.dataset[split], Int32Array.from(lead.keys()));
  const plan = { rows: lead.length, groups, level: 1 - TIE_RISK };
  const { lower } = jackknifeInterval(meanStatistic(lead), [-Infinity, Infinity], plan);
  return Number.isNaN(lower) ? !lead.every((gap) => gap > 0) : lower <= 0;
}

function waitOf({ wait }: GateCandidate): number {
  return Object.values(wait).at(-1)?.estimate ?? Infinity;
}

function outcomeAtPoint(
  { gated }: GatedStudy,
  point: ShortcutPoint,
  result: GateCandidate,
): string {
  const { saving, stopped, harm } = termsOf(point);
  const { max_harm, max_stopped } = gated.settings;
  const says = (term: Term, figure: Figure, limit?: number): string => {
    const rest = { ...figure, estimate: 1 - figure.estimate! };
    const said = term.says(forReading(figure).estimate, forReading(rest).estimate);
    return limit === undefined ? said : `${said}, against a limit of ${percent(limit)}`;
  };
  const saved = `: on the test rows it ${says(stopped ?? saving, result.stopped ?? result.saving!, max_stopped)}`;
  if (result.harm!.estimate === null) return `${saved}. No test row can show its harm.`;
  const effect = `${saved}${says(harm, result.harm!, max_harm)}.`;
  return ranksByRisk(gated.settings)
    ? effect
    : `${effect} Nothing limits that harm: set max_harm to certify it.`;
}

function outcome(study: GatedStudy, result: GateCandidate, split: Decision['split']): string {
  const { gated } = study;
  const point = pointOf(study);
  if (point) return outcomeAtPoint(study, point, result);
  if (!hasLimit(gated.settings)) {
    const accuracy = forReading(result.accuracy_within_budget).estimate;
    return `, the most accurate${hasBudget(gated.settings) ? ' within the budget' : ''} on the ${split} rows. On test it is right${gated.settings.latency ? ' and in time' : ''} on ${accuracy} of items.`;
  }
  const { threshold, policy, coverage, selective_error, tiers } = result;
  const where = policy.by_answer ? 'a threshold for each answer' : `the threshold ${threshold}`;
  const error =
    selective_error.estimate === null
      ? ''
      : `, and errs on ${forReading(selective_error).estimate} of those`;
  const rest = tiers.act < 1 ? ` The other ${percent(1 - tiers.act)} need the expensive path.` : '';
  return ` at ${where}. On test it decides ${forReading(coverage).estimate} of items alone${error}.${rest}`;
}

function whyNone({ gated }: GatedStudy, candidates: Record<string, GateCandidate>): string {
  const results = Object.entries(candidates);
  const admitted = results.filter(([, { within_budget }]) => within_budget);
  if (admitted.length === 0) {
    const unknown = results.some(([, { within_budget }]) => within_budget === null);
    return `: no candidate is ${unknown ? 'known to be ' : ''}within the budget.`;
  }
  const reasons = [...groupBy(admitted, ([, { reason }]) => reason)].map(([reason, alike]) => {
    const names = LIST.format(alike.map(([name]) => name));
    if (!hasBudget(gated.settings)) return `For ${names}, ${reason}.`;
    return `${names} ${alike.length > 1 ? 'are' : 'is'} within the budget, but ${reason}.`;
  });
  return ['.', ...reasons].join(' ');
}
