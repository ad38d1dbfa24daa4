import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRule } from '../../../src/spec/rules/parse-rule.js';
import { holds, negated, OPERATORS } from '../../../src/spec/rules/rule.js';
import { satisfy } from '../../../src/spec/rules/satisfy.js';
import { allRuleProblems } from '../../../src/workflows/study/claim-problems.js';

const domains = { a: { range: [0, 1], rows: 2 }, b: { range: [0, Infinity], rows: 0 } };
const comparison = (measure, fields, values) =>
  fc.record({
    type: fc.constant('comparison'),
    measure: fc.constant(measure),
    field: fc.constantFrom(...fields),
    operator: fc.constantFrom(...OPERATORS),
    value: fc.constantFrom(...values),
  });
const leaf = fc.oneof(
  { weight: 4, arbitrary: comparison('a', ['lower', 'estimate', 'upper'], [-1, 0, 0.5, 1, 2]) },
  { weight: 1, arbitrary: comparison('a', ['n'], [-1, 0, 0.5, 1, 2, 3]) },
  { weight: 1, arbitrary: comparison('b', ['estimate'], [-1, 0, 5]) },
);
const joined = (part) =>
  fc.record({
    type: fc.constantFrom('and', 'or'),
    rules: fc.array(part, { minLength: 2, maxLength: 3 }),
  });
const rule = joined(fc.oneof(leaf, joined(leaf)));

// Expected: `holds` on a grid with a point at every cutoff and between each two.
const grid = [0, 0.2, 0.5, 0.7, 1];
const everyFigure = grid.flatMap((lower, i) =>
  grid
    .slice(i)
    .flatMap((estimate, j) =>
      grid
        .slice(i + j)
        .flatMap((upper) =>
          [0, 1, 2].flatMap((n) =>
            [0, 3, 5, 9].map((b) => ({ a: { lower, estimate, upper, n }, b: { estimate: b } })),
          ),
        ),
    ),
);

test('it agrees with brute force, and its examples are real', () => {
  const seen = new Set();
  const property = fc.property(rule, rule, (go, kill) => {
    const found = satisfy([go, negated(kill)], domains);
    const meets = (figures) => holds(go, figures) && !holds(kill, figures);
    seen.add(typeof found);
    if (!everyFigure.some(meets)) return void expect(found).toBe('impossible');
    expect(meets({ ...everyFigure[0], ...found })).toBe(true);
    const { lower, estimate, upper } = found.a ?? everyFigure[0].a;
    expect([0, lower, estimate, upper, 1]).toEqual([0, lower, estimate, upper, 1].sort());
  });
  fc.assert(property, { numRuns: 600, seed: 4 });
  expect(seen.size).toBe(2);
});

test('it gives up on a search that is too large', () => {
  const choices = Array.from({ length: 40 }, () => '(a > 0.1 or a > 0.2)').join(' and ');
  expect(satisfy([parseRule(`${choices} and (b < 0 or b < -1)`)], domains)).toBe('unknown');
});

const warningsOf = async (go, kill, checks = []) => {
  const measures = {
    acc: { metric: 'accuracy', of: 'x' },
    gain: { metric: 'accuracy', of: 'x', minus: 'y' },
    ratio: { metric: 'accuracy', of: 'x', over: 'y' },
  };
  const spec = { measures, checks, hypotheses: { H: { claim: '', go, kill } } };
  return (await allRuleProblems(spec, 200)).map(({ message, hint }) => `${message} ${hint}`);
};

test.each([
  ['acc > 95', 'acc < 0.5', [], /H.go can never hold.*write 0.95/],
  ['acc > 0.9', 'acc < 80', [], /H.kill always holds/],
  ['acc > 0.9 or gain > 5', 'acc < 0.5', [], /"gain > 5" can never hold/],
  ['gain.lower > 0.1 and gain < 0', 'acc < 0.5', [], /H.go can never hold/],
  ['ratio > 2', 'ratio < 0', [], /H.kill can never hold/],
  ['gain.lower > 0', 'gain.upper < 0.01', [], /gain.lower = 0.0025, gain.upper = 0.0075/],
  ['gain > 0', 'gain < 0', ['acc.n >= 500'], /checks.0 can never hold.*0 to 200/],
  ['gain > 0', 'gain < 0', ['acc > 0.9', 'acc < 0.8'], /never all hold/],
])('go: %s, kill: %s, checks: %j', async (go, kill, checks, expected) => {
  expect(await warningsOf(go, kill, checks)).toEqual([expect.stringMatching(expected)]);
});

test('sound rules, and an overlap that a check rules out, get no warning', async () => {
  expect(await warningsOf('gain.lower > -0.5', 'gain.upper < -0.5')).toEqual([]);
  expect(await warningsOf('gain > 0', 'gain < 0 or acc < 0.5', ['acc > 0.6'])).toEqual([]);
});
