import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { parseRule } from '../../../src/spec/rules/parse-rule.js';
import { holds, OPERATORS } from '../../../src/spec/rules/rule.js';
import fc from 'fast-check';

const passing = (estimate, cutoff) =>
  OPERATORS.filter((operator) =>
    holds(parseRule(`a ${operator} ${cutoff}`), { a: { estimate, lower: 0, upper: 1, n: 9 } }),
  );

test('float noise decides nothing, but a small real gap does', () => {
  expect(passing(0.87 - 0.77, 0.1)).toEqual(['<=', '>=', '==']);
  expect(passing(0.1 + 0.2, 0.3)).toEqual(['<=', '>=', '==']);
  expect(passing(1.1 * 100_000, 110_000)).toEqual(['<=', '>=', '==']);
  expect(passing(0.1 + 1e-11, 0.1)).toEqual(['>', '>=', '!=']);
});

test('a comparison with an undefined figure is false', () => {
  expect(passing(null, 0)).toEqual([]);
  expect(passing(NaN, 0)).toEqual([]);
  expect(holds(parseRule('constructor != 0'), {})).toBe(false);
  const a = { estimate: 1, lower: null, upper: null, n: 3 };
  expect(holds(parseRule('a.lower >= 0 or a.n == 3'), { a })).toBe(true);
});

// Expected values: JavaScript's own evaluation of the same text, on whole numbers.
test('agrees with JavaScript on precedence, brackets and either order of sides', () => {
  const whole = fc.integer({ min: -2, max: 2 });
  const name = fc.constantFrom('a', 'a.lower', 'a.upper', 'a.n', 'b', 'b.lower');
  const comparison = fc
    .tuple(name, fc.constantFrom(...OPERATORS), whole, fc.boolean())
    .map(([left, sign, right, turn]) => (turn ? [right, sign, left] : [left, sign, right]))
    .map((parts) => parts.join(' '));
  const { rule } = fc.letrec((tie) => ({
    rule: fc.oneof({ maxDepth: 4 }, comparison, tie('joined'), tie('joined'), tie('bracketed')),
    joined: fc
      .tuple(tie('rule'), fc.constantFrom('and', 'or'), tie('rule'))
      .map((parts) => parts.join(' ')),
    bracketed: tie('rule').map((inner) => `(${inner})`),
  }));
  const figure = fc.record({ estimate: whole, lower: whole, upper: whole, n: whole });
  fc.assert(
    fc.property(rule, figure, figure, (text, a, b) => {
      const script = text
        .replaceAll('and', '&&')
        .replaceAll('or', '||')
        .replace(/\b([ab])(?!\.)\b/g, '$1.estimate');
      expect(holds(parseRule(text), { a, b })).toBe(runInNewContext(script, { a, b }));
    }),
    { seed: 2, numRuns: 300 },
  );
});
