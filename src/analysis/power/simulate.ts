import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { comparisonsIn } from '../../spec/rules/rule.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { wilsonInterval } from '../../stats/binomial-intervals.js';
import { seededRandom } from '../../stats/random.js';
import { usesBootstrap } from '../intervals/interval-choice.js';
import { estimateMeasure, uncertifiedGate, type Precision } from '../measures/estimate-measure.js';
import { measureTarget } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure, Verdict } from '../summary/summary.js';
import { precisionOf, verdictsOf } from '../verdicts/verdicts.js';
import type { StudyGenerator } from './study-generator.js';

/** The chance of each verdict at one size. */
export interface Chances extends Record<Verdict, number> {
  n: number;
  simulations: number;
  /** The widest 95% margin of the four chances, from simulating only so many studies. */
  error: number;
}

export interface Simulator {
  /** The hypotheses that cannot be simulated, each with its reasons. */
  blocked: Record<string, string[]>;
  /** How many studies of this size can be simulated within a budget of row draws. */
  affordable(n: number, budget: number): number;
  /** By hypothesis. */
  at(n: number, simulations: number): Record<string, Chances>;
}

/** Resamples beyond each bound. Fewer would cost power through noise alone. */
const TAIL_RESAMPLES = 5;
/** Drawing a measure's rows takes about as long as this many resamples. */
const SETUP_PASSES = 100;

/** Maps each measure that the rules or checks use to whether they use one of its bounds. */
export function measuresRead(spec: ResolvedSpec, hypotheses: string[]): Map<string, boolean> {
  const rules = hypotheses.flatMap((name) => [
    spec.hypotheses[name]!.go,
    spec.hypotheses[name]!.kill,
  ]);
  const read = new Map<string, boolean>();
  for (const rule of [...rules, ...spec.checks]) {
    for (const { measure, field } of comparisonsIn(parseRule(rule)))
      read.set(measure, read.get(measure) || field === 'lower' || field === 'upper');
  }
  return read;
}

/** Judges simulated studies with the code that judges a real one. */
export function simulator(spec: ResolvedSpec, generator: StudyGenerator): Simulator {
  const obstacles = Object.keys(spec.hypotheses).map((name): [string, string[]] => [
    name,
    [...measuresRead(spec, [name])].flatMap(([measure, bounds]) =>
      generator.obstacles(spec.measures[measure]!, bounds).map((reason) => `${measure} ${reason}`),
    ),
  ]);
  const open = obstacles.filter(([, reasons]) => reasons.length === 0).map(([name]) => name);
  const hypotheses = Object.fromEntries(open.map((name) => [name, spec.hypotheses[name]!]));
  // From the whole spec, since a hypothesis that is not simulated still counts in a correction.
  const read = [...measuresRead(spec, open)].map(([name, bounds]) => ({
    name,
    bounds,
    measure: spec.measures[name]!,
    precision: precisionOf(spec, name),
  }));
  const passes = read.reduce(
    (sum, { bounds, precision }) =>
      sum + SETUP_PASSES + (bounds ? fewResamples(precision).resamples : 0),
    0,
  );
  return {
    blocked: Object.fromEntries(obstacles.filter(([name]) => !open.includes(name))),
    affordable: (n, budget) => Math.floor(budget / (n * passes)),
    at(n, simulations) {
      const counts = mapValues(hypotheses, () => ({ GO: 0, KILL: 0, AMBIGUOUS: 0, INVALID: 0 }));
      const random = seededRandom(spec.seed, 'plan', n);
      for (let round = 0; round < simulations && open.length > 0; round++) {
        const study = generator.draw(n, random() * 2 ** 32);
        const figures = read.map(({ name, bounds, measure, precision }): [string, Figure] => [
          name,
          (bounds ? quickFigure : pointFigure)(study, measure, precision),
        ]);
        const judged = verdictsOf({ ...spec, hypotheses }, Object.fromEntries(figures));
        for (const name of open) counts[name]![judged.hypotheses[name]!.verdict]++;
      }
      return mapValues(counts, (tally) => ({
        n,
        ...mapValues(tally, (hits) => hits / simulations),
        simulations,
        error: Math.max(...Object.values(tally).map((hits) => margin(hits, simulations))),
      }));
    },
  };
}

function margin(hits: number, trials: number): number {
  const { lower, upper } = wilsonInterval(hits, trials, 0.95);
  return Math.max(hits / trials - lower, upper - hits / trials);
}

/**
 * Interpolated percentiles of few resamples lie too far in, which would overstate power. The k-th
 * of B resamples cuts off k / (B + 1) on average, so the level is moved to land on that one.
 */
function fewResamples({ level, resamples: most }: Precision): Precision {
  const tail = (1 - level) / 2;
  const resamples = Math.max(199, Math.round(TAIL_RESAMPLES / tail) - 1);
  if (resamples >= most) return { level, resamples: most };
  return { level: 1 - (2 * (tail * (resamples + 1) - 1)) / (resamples - 1), resamples };
}

function quickFigure(study: ScoredRun, measure: Measure, precision: Precision): Figure {
  const few = fewResamples(precision);
  // Only a bootstrap needs the adjusted level.
  const level = usesBootstrap(measure, study.spec) ? few.level : precision.level;
  return estimateMeasure(study, measure, { ...few, level });
}

/** Where no rule reads a bound, none is computed. */
function pointFigure(study: ScoredRun, measure: Measure, { level }: Precision): Figure {
  const { rows, target } = measureTarget(study, measure, level);
  const estimate = 'reason' in target ? null : target.estimate;
  const { unit } = metricOf(measure);
  return {
    estimate,
    lower: null,
    upper: null,
    n: rows.length,
    method: 'none',
    unit,
    notes: [],
    ...uncertifiedGate(study, measure),
  };
}

const LADDER = [50, 100, 200, 500, 1000, 2000, 5000];
const HALVINGS = 3;
/** Resampled rows for each size: about a second's work. */
const BUDGET = 75_000_000;
const SIMULATIONS = { least: 100, most: 500 };
const FAR = { n: 50_000, simulations: 30 };

export interface Search {
  own: number;
  power: number;
  sizes?: readonly number[];
  simulations?: number;
  progress: Progress;
}

export interface Curve {
  sizes: Chances[];
  /** The least size tried from which one verdict has the target chance. */
  needed: { n: number; verdict: 'GO' | 'KILL' } | null;
  /**
   * If no size reached the target power: the result at a much larger size, and whether that clearly
   * fails too.
   */
  far?: Chances & { hopeless: boolean };
}

/**
 * The power curve of each hypothesis. Unless sizes are given, it grows the size until the target is
 * met, then bisects.
 */
export function searchSizes(simulator: Simulator, search: Search): Record<string, Curve> {
  const { own, power, sizes, progress } = search;
  const tried = new Map<number, Record<string, Chances>>();
  const attempt = (n: number): void => {
    if (tried.has(n)) return;
    progress({ task: `simulating ${n} rows` });
    const affordable = Math.max(SIMULATIONS.least, simulator.affordable(n, BUDGET));
    tried.set(n, simulator.at(n, search.simulations ?? Math.min(SIMULATIONS.most, affordable)));
  };
  const curveOf = (name: string): Curve => {
    const rows = [...tried.values()].map((chances) => chances[name]!).sort((a, b) => a.n - b.n);
    return { sizes: rows, needed: neededOf(rows, power) };
  };

  attempt(own);
  const names = Object.keys(tried.get(own)!);
  for (const n of sizes ?? LADDER) {
    if (sizes || n < own || names.some((name) => !curveOf(name).needed)) attempt(n);
  }
  for (const name of sizes ? [] : names) {
    for (let step = 0; step < HALVINGS; step++) {
      const { sizes: rows, needed } = curveOf(name);
      const short = needed && rows.filter(({ n }) => n < needed.n).at(-1);
      if (!short || needed.n < short.n * 1.15) break;
      attempt(Number(Math.sqrt(short.n * needed.n).toPrecision(2)));
    }
  }

  let distant: Record<string, Chances> | undefined;
  return mapValues(tried.get(own)!, (_, name) => {
    const curve = curveOf(name);
    if (curve.needed || sizes || own >= FAR.n) return curve;
    progress({ task: `simulating ${FAR.n} rows` });
    const far = (distant ??= simulator.at(FAR.n, FAR.simulations))[name]!;
    const best = Math.max(far.GO, far.KILL) * far.simulations;
    const hopeless = wilsonInterval(Math.round(best), far.simulations, 0.95).upper < power;
    return { ...curve, far: { ...far, hopeless } };
  });
}

/**
 * A small study can reach a verdict by luck, so a size counts only if every larger size also
 * reaches it.
 */
function neededOf(rows: readonly Chances[], power: number): Curve['needed'] {
  for (const verdict of ['GO', 'KILL'] as const) {
    const first = rows.find((_, at) => rows.slice(at).every((row) => row[verdict] >= power));
    if (first) return { n: first.n, verdict };
  }
  return null;
}
