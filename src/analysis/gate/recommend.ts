import { hasLimit } from '../../core/gate-schema.js';
import { ACT } from '../../core/policy.js';
import { percent } from '../../core/support/format.js';
import { compareText } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import { gatedPoint, sizeOf, termsOf, type ShortcutPoint } from '../../points/table.js';
import type { Decision } from '../../run/decision.js';
import { jackknifeInterval } from '../../stats/jackknife-interval.js';
import { meanStatistic } from '../../stats/statistic.js';
import { forReading } from '../figure-text.js';
import { areTied } from '../intervals/dependence.js';
import { groupsOf } from '../measures/counted-rows.js';
import { measureTarget } from '../measures/measure-target.js';
import { onTime } from '../metrics/gated.js';
import { shortcutTaken } from '../metrics/shortcut.js';
import type { GateCandidate, GateComparison } from './comparison.js';
import { choosingSplit, type GatedStudy } from './gated-study.js';
import { guaranteeOf, unshownLimit } from './guarantee.js';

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
  gains: Float64Array;
  merit: number;
  wait: number;
}

/**
 * Picks the qualifying candidate that saves most at a decision point, or else acts most often.
 * Without a limit, it picks the most accurate. If a shell probe gets past that candidate, it picks
 * the best of those tied with it that no shell probe gets past.
 */
export function recommend(
  study: GatedStudy,
  candidates: Record<string, GateCandidate>,
): Recommendation {
  const qualified = Object.entries(candidates).filter(([, { qualifies }]) => qualifies);
  const split = choosingSplit(
    study,
    qualified.map(([name]) => name),
  );
  const ranked = qualified
    .map(([name, result]): Ranked => {
      const gains = meritByRow(study, name, split);
      const merit = gains.reduce((sum, gain) => sum + gain, 0);
      return { name, result, gains, merit, wait: waitOf(result) };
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
      ...advised({ code: 'none', lead: 'None qualifies', rest: whyNone(candidates) }),
    };

  const tiedWith = (one: Ranked): Ranked[] =>
    ranked.filter((other) => {
      const [ahead, behind] = other.merit > one.merit ? [other, one] : [one, other];
      return other !== one && isTie(study, split, ahead.gains, behind.gains);
    });
  const tiedWithLeader = tiedWith(leader);
  const best = saferThan(study, leader, tiedWithLeader) ?? leader;
  const tied = best === leader ? tiedWithLeader : tiedWith(best);
  const others = ranked.filter((other) => other !== best);

  const doubt = unshownLimit(study.gated.settings, best.result, guaranteeOf(study, best.result));
  const lead = doubt ? `${best.name} is the best so far` : `Use ${best.name}`;
  const said = [outcome(study, best.result, split), ...(doubt ? [doubt] : [])];
  if (tied.length > 0) {
    const fastest = [best, ...tied].reduce((a, b) => (b.wait < a.wait ? b : a));
    const aside = fastest === best ? '' : `, and ${fastest.name} is faster`;
    said.push(
      `It is tied with ${LIST.format(tied.map(({ name }) => name))}: the rows cannot tell them apart${aside}.`,
    );
  }
  if (best !== leader)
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

function meritByRow(study: GatedStudy, name: string, split: Decision['split']): Float64Array {
  const { settings: gate } = study.gated;
  const columns = study.gated.columns(name, gate.question, split);
  if (!hasLimit(gate)) return new Float64Array(onTime(columns, gate));
  const point = pointOf(study);
  if (!point) return new Float64Array(columns.tier).map((tier) => Number(tier === ACT));
  const question = study.spec.questions[gate.question]!;
  return Float64Array.from(
    shortcutTaken({ columns, question, point, gate }),
    (taken, row) => taken * sizeOf(study.dataset[split][row]!, point),
  );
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
  const { saving, harm } = termsOf(point);
  const { max_harm } = gated.settings;
  const saved = `: on the test rows it ${saving.says(forReading(result.saving!).estimate)}`;
  if (result.harm!.estimate === null) return `${saved}. No test row can show its harm.`;
  const effect = `${saved}${harm.says(forReading(result.harm!).estimate)}`;
  if (max_harm !== undefined) return `${effect}, against a limit of ${percent(max_harm)}.`;
  return `${effect}. Nothing limits that harm: set max_harm to certify it.`;
}

function outcome(study: GatedStudy, result: GateCandidate, split: Decision['split']): string {
  const { gated } = study;
  const point = pointOf(study);
  if (point) return outcomeAtPoint(study, point, result);
  if (!hasLimit(gated.settings)) {
    const accuracy = forReading(result.accuracy_within_budget).estimate;
    return `, the most accurate within the budget on the ${split} rows. On test it is right${gated.settings.latency ? ' and in time' : ''} on ${accuracy} of items.`;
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

function whyNone(candidates: Record<string, GateCandidate>): string {
  const results = Object.entries(candidates);
  const admitted = results.filter(([, { within_budget }]) => within_budget);
  if (admitted.length === 0) {
    const unknown = results.some(([, { within_budget }]) => within_budget === null);
    return `: no candidate is ${unknown ? 'known to be ' : ''}within the budget.`;
  }
  const reasons = [...groupBy(admitted, ([, { reason }]) => reason)].map(([reason, alike]) => {
    const names = LIST.format(alike.map(([name]) => name));
    return `${names} ${alike.length > 1 ? 'are' : 'is'} within the budget, but ${reason}.`;
  });
  return ['.', ...reasons].join(' ');
}
