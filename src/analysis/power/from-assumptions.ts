import type { Dataset, Item } from '../../core/item.js';
import { milliseconds } from '../../core/support/duration.js';
import type { Decision } from '../../run/decision.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { assumedOf, type Assumed } from '../../spec/sections/plan-schema.js';
import { criticalValue } from '../../stats/distributions.js';
import { seededRandom, type Random } from '../../stats/random.js';
import { bisect } from '../../stats/search.js';
import { emptyColumns, OUTSIDE, type Columns } from '../columns.js';
import { candidatesOf } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import { accuracyOnRest } from './plan-problems.js';
import { decisionTableOf, itemSampler, memoized, type StudyGenerator } from './study-generator.js';

/** One random number for each row. The same name always gives the same numbers. */
type Noise = (name: string, draw: (random: Random) => number) => Float64Array;

const uniform = (random: Random): number => random();

/**
 * Simulates decisions from the assumptions in `plan:`. The dataset gives only the shares of labels
 * and the groups' sizes.
 */
export function studiesFromAssumptions(spec: ResolvedSpec, dataset: Dataset): StudyGenerator {
  const sample = itemSampler(dataset.test);
  const deciderOf = memoized((candidate: string, question: string) =>
    decider(spec, dataset.test, candidate, question),
  );
  return {
    obstacles: (measure, boundsRead) => missingAssumptions(spec, measure, boundsRead),
    draw(n, seed) {
      const drawn = { ...dataset, test: sample(n, seededRandom(seed, 'items')).items };
      const columns = memoized((candidate: string, question: string, split: Decision['split']) => {
        const noise = noiseOn(drawn[split], spec.plan?.group_correlation ?? 0, [
          seed,
          question,
          split,
        ]);
        return deciderOf(candidate, question)(drawn[split], noise);
      });
      return { spec: { ...spec, seed }, dataset: drawn, decisionTable: decisionTableOf(columns) };
    },
  };
}

/**
 * A row copies its group's draws with chance √correlation. Two rows then share them with chance
 * `correlation`, which is thus the correlation of any outcome, and of any difference of outcomes.
 * Duplicate states always share their draws.
 */
function noiseOn(items: readonly Item[], correlation: number, stream: (string | number)[]): Noise {
  return (name, draw) => {
    const [random, copies] = [seededRandom(...stream, name), seededRandom(...stream)];
    const ofGroup = new Map<string, number>();
    const values = new Float64Array(items.length);
    items.forEach(({ duplicates, group: declared }, row) => {
      const group = duplicates ?? declared;
      const copied =
        group !== undefined && (duplicates !== undefined || copies() < Math.sqrt(correlation));
      if (copied && !ofGroup.has(group)) ofGroup.set(group, draw(random));
      values[row] = copied ? ofGroup.get(group)! : draw(random);
    });
    return values;
  };
}

function decider(
  spec: ResolvedSpec,
  test: readonly Item[],
  candidate: string,
  question: string,
): (items: readonly Item[], noise: Noise) => Columns {
  const assumed = assumedOf(spec.plan, candidate, question);
  // Where no accuracy is stated, no simulated measure reads one.
  const { completion = 1, accuracy = completion, auroc, overconfidence = 0, cost = NaN } = assumed;
  const { options } = spec.questions[question]!;
  const indices = new Map(options.map((option, index) => [option, index]));
  const recalls = new Map(Object.entries(assumed.recall ?? {}));
  const rest = accuracyOnRest({ ...assumed, accuracy }, test, question);
  const chances = options.map((option) => recalls.get(option) ?? rest);
  const failedMisses = accuracy < 1 ? (1 - completion) / (1 - accuracy) : 0;
  const probability = auroc && probabilityModel(auroc, accuracy / completion, overconfidence);
  const latency = assumed.latency && latencyModel(assumed.latency);
  // With probability `error_overlap`, two candidates use the same random difficulty for an item.
  const sharing = Math.sqrt(spec.plan?.error_overlap ?? 0);

  return (items, noise) => {
    const labels = new Int32Array(items.length);
    items.forEach((item, row) => (labels[row] = indices.get(item.labels[question]!) ?? OUTSIDE));
    const columns = emptyColumns(labels);
    const own = (name: string, draw = uniform): Float64Array => noise(`${candidate} ${name}`, draw);
    const [difficulty, shares, luck] = [noise('difficulty', uniform), own('shares'), own('luck')];
    const outage = own('outage');
    const score = probability && own('score', normal);
    const delay = latency && own('delay', normal);
    labels.forEach((label, row) => {
      const drawn = shares[row]! < sharing ? difficulty[row]! : luck[row]!;
      const right = drawn < (chances[label] ?? 0) ? 1 : 0;
      if (!right && outage[row]! < failedMisses) return void (columns.failure[row] = 1);
      columns.right[row] = right;
      columns.answer[row] = right ? label : (label + 1) % options.length;
      columns.cost[row] = cost / 1000;
      if (score) columns.probability[row] = probability(right, score[row]!);
      if (delay) columns.latency[row] = columns.wait[row] = latency.at(delay[row]!);
    });
    return columns;
  };
}

const STEPS = 200;
const GRID = Array.from({ length: STEPS + 1 }, (_, step) => (12 * step) / STEPS - 6);

/** By the method of Box and Muller. */
export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/**
 * The binormal model: a score is standard normal, and higher by a fixed gap for a right answer,
 * which gives the AUROC. Bayes' rule makes it a calibrated probability, and a shift of the log odds
 * adds the overconfidence.
 */
function probabilityModel(
  auroc: number,
  accuracy: number,
  overconfidence: number,
): (right: number, noise: number) => number {
  const gap = Math.SQRT2 * criticalValue(2 * auroc - 1);
  const probability = (odds: number, right: number, noise: number): number =>
    1 / (1 + Math.exp(-odds - gap * (noise + gap * (right - 0.5))));
  const meanAt = (odds: number): number =>
    GRID.reduce((sum, z) => {
      const weight = (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) * (12 / STEPS);
      const mean = accuracy * probability(odds, 1, z) + (1 - accuracy) * probability(odds, 0, z);
      return sum + weight * mean;
    }, 0);
  const odds = bisect((tried) => meanAt(tried) < accuracy + overconfidence, -20, 20);
  return (right, noise) => probability(odds, right, noise);
}

/** The log-normal distribution that has these two percentiles. */
export function latencyModel({ p50, p95 }: NonNullable<Assumed['latency']>): {
  at: (noise: number) => number;
  mean: number;
} {
  const median = milliseconds(p50)!;
  const spread = Math.log(milliseconds(p95)! / median) / criticalValue(0.9);
  return {
    at: (noise) => median * Math.exp(spread * noise),
    mean: median * Math.exp(spread ** 2 / 2),
  };
}

/** The candidates that a measure reads, each with the assumptions that it needs of them. */
export function assumptionsFor(spec: ResolvedSpec, measure: Measure): [string, keyof Assumed][] {
  const keys = metricOf(measure).assumes?.(spec.questions[measure.question!]!) ?? [];
  const needs = candidatesOf(measure).flatMap((name) =>
    keys.map((key): [string, keyof Assumed] => [name, key]),
  );
  if (needs.length === 0) return [];
  return measure.fallback === undefined ? needs : [...needs, [measure.fallback, 'accuracy']];
}

/** What a measure depends on that `plan:` cannot state, if anything. It then needs a pilot run. */
export function beyondAssumptions(
  spec: ResolvedSpec,
  measure: Measure,
  boundsRead: boolean,
): string | undefined {
  if (assumptionsFor(spec, measure).length === 0) return `what ${measure.metric} depends on`;
  if (measure.probe) return 'what a probe will do';
  if (measure.calibrated) return 'what recalibration will do';
  if (measure.where) return 'figures for the rows that "where" keeps';
  return boundsRead ? metricOf(measure).unplannedSpread : undefined;
}

function missingAssumptions(spec: ResolvedSpec, measure: Measure, boundsRead: boolean): string[] {
  const beyond = beyondAssumptions(spec, measure, boundsRead);
  if (beyond) return [`needs --pilot, since plan: cannot state ${beyond}`];

  const needs = assumptionsFor(spec, measure);
  const question = measure.question!;
  const { options } = spec.questions[question]!;
  const telling = options.length === 2 ? options : [measure.option!];
  const missing = needs.flatMap(([name, key]) => {
    const assumed = assumedOf(spec.plan, name, question);
    const path = `plan.candidates.${name}.${key}`;
    if (key !== 'recall') return assumed[key] === undefined ? [path] : [];
    const stated = telling.some((option) => Object.hasOwn(assumed.recall ?? {}, option));
    return stated ? [] : [`${path}.${measure.option ?? options[0]}`];
  });
  if (spec.dataset.group !== undefined && spec.plan?.group_correlation === undefined)
    missing.push('plan.group_correlation');
  return missing.length > 0 ? [`needs ${missing.join(', ')}`] : [];
}
