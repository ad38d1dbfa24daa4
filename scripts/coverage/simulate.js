// Draws studies from a scenario, and scores them with the code that scores a run.
import { emptyColumns } from '../../dist/analysis/columns.js';
import { estimateMeasure } from '../../dist/analysis/measures/estimate-measure.js';
import { resolveMeasure } from '../../dist/analysis/measures/resolve-measure.js';
import { normal } from '../../dist/analysis/power/from-assumptions.js';
import { seededRandom } from '../../dist/stats/random.js';

/** The share of each latent normal's variance that the rows of a group have in common. */
const SHARED = 0.3;
const RESAMPLES = 400;
const questions = { q: { name: 'q', type: 'choice', options: ['w', 'x', 'y', 'z'] } };

export const percent = (count, total) => Math.round((1000 * count) / total) / 10;

/** A study of the candidates a and b, whose columns the caller fills. */
export function emptyStudy(test, spec = {}) {
  const labels = new Int32Array(test.length);
  const columns = { a: emptyColumns(labels), b: emptyColumns(labels) };
  for (const side of Object.values(columns)) side.answer.fill(0);
  return {
    spec: { seed: 0, dataset: {}, questions, ...spec },
    dataset: { test },
    decisionTable: { columns: (candidate) => columns[candidate] },
  };
}

export function figureOf(study, measure, level = 0.95) {
  const resolved = resolveMeasure({ of: 'a', ...measure }, questions);
  return estimateMeasure(study, resolved, { level, resamples: RESAMPLES });
}

/**
 * Returns a function that draws the next study. In `row(z, shared)`, `shared` is a standard normal
 * that is the same for a whole group. With `memory`, the rows are ordered in time, and the common
 * part of each latent normal drifts with that correlation between neighbours.
 */
export function sampler(scenario, { rows, sizes, memory }) {
  const random = seededRandom('coverage', scenario.name, rows ?? sizes.length);
  const test = sizes
    ? sizes.flatMap((size, group) => Array(size).fill({ group: `g${group}` }))
    : Array.from({ length: rows }, (_, time) => (memory ? { time } : {}));
  const study = emptyStudy(test);
  let [effects, next, shared] = [[], 0, 0];
  const z = () =>
    sizes || memory
      ? Math.sqrt(SHARED) * (effects[next++] ??= normal(random)) +
        Math.sqrt(1 - SHARED) * normal(random)
      : normal(random);
  const drifted = (effect) => memory * effect + Math.sqrt(1 - memory ** 2) * normal(random);
  return () => {
    test.forEach((item, row) => {
      if (item !== test[row - 1])
        [effects, shared] = [memory && row > 0 ? effects.map(drifted) : [], normal(random)];
      next = 0;
      const drawn = scenario.row(z, shared);
      for (const side in drawn) {
        const columns = study.decisionTable.columns(side);
        for (const key in drawn[side]) columns[key][row] = drawn[side][key];
      }
    });
    study.spec.seed++;
    return study;
  };
}

/**
 * `held` is the percentage of intervals that held the truth, among the studies that gave a bound.
 * A null bound claims nothing, and `open` is the percentage of studies that had one.
 */
export function coverage(scenario, design, studies) {
  const draw = sampler(scenario, design);
  let [bounded, held, open] = [0, 0, 0];
  for (let study = 0; study < studies; study++) {
    const { lower, upper } = figureOf(draw(), scenario.measure);
    if (lower === null || upper === null) open++;
    if (lower === null && upper === null) continue;
    bounded++;
    if ((lower ?? -Infinity) <= scenario.truth && scenario.truth <= (upper ?? Infinity)) held++;
  }
  return { held: percent(held, bounded), open: percent(open, studies) };
}

/** The mean width of the default interval on 1,000 independent rows, over that of `interval: bootstrap`. */
export function relativeWidth(scenario, studies) {
  const draw = sampler(scenario, { rows: 1000 });
  const width = (study, interval) => {
    const { lower, upper } = figureOf(study, { ...scenario.measure, interval });
    return upper - lower;
  };
  let [now, before] = [0, 0];
  for (let round = 0; round < studies; round++) {
    const study = draw();
    now += width(study);
    before += width(study, 'bootstrap');
  }
  return now / before;
}
