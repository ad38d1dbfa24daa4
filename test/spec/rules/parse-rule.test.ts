import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/core/support/errors.js';
import { parseRule } from '../../../src/spec/rules/parse-rule.js';
import { measuresIn } from '../../../src/spec/rules/rule.js';

function problemOf(text) {
  try {
    parseRule(text);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.problems[0];
  }
  throw new Error(`${text} was accepted`);
}

describe('parseRule', () => {
  test.each([
    ['gain > 0', 'gain', 'estimate', '>', 0],
    ['gain.lower>=-0.01', 'gain', 'lower', '>=', -0.01],
    [' top-1_b.upper\n< 1E-3 ', 'top-1_b', 'upper', '<', 0.001],
    ['order.n != +2.5e2', 'order', 'n', '!=', 250],
    ['((.5 <= android))', 'android', 'estimate', '>=', 0.5],
  ])('reads %j', (text, measure, field, operator, value) => {
    expect(parseRule(text)).toEqual({ type: 'comparison', measure, field, operator, value });
  });

  test.each([
    ['a > 0 && b > 0', 7, '"and"'],
    ['a > 0 || b > 0', 7, '"or"'],
    ['a > 0 AND b > 0', 7, 'lower case'],
    ['a = 1', 3, '"=="'],
    ['a => 1', 3, '">="'],
    ['a > 5%', 5, 'write 0.05.'],
    ['a > 0,5', 5, 'point for decimals'],
    ['a < 50ms', 5, 'write 50.'],
    ['a < 1.5s', 5, 'write 1500.'],
    ['a < 1e999', 5, 'finite'],
    ['a < 0x10', 5, 'finite'],
    ['gain.lowr > 0', 5, '"gain.lower"'],
    ['gain.estimate > 0', 5, 'Write gain for the estimate'],
    ['a > b', 5, '"minus"'],
    ['a - b > 0', 3, 'no arithmetic'],
    ['0 < a < 1', 7, 'Join comparisons'],
    ['not a > 0', 1, 'Turn the comparison round'],
    ['1 > 0', 5, 'A rule looks like'],
    ['a > 0 and', 10, 'A rule looks like'],
    ['a', 2, 'A rule looks like'],
    [' ', 1, 'A rule looks like'],
    ['a > 0 or (b > 0', 10, 'Add a ")"'],
    ['a > 0)', 6, 'Remove it'],
    [`${'('.repeat(21)}a > 0${')'.repeat(21)}`, 21, 'fewer brackets'],
  ])('explains %j', (text, column, hint) => {
    const problem = problemOf(text);
    expect(problem.message).toContain(`Column ${column} `);
    expect(problem.hint).toContain(hint);
  });

  test('refuses an endless rule', () => {
    expect(problemOf('a > 0 and '.repeat(500) + 'a > 0').message).toContain('longer than');
  });

  test('any text is a rule or an input error', () => {
    const word = fc.constantFrom(...'a a.n a. 1 -1e3 ( ) and or < >= = % . toString'.split(' '));
    const soup = fc.array(word, { maxLength: 9 }).map((words) => words.join(' '));
    fc.assert(
      fc.property(fc.oneof(soup, fc.string({ unit: 'binary' })), (text) => {
        try {
          return measuresIn(parseRule(text)).length > 0;
        } catch (error) {
          return error instanceof InputError && Boolean(error.problems[0].hint);
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

test('measuresIn lists each measure once, as written', () => {
  expect(measuresIn(parseRule('b.lower > 0 and (1 > a or b.n > 9)'))).toEqual(['b', 'a']);
});
