import { join } from 'node:path';
import { expect, test } from 'vitest';
import { measureTarget } from '../../../src/analysis/measures/measure-target.js';
import { studiesFromAssumptions } from '../../../src/analysis/power/from-assumptions.js';
import { planReport } from '../../../src/cli/plan-report.js';
import { lockSpec } from '../../../src/workflows/lock/lock-spec.js';
import { expenseOf } from '../../../src/workflows/plan/expense.js';
import { planSpec } from '../../../src/workflows/plan/plan-spec.js';
import { runSpec } from '../../../src/workflows/run/run-spec.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { folderWith } from '../../helpers/folder.js';
import { dataFile, testWith } from '../../helpers/resources.js';
import { serve } from '../../helpers/server.js';
import { failure, smallStudy, SPEC, ticketRows } from '../../helpers/study.js';
import { answers, remote, remoteStudy } from '../../run/remote-study.js';

// Printed by oracle.py.
const POWER = {
  exact: 0.703,
  bonferroni: 0.5832,
  checkFails: 0.3233,
  paired: 0.6749,
  grouped: 0.7568,
  pilot: 0.9034,
};

const MEASURES = `measures:
  gain: { metric: accuracy, of: words, minus: floor }
  acc: { metric: accuracy, of: words }
  base: { metric: accuracy, of: floor }
  done: { metric: completion, of: words }
  auroc: { metric: auroc, of: words }
  ece: { metric: ece, of: words }
  logins: { metric: recall, of: words, option: login }
  p95: { metric: latency_p95, of: words }
  cost: { metric: cost, of: words }
`;

function study(rows, rules, rest = '', { grouped = false } = {}) {
  const table = (count, from) =>
    `id,text,topic,customer\n${ticketRows(count, from).replace(/^r(\d+).*$/gm, (line, at) => `${line},c${Math.floor(at / 5)}`)}`;
  const head = SPEC.slice(0, SPEC.indexOf('measures:'));
  const hypotheses = rules.map(
    (go, at) => `  H${at + 1}: { claim: It holds., go: ${go}, kill: acc < 0.05 }\n`,
  );
  return smallStudy({
    'spec.yaml': `${grouped ? head.replace('  id: id', '  id: id\n  group: customer') : head}${MEASURES}hypotheses:\n${hypotheses.join('')}${rest}`,
    'train.csv': table(30, 0),
    'test.csv': table(rows, 100),
  });
}

const assuming = (words, rest = '') =>
  `plan: { candidates: { words: { ${words} }, floor: { accuracy: 0.72 } }${rest} }\n`;

async function ownChances({ spec }, simulations, pilot?) {
  const { hypotheses } = await planSpec(spec, { sizes: [], simulations, pilot });
  return hypotheses.H1.sizes[0];
}

/** Within three standard errors of the simulation. */
function expectChance(found, expected, simulations) {
  const error = Math.sqrt((expected * (1 - expected)) / simulations);
  expect(Math.abs(found - expected)).toBeLessThan(3 * error);
}

test('the power of a lower bound is the exact binomial one', async () => {
  const { GO } = await ownChances(study(100, ['acc.lower > 0.8'], assuming('accuracy: 0.9')), 2000);
  expectChance(GO, POWER.exact, 2000);
});

test('a correction counts a hypothesis that cannot be simulated', async () => {
  const rest = `correction: bonferroni\n${assuming('accuracy: 0.9')}`;
  const { spec } = study(100, ['acc.lower > 0.8', 'auroc.lower > 0.7'], rest);
  const plan = await planSpec(spec, { sizes: [], simulations: 2000 });
  expectChance(plan.hypotheses.H1.sizes[0].GO, POWER.bonferroni, 2000);
  expect(plan.not_simulated).toEqual({ H2: ['auroc needs plan.candidates.words.auroc'] });
});

test('a failed check gives INVALID', async () => {
  const rest = `checks: [done >= 0.98]\n${assuming('accuracy: 0.9, completion: 0.98')}`;
  const { INVALID } = await ownChances(study(100, ['acc > 0.5'], rest), 1000);
  expectChance(INVALID, POWER.checkFails, 1000);
});

test('paired power follows the overlap of errors', async () => {
  const rest = assuming('accuracy: 0.8', ', error_overlap: 0.5');
  const { GO } = await ownChances(study(300, ['gain.lower > 0.015'], rest), 600);
  expectChance(GO, POWER.paired, 600);
});

test('groups cost the design effect', async () => {
  const rest = assuming('accuracy: 0.8', ', group_correlation: 0.25').replace('0.72', '0.65');
  const { GO } = await ownChances(study(300, ['gain.lower > 0.015'], rest, { grouped: true }), 600);
  expectChance(GO, POWER.grouped, 600);
});

test('a large simulated study shows the assumed figures', async () => {
  const words =
    'accuracy: 0.8, completion: 0.95, auroc: 0.75, overconfidence: 0.08, recall: { login: 0.6 }, latency: { p50: 100ms, p95: 0.4s }, cost: 2';
  const { spec, items } = (await openStudy(study(30, ['acc > 0'], assuming(words)).spec, () => {}))
    .study;
  const drawn = studiesFromAssumptions(spec, items).draw(60_000, 1);
  const stated = { acc: 0.8, done: 0.95, auroc: 0.75, ece: 0.08, logins: 0.6, cost: 2, p95: 400 };
  for (const [name, value] of Object.entries(stated)) {
    const { estimate } = measureTarget(drawn, spec.measures[name], 0.95).target;
    expect(Math.abs(estimate - value), name).toBeLessThan(name === 'p95' ? 10 : 0.01);
  }
});

test('the calls of probes are part of the cost', async () => {
  const probes =
    'probes: { pad: { type: padding, lengths: [100, 200] }, few: { type: padding, lengths: [50], sample: 10 } }\n';
  const { spec } = study(30, ['acc > 0'], probes + assuming('accuracy: 0.9, cost: 1000'));
  const opened = await openStudy(spec, () => {});
  expect(expenseOf(opened.study, 100).usd.value).toBeCloseTo(100 + 2 * 100 + 10);
});

test('it finds the rows needed, with their cost, and repeats itself', async () => {
  const words = 'accuracy: 0.9, cost: 10, latency: { p50: 1s, p95: 1.001s }';
  const { spec } = study(30, ['acc.lower > 0.8'], assuming(words));
  const plan = await planSpec(spec);
  const { n, usd, ms } = plan.hypotheses.H1.needed;
  // The normal approximation gives 108.
  expect(n).toBeGreaterThan(90);
  expect(n).toBeLessThan(135);
  expect(usd.value).toBeCloseTo(n / 100);
  expect(ms).toEqual({ value: expect.closeTo(n * 1000, -1), without: ['floor'] });
  expect(planReport(plan, { colour: false, width: 100 })).toContain('more than the 30 test rows');
  expect(await planSpec(spec)).toEqual(plan);
});

test('a pilot is resampled, and its use of test rows is named', async () => {
  const { spec, out } = study(30, ['base.lower > 0.5']);
  await runSpec(spec, { out, explore: true, on: 'test' });
  const plan = await planSpec(spec, { pilot: out, sizes: [100], simulations: 1000 });
  expectChance(plan.hypotheses.H1.sizes[1].GO, POWER.pilot, 1000);
  expect(plan.warnings.at(-1).message).toBe("the pilot used 30 of this spec's 30 test rows");
});

test('the snippet that it offers can be pasted', async () => {
  const { spec, read, write } = study(30, ['gain > 0 and logins > 0.5 and ece < 0.1 and p95 < 9']);
  const { hint } = (await failure(planSpec(spec))).problems.at(-1);
  write('spec.yaml', read('spec.yaml') + hint.slice(hint.indexOf('plan:')));
  expect((await ownChances({ spec }, 5)).simulations).toBe(5);
});

test.each([
  ['accuracy: 0.9, completion: 0.8', 'a failure is a miss'],
  ['accuracy: 0.9, overconfidence: 0.2', 'between 0 and 1'],
  ['accuracy: 0.9, recall: { login: 0.1 }', 'both that accuracy and that recall'],
  ['accuracy: 0.9, recall: { logn: 0.9 }', 'no option "logn"'],
  ['latency: { p50: 2s, p95: 1s }', 'must be over the p50'],
])('%s is refused', async (words, message) => {
  const error = await failure(planSpec(study(30, ['acc > 0.5'], assuming(words)).spec));
  expect(error.message).toContain(message);
});

test.each([
  [30, 'acc.lower > 0.8', assuming('accuracy: 0.9'), [/H1 is underpowered/]],
  [300, 'acc.lower > 0.8', assuming('accuracy: 0.9'), []],
  // The exact lower bound for 30 of 30 is 0.884.
  [30, 'acc.lower > 0.89', '', [/H1 cannot be GO on 30 test rows/]],
  [30, 'acc.lower > 0.88', '', []],
])('lock on %i rows with %s', async (rows, go, rest, expected) => {
  const { warnings } = await lockSpec(study(rows, [go], rest).spec);
  const own = warnings.filter(({ hint }) => hint?.includes('prereg plan'));
  expect(own.map(({ message }) => message)).toEqual(
    expected.map((text) => expect.stringMatching(text)),
  );
});

test('no size will do where the truth lies between the rules', async () => {
  const { spec } = study(30, ['acc > 0.9'], assuming('accuracy: 0.8'));
  const plan = await planSpec(spec, { simulations: 10 });
  expect(plan.hypotheses.H1).toMatchObject({ needed: null, far: { GO: 0, hopeless: true } });
  expect(planReport(plan, { colour: false, width: 100 })).toContain('No sample size');
});

// The same simulation in NumPy, with 600 resamples, gave GO 26% at 200 rows and 31% at 1,000.
testWith(['data'], 'more rows do not decide the recorded study', async () => {
  const [spec, pilot] = [dataFile('jev-study/replication.yaml'), join(folderWith(), 'run')];
  await runSpec(spec, { out: pilot, explore: true, on: 'test' });
  const { H1 } = (await planSpec(spec, { pilot, sizes: [3000], simulations: 80 })).hypotheses;
  expect(H1.needed).toBeNull();
  for (const { GO } of H1.sizes) expect(Math.abs(GO - 0.3)).toBeLessThan(0.16);
});

test('plan counts the calls that a run makes', async () => {
  const server = await serve(answers);
  const { spec, out } = await remoteStudy(
    { jev: remote(server.url, 'repeats: 2'), floor: '{ kind: majority }' },
    { top: 'probes: { order: { type: option_order, sample: 7 } }' },
  );
  await runSpec(spec, { out });
  const { study } = await openStudy(spec, () => {});
  expect([expenseOf(study, 30).calls, server.requests.length]).toEqual([67, 67]);
  expect(expenseOf(study, 100).calls).toBe(207);
});
