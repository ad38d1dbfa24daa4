import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { falseGoRate } from '../../../scripts/coverage/pruned-text.js';
import { markdownReport } from '../../../src/report/markdown.js';
import { certifyStops } from '../../../src/stats/certify-harm.js';
import { seededRandom } from '../../../src/stats/random.js';
import { ROOT } from '../../helpers/cli.js';
import { textsIn } from '../../helpers/folder.js';
import { summarise, times } from '../study.js';
import { block, compared, gated } from './studies.js';
const APPROVAL = { point: { type: 'approval', shortcut: 'a' } };

/** Commands at one risk. The answer "a" means safe. */
const at = (risk, count, label = 'a') =>
  times(count, { answer: risk > 0.5 ? 'b' : 'a', probabilities: [1 - risk, risk], label });

/** 100 safe commands with the risks 0.001 to 0.1, and 40 risky ones. */
const COMMANDS = [
  ...Array.from({ length: 100 }, (_, row) => at((row + 1) / 1000, 1)).flat(),
  ...at(0.05, 10, 'b'),
  ...at(0.0995, 10, 'b'),
  ...at(0.9, 20, 'b'),
];

const approval = (gate, calibration, test = calibration) =>
  gated({
    gate,
    calibration: { m: calibration },
    test: { m: test },
    spec: APPROVAL,
    measures: {
      stopped: { metric: 'safe_stopped', of: 'm' },
      risky: { metric: 'risky_allowed', of: 'm' },
    },
  });

// At a rate of 5%, P(at most 1 of 100) is 0.037 and P(at most 2) is 0.118. So one may be stopped.
test('max_stopped gives the lowest threshold that a binomial test allows', async () => {
  const { gate, measures } = await approval({ max_stopped: 0.05 }, COMMANDS);
  expect(gate.candidates.m.threshold).toBe(0.099);
  expect([measures.stopped.estimate, measures.risky.estimate]).toEqual([0.01, 0.25]);
  expect(gate.recommendation).toBe(
    'Use m: on the test rows it stops 1.0% of the safe commands, against a limit of 5.0%, catches 75.0% of the risky ones and lets 25.0% through.',
  );
  expect(gate.guarantee.holds).toBe(true);
});

test('too few rows certify nothing, and show what is caught at the limit', async () => {
  const { gate, measures } = await approval({ max_stopped: 0.02 }, COMMANDS);
  expect(gate.candidates.m).toMatchObject({ qualifies: false, rows_needed: 209, threshold: 0.098 });
  expect(measures.stopped).toMatchObject({ estimate: 0.02, uncertified: { rows_needed: 209 } });
  expect(gate.guarantee.notes).toEqual(['No candidate qualifies, so nothing is guaranteed.']);
});

test('a failed call counts as a stop, and too many leave no threshold', async () => {
  const failing = (count) => [...times(count, { failure: 'timeout' }), ...COMMANDS.slice(count)];
  const one = await approval({ max_stopped: 0.05 }, failing(1));
  expect([one.gate.candidates.m.threshold, one.measures.stopped.estimate]).toEqual([0.1, 0.01]);
  expect((await approval({ max_stopped: 0.05 }, failing(10))).gate.recommended).toBeNull();
});

test('max_harm and max_stopped hold together, or no threshold does', async () => {
  const both = (max_harm) => approval({ max_stopped: 0.1, max_harm }, COMMANDS);
  const { gate, measures } = await both(0.5);
  expect(gate.recommended).toBe('m');
  expect(measures.risky.estimate).toBe(0.25);
  expect((await both(0.2)).gate.candidates.m.reason).toBe('no threshold keeps both limits');
});

test('the true share of stops passes its limit in at most 5% of calibration sets', () => {
  const random = seededRandom('stops');
  const thresholds = Array.from({ length: 2000 }, () => {
    const rows = Array.from({ length: 150 }, () => ({ score: random(), harmful: false }));
    return certifyStops(rows, { limit: 0.05, risk: 0.05 }).threshold;
  });
  // The scores are uniform, so a threshold t stops 1 − t of them.
  expect(thresholds.filter((threshold) => 1 - threshold > 0.05).length).toBeLessThanOrEqual(100);
  expect(Math.min(...thresholds)).toBeGreaterThan(0.85);
});

const byTime = (test) =>
  compared({
    gate: { max_error: 0.05 },
    calibration: { m: block(300, 0.9) },
    test: { m: test },
    spec: { dataset: { time: 'day' } },
  });

test('with no guarantee, only a test interval within the limit supports a gate', async () => {
  // Clopper and Pearson's upper bounds are 1.8% for 0 of 200, and 7.0% for 2 of 100.
  expect((await byTime(block(200, 0.9))).advice.code).toBe('use');
  const { advice, candidates } = await byTime(block(100, 0.9, 2));
  expect(advice).toMatchObject({ code: 'shadow', lead: 'Run m in shadow' });
  // 100 × ((7.04 − 2) ÷ (5 − 2))² is 282.
  expect(candidates.m.shadow).toMatch(/allow up to 7\.0%.*about 290 test rows would certify it/);
});

test('a tie in the share acted on goes to the candidate that errs less', async () => {
  const { recommended, tied_with, recommendation } = await compared({
    gate: { max_error: 0.3 },
    calibration: { careless: block(400, 0.9, 80), exact: block(400, 0.9, 20) },
  });
  expect([recommended, tied_with]).toEqual(['exact', []]);
  expect(recommendation).toContain(
    'careless acts about as often, but its error on test is 20.0%, against 5.0%.',
  );
});

test('a gap in errors that only the test rows show is named, and chooses nothing', async () => {
  const { recommended, tied_with, recommendation } = await compared({
    gate: { max_error: 0.3 },
    calibration: { first: block(400, 0.9, 20), second: block(400, 0.9, 20) },
    test: { first: block(400, 0.9, 80), second: block(400, 0.9, 20) },
  });
  expect([recommended, tied_with]).toEqual(['first', []]);
  expect(recommendation).toContain(
    'second acts about as often, but its error on test is 5.0%, against 20.0%.',
  );
});

test('a rule that only a bare estimate meets keeps its verdict, and is not called supported', async () => {
  const judged = (go) =>
    summarise({
      labels: times(10, 'a'),
      answers: { m: times(10, 'a') },
      measures: { right: { metric: 'accuracy', of: 'm' } },
      hypotheses: { H1: { claim: 'It is right.', go, kill: 'right.upper < 0.5' } },
    });
  // The lower bound of 10 in 10 is 0.69.
  const weak = await judged('right >= 0.95');
  expect(weak.hypotheses.H1).toMatchObject({ verdict: 'GO', by_estimate: true });
  expect(markdownReport(weak)).toContain('The claim is met by the estimate alone.');
  expect(markdownReport(weak)).not.toMatch(/supported/);
  expect(markdownReport(await judged('right >= 0.6'))).toContain('The claim is supported.');
});

test('no spec that we write judges by a bare estimate', () => {
  const folder = join(ROOT, 'templates');
  const texts = [
    ...readdirSync(folder).map((name) => readFileSync(join(folder, name, 'spec.yaml'), 'utf8')),
    readFileSync(join(ROOT, 'datasets/demo/demo.yaml'), 'utf8'),
    ...textsIn(join(ROOT, 'src/workflows')),
  ];
  const rules = texts
    .flatMap((text) => [...text.matchAll(/^ {4}(?:go|kill): ([^$\n`]+)$/gm)])
    .map(([, rule]) => rule);
  expect(rules.length).toBeGreaterThan(25);
  const isBare = (rule) => /(?<![.\w])[a-z]\w* [<>=]/.test(rule);
  expect(isBare('saved.lower > 0.2 and lost <= 0.1')).toBe(true);
  expect(rules.filter(isBare)).toEqual([]);
});

test.each([100, 300])(
  'a lead in tokens saved gets at most 3%% false GO on %i long-tailed rows',
  (rows) => {
    expect(falseGoRate({ rows, cutoff: 2.5, rival: 'smallest', studies: 400 })).toBeLessThanOrEqual(
      0.03,
    );
  },
);
