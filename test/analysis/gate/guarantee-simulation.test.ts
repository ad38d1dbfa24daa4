// The true error of any gate is known here: it is a sum over the cells of a discrete population.
import { expect, test } from 'vitest';
import { emptyColumns } from '../../../src/analysis/columns.js';
import { compareGates } from '../../../src/analysis/gate/compare-gates.js';
import { gatedStudy } from '../../../src/analysis/gate/gated-study.js';
import { ACT } from '../../../src/core/policy.js';
import { binomialCdf } from '../../../src/stats/distributions.js';
import { seededRandom } from '../../../src/stats/random.js';
import { studyOf, times } from '../study.js';
import { settingsOf } from './studies.js';

const [SETS, ROWS, MAX_ERROR, DELTA] = [1000, 400, 0.1, 0.05];
const NAMES = ['x', 'y', 'z'];

// The top confidence is safe. At every lower threshold the error is 10.1%, just over the limit.
const LEVELS = [
  { confidence: 0.99, share: 0.6, error: 0.002 },
  { confidence: 0.9, share: 0.2, error: 0.398 },
  ...[0.85, 0.8, 0.75, 0.7].map((confidence) => ({ confidence, share: 0.05, error: 0.101 })),
];

/** An answer that costs more errs that much less, so that it too sits just over its limit. */
const cellsOf = (costs) =>
  LEVELS.flatMap(({ confidence, share, error }) =>
    costs.map((cost, answer) => ({
      confidence,
      answer,
      cost,
      share: share / 2,
      error: error / cost,
    })),
  );

const sum = (list, of) => list.reduce((total, one) => total + of(one), 0);
const trueError = (cells) =>
  sum(cells, ({ share, error, cost }) => share * error * cost) / sum(cells, ({ share }) => share);

function columnsOf(rows) {
  const columns = emptyColumns(new Int32Array(rows.length));
  rows.forEach(({ answer, confidence, wrong }, row) => {
    columns.answer[row] = answer;
    columns.label[row] = wrong ? 1 - answer : answer;
    columns.right[row] = wrong ? 0 : 1;
    columns.confidence[row] = confidence;
  });
  return columns;
}

function draw(cells, random) {
  const urn = cells.flatMap((cell) => times(Math.round(cell.share * 40), cell));
  return Array.from({ length: ROWS }, () => {
    const { answer, confidence, error } = urn[Math.floor(random() * urn.length)];
    return { answer, confidence, wrong: random() < error };
  });
}

test.each([
  { name: 'raw confidences', costs: [1, 1] },
  {
    name: 'a temperature and error costs',
    costs: [1, 2],
    calibration: { method: 'temperature', by: 'bucket' },
  },
])(
  'with $name, the recommended gate errs too often in at most 5% of sets',
  ({ costs, calibration }) => {
    const cells = cellsOf(costs);
    const settings = settingsOf({ max_error: MAX_ERROR, error_costs: { b: costs[1] } }, NAMES);
    // The test split holds each cell once, so its tiers say which cells a gate acts on.
    const { lock, dataset } = studyOf({
      labels: times(cells.length, 'a'),
      answers: Object.fromEntries(NAMES.map((name) => [name, []])),
      calibration: { labels: times(ROWS, 'a'), answers: {} },
      spec: { calibration },
      resamples: 2,
    });
    const population = columnsOf(cells);
    const random = seededRandom(1, 'sets');
    let [shipped, broken, recalibrated] = [0, 0, 0];
    for (let set = 0; set < SETS; set++) {
      const drawn = Object.fromEntries(NAMES.map((name) => [name, columnsOf(draw(cells, random))]));
      const decisionTable = {
        columns: (name, _, split) => (split === 'test' ? population : drawn[name]),
        distributions: () => [],
      };
      const study = gatedStudy(
        { spec: { ...lock.resolved, seed: set }, dataset, decisionTable },
        settings,
      );
      const { recommended } = compareGates(study);
      if (recommended === null) continue;
      const { tier } = study.gated.columns(recommended, 'q', 'test');
      shipped++;
      if (study.gated.of(recommended).recalibration) recalibrated++;
      if (trueError(cells.filter((_, at) => tier[at] === ACT)) > MAX_ERROR) broken++;
    }
    // A gate that never acts would pass too.
    expect(shipped).toBeGreaterThan(0.9 * SETS);
    expect(recalibrated).toBe(calibration ? shipped : 0);
    expect(broken).toBeLessThanOrEqual(DELTA * SETS);
  },
);

test.each([
  ['the error seen', (errors, rows) => errors <= MAX_ERROR * rows, 0.5],
  [
    'an uncorrected test',
    (errors, rows) => binomialCdf(errors, rows, MAX_ERROR) <= DELTA,
    2 * DELTA,
  ],
])('the same sets catch out a threshold chosen by %s', (_, passes, least) => {
  const cells = cellsOf([1, 1]);
  const random = seededRandom(1, 'sets');
  let broken = 0;
  for (let set = 0; set < SETS; set++) {
    const passed = NAMES.map(() => draw(cells, random)).flatMap((rows) =>
      LEVELS.map(({ confidence }) => confidence).filter((threshold) => {
        const acted = rows.filter(({ confidence }) => confidence >= threshold);
        return passes(
          sum(acted, ({ wrong }) => Number(wrong)),
          acted.length,
        );
      }),
    );
    if (trueError(cells.filter(({ confidence }) => confidence >= Math.min(...passed))) > MAX_ERROR)
      broken++;
  }
  expect(broken).toBeGreaterThan(least * SETS);
});
