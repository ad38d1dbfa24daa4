import { callPolicy } from '../../candidates/calling/call-policy.js';
import { compareText } from '../../core/support/json.js';
import { groupBy, mapValues } from '../../core/support/records.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { FAILED, OUTSIDE, type Columns } from '../columns.js';
import { groupNames, MAX_LISTED_GROUPS } from '../measures/declared-measures.js';
import { estimateMeasure } from '../measures/estimate-measure.js';
import { candidatesOf, measureTarget } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import { isCutShort } from '../sequential/obstacles.js';
import type { Figure, HypothesisResult, QuestionSummary, Variation } from '../summary/summary.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { judge, precisionOf } from './verdicts.js';

type Variants = [change: string, variants: Record<string, Variant>][];

/** Alternative values to try for the parameters that an author chooses by hand. */
const NEARBY = {
  margin: (margin: number) =>
    margin > 0 ? [0, margin / 2, Math.min(1, margin * 2)] : [0.005, 0.01],
  bins: (bins: number) => [Math.max(1, Math.round((bins * 2) / 3)), Math.round((bins * 4) / 3)],
};

/** Adds a sensitivity analysis to each verdict. */
export function withSensitivity(
  study: ScoredRun,
  figures: Record<string, Figure>,
  hypotheses: Record<string, HypothesisResult>,
): Record<string, HypothesisResult> {
  return mapValues(hypotheses, (result, name) => {
    if (result.verdict === 'INVALID') return result;
    const measures = result.measures.map((used) => [used, study.spec.measures[used]!] as const);
    const sensitivity = [
      ...nearbySettings(measures),
      ...withoutFailures(study, measures),
      ...withTimeouts(study, measures),
    ].map(([change, variants]) => ({ change, ...rejudge(study, name, figures, variants) }));
    // A run stops as soon as its bounds suffice, so leaving out any group would undo the verdict.
    const without_group = !study.stoppedEarly && leaveGroupsOut(study, name, result, figures);
    return { ...result, sensitivity, ...(without_group && { without_group }) };
  });
}

function nearbySettings(measures: (readonly [string, Measure])[]): Variants {
  return (['margin', 'bins'] as const).flatMap((key) =>
    [...new Set(measures.flatMap(([, measure]) => measure[key] ?? []))].flatMap((declared) =>
      NEARBY[key](declared)
        .filter((value) => value !== declared)
        .map((value): Variants[number] => [
          `${key} ${value} in place of ${declared}`,
          Object.fromEntries(
            measures
              .filter(([, measure]) => measure[key] === declared)
              .map(([name, measure]) => [name, { measure: { ...measure, [key]: value } }]),
          ),
        ]),
    ),
  );
}

function withoutFailures(study: ScoredRun, measures: (readonly [string, Measure])[]): Variants {
  const variants = measures.flatMap(([name, measure]) => {
    const answers = [...candidatesOf(measure), ...(measure.fallback ? [measure.fallback] : [])]
      .map((candidate) => study.decisionTable.columns(candidate, measure.question!, 'test').answer)
      .filter((answer) => answer.includes(FAILED));
    if (answers.length === 0 || metricOf(measure).aboutFailures) return [];
    const keep: Variant['keep'] = (_, row) => answers.every((answer) => answer[row] !== FAILED);
    return [[name, { measure, keep }] as const];
  });
  return variants.length > 0 ? [['failures left out', Object.fromEntries(variants)]] : [];
}

/** A latency leaves out the attempts that timed out, which are the slowest ones. */
function withTimeouts(
  { spec, decisionTable }: ScoredRun,
  measures: (readonly [string, Measure])[],
): Variants {
  const columns: DecisionTable['columns'] = (candidate, ...place) =>
    timeoutsAsAnswers(
      decisionTable.columns(candidate, ...place),
      callPolicy(spec.candidates[candidate]!).timeout_ms,
    );
  const variants = measures
    .filter(([, measure]) => metricOf(measure).omitsTimeouts)
    .filter(([, measure]) =>
      candidatesOf(measure).some((name) =>
        decisionTable.columns(name, measure.question!, 'test').timedOut.includes(1),
      ),
    )
    .map(
      ([name, measure]) => [name, { measure: { ...measure, calibrated: false }, columns }] as const,
    );
  return variants.length > 0
    ? [['timeouts counted as slow answers', Object.fromEntries(variants)]]
    : [];
}

/** A call with a timeout gets its whole wait as its latency. Without one it gets the time limit, or the slowest latency. */
function timeoutsAsAnswers(given: Columns, limitMs: number | undefined): Columns {
  const { timedOut, wait, latency } = given;
  const slowest = latency.reduce((most, ms) => (ms > most ? ms : most), 0);
  return {
    ...given,
    answer: given.answer.map((answer, row) =>
      timedOut[row] && answer === FAILED ? OUTSIDE : answer,
    ),
    latency: given.latency.map((ms, row) =>
      timedOut[row] ? wait[row] || (limitMs ?? slowest) : ms,
    ),
  };
}

/**
 * Use the declared number of resamples, so that noise does not change a verdict, unless the study
 * is very large.
 */
const MAX_DRAWS = 50_000_000;
const MIN_RESAMPLES = 200;

/** Another way to compute a measure. */
export interface Variant {
  measure: Measure;
  keep?: ScoredRun['keep'];
  /** Replaces the run's decisions. */
  columns?: ScoredRun['decisionTable']['columns'];
}

/** The verdict of a hypothesis if some of its measures were computed in another way. */
function rejudge(
  study: ScoredRun,
  hypothesis: string,
  declared: Record<string, Figure>,
  variants: Record<string, Variant>,
): Omit<Variation, 'change'> {
  const affordable = Math.max(MIN_RESAMPLES, Math.floor(MAX_DRAWS / study.dataset.test.length));
  const figures = mapValues(variants, ({ measure, keep, columns }, name) => {
    const own = precisionOf(study.spec, name, isCutShort(study, measure));
    const precision = { ...own, resamples: Math.min(own.resamples, affordable) };
    const decisionTable = { ...study.decisionTable, ...(columns && { columns }) };
    return estimateMeasure({ ...study, decisionTable, keep }, measure, precision);
  });
  const isDifference = (name: string): boolean => variants[name]!.measure.minus !== undefined;
  return {
    verdict: judge(study.spec.hypotheses[hypothesis]!, { ...declared, ...figures }).verdict,
    measures: mapValues(figures, ({ estimate, lower, upper, n }) => ({
      estimate,
      lower,
      upper,
      n,
    })),
    sign_changes: Object.keys(figures).filter(
      (name) => isDifference(name) && opposed(figures[name]!.estimate, declared[name]!.estimate),
    ),
  };
}

function opposed(a: number | null, b: number | null): boolean {
  return a !== null && b !== null && a * b < 0 && Math.min(Math.abs(a), Math.abs(b)) > 1e-12;
}

/**
 * Each group that is left out costs a bootstrap, or in the search for influence a pass, over the
 * rows.
 */
const MAX_REJUDGED_ROWS = 20_000;
const MAX_SEARCHED_ROWS = 50_000_000;

/**
 * Checks whether removing one group changes a verdict. With many groups, only the most influential
 * are tried.
 */
function leaveGroupsOut(
  study: ScoredRun,
  hypothesis: string,
  { verdict, measures }: HypothesisResult,
  figures: Record<string, Figure>,
): HypothesisResult['without_group'] {
  const { test } = study.dataset;
  const all = groupNames(test);
  if (all.length < 2 || all.length === test.length) return undefined;
  const definitions = measures.map((name) => [name, study.spec.measures[name]!] as const);
  const tried =
    all.length <= MAX_LISTED_GROUPS && all.length * test.length <= MAX_REJUDGED_ROWS
      ? all
      : [...new Set(definitions.flatMap(([, measure]) => mostInfluential(study, measure)))];
  const changes = tried
    .sort(compareText)
    .map((group) => {
      const keep: ScoredRun['keep'] = (item) => item.group !== group;
      const variants = definitions.map(([name, measure]) => [name, { measure, keep }] as const);
      return { group, ...rejudge(study, hypothesis, figures, Object.fromEntries(variants)) };
    })
    .filter((found) => found.verdict !== verdict || found.sign_changes.length > 0);
  return { groups: all.length, tried: tried.length, changes };
}

/** The groups without which the estimate is lowest and highest. */
function mostInfluential(study: ScoredRun, measure: Measure): string[] {
  const { target, rows } = measureTarget(study, measure, study.spec.intervals.level);
  if ('reason' in target) return [];
  const weights = new Int32Array(rows.length).fill(1);
  const moved = [...groupBy(rows.keys(), (place) => study.dataset.test[rows[place]!]!.group!)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, Math.ceil(MAX_SEARCHED_ROWS / rows.length))
    .map(([group, places]) => {
      for (const place of places) weights[place] = 0;
      const estimate = target.statistic.at(weights, rows.length - places.length);
      for (const place of places) weights[place] = 1;
      return { group, estimate };
    });
  const lost = moved.filter(({ estimate }) => !Number.isFinite(estimate));
  const ranked = moved.filter((one) => !lost.includes(one)).sort((a, b) => a.estimate - b.estimate);
  return [lost[0], ranked[0], ranked.at(-1)].flatMap((one) => one?.group ?? []);
}

/** The most accurate candidates, and each group without which others would be. */
export function winnersWithoutGroups(
  study: ScoredRun,
  question: string,
): QuestionSummary['winners'] {
  const { test } = study.dataset;
  const candidates = Object.keys(study.spec.candidates);
  const members = groupBy(test.keys(), (row) => test[row]!.group);
  if (candidates.length < 2 || members.size < 2 || members.size === test.length) return undefined;
  const rights = candidates.map(
    (name) => study.decisionTable.columns(name, question, 'test').right,
  );
  const count = (rows: Iterable<number>, right: Uint8Array): number =>
    [...rows].reduce((sum, row) => sum + right[row]!, 0);
  const totals = rights.map((right) => count(test.keys(), right));
  const bestWithout = (rows: number[]): string[] => {
    const scores = totals.map((total, at) => total - count(rows, rights[at]!));
    return candidates.filter((_, at) => scores[at] === Math.max(...scores)).sort(compareText);
  };
  const overall = bestWithout([]);
  const changes = groupNames(test)
    .map((group) => ({ group, winners: bestWithout(members.get(group)!) }))
    .filter(({ winners }) => !winners.some((name) => overall.includes(name)));
  return { overall, changed_by: changes.length, changes: changes.slice(0, MAX_LISTED_GROUPS) };
}
