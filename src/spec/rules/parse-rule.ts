import { InputError } from '../../core/support/errors.js';
import { MOST_RULE_DEPTH, MOST_RULE_LENGTH } from '../../core/support/limits.js';
import { nearest } from '../../core/support/suggest.js';
import { OPERATORS, type Comparison, type Junction, type Operator, type Rule } from './rule.js';

const SUFFIXES = ['lower', 'upper', 'n'] as const;

const MIRRORED: Record<Operator, Operator> = {
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  '==': '==',
  '!=': '!=',
};

/**
 * Reads a rule such as `gain.lower > 0 and (ece < 0.05 or ece.n < 100)`, in which `and` binds
 * tighter than `or`. The text is never executed. Throws an InputError that names the column.
 */
export function parseRule(text: string): Rule {
  if (text.length > MOST_RULE_LENGTH) {
    const cause = `it is longer than ${MOST_RULE_LENGTH} characters`;
    throw ruleError(MOST_RULE_LENGTH + 1, cause, 'Split it into several hypotheses.');
  }
  if (text.trim() === '') throw ruleError(1, 'it is empty', EXAMPLE);
  const rest = tokens(text);
  const rule = disjunction(rest, 0);
  if (rest[0]!.type !== 'end') throw afterComparison(rest[0]!);
  return rule;
}

// Each of these takes its tokens off the front of `rest`.

function disjunction(rest: Token[], depth: number): Rule {
  return joined('or', rest, () => joined('and', rest, () => term(rest, depth)));
}

function joined(type: Junction['type'], rest: Token[], part: () => Rule): Rule {
  const rules = [part()];
  while (rest[0]!.type === type) {
    rest.shift();
    rules.push(part());
  }
  return rules.length === 1 ? rules[0]! : { type, rules };
}

function term(rest: Token[], depth: number): Rule {
  if (rest[0]!.type !== '(') return comparison(rest);
  const { column } = rest.shift()!;
  if (depth === MOST_RULE_DEPTH) {
    throw ruleError(
      column,
      `brackets nest more than ${MOST_RULE_DEPTH} deep`,
      'Use fewer brackets.',
    );
  }
  const rule = disjunction(rest, depth + 1);
  const next = rest.shift()!;
  if (next.type === 'end') throw ruleError(column, 'this bracket is never closed', 'Add a ")".');
  if (next.type !== ')') throw afterComparison(next);
  return rule;
}

function comparison(rest: Token[]): Comparison {
  const left = operand(rest);
  const middle = rest.shift()!;
  if (middle.type !== 'operator') {
    if (left.text === 'not') throw ruleError(left.column, 'there is no "not"', NO_NEGATION);
    throw unexpected(middle, 'one of < <= > >= == !=', EXAMPLE);
  }
  const right = operand(rest);
  if (left.type === right.type) {
    const hint =
      left.type === 'name'
        ? 'To compare two candidates, declare a measure with "minus" and compare it with 0.'
        : EXAMPLE;
    throw unexpected(right, left.type === 'name' ? 'a number' : 'a measure', hint);
  }
  const written = middle.text as Operator;
  const [name, number, operator] =
    left.type === 'name' ? [left, right, written] : [right, left, MIRRORED[written]];
  return { type: 'comparison', ...reference(name), operator, value: Number(number.text) };
}

function operand(rest: Token[]): Token {
  const token = rest.shift()!;
  if (token.type === 'name' || token.type === 'number') return token;
  throw unexpected(token, 'a measure or a number', EXAMPLE);
}

function reference({ text, column }: Token): Pick<Comparison, 'measure' | 'field'> {
  const dot = text.indexOf('.');
  if (dot < 0) return { measure: text, field: 'estimate' };
  const [measure, suffix] = [text.slice(0, dot), text.slice(dot + 1)];
  const field = SUFFIXES.find((known) => known === suffix);
  if (field !== undefined) return { measure, field };
  const meant = nearest(suffix, SUFFIXES);
  const hint =
    meant === undefined
      ? `Write ${measure} for the estimate, or ${measure}.lower, ${measure}.upper or ${measure}.n.`
      : `Did you mean "${measure}.${meant}"?`;
  throw ruleError(column + dot, `a measure has no ".${suffix}"`, hint);
}

function afterComparison(token: Token): InputError {
  if (token.type === ')') {
    return ruleError(token.column, 'this bracket was never opened', 'Remove it, or add a "(".');
  }
  const lower = token.text.toLowerCase();
  let hint = 'Join comparisons with "and" or "or", as in: gain > 0 and gain < 0.1';
  if (lower === 'and' || lower === 'or') hint = `Write "${lower}" in lower case.`;
  return unexpected(token, '"and" or "or"', hint);
}

function unexpected(token: Token, wanted: string, hint: string): InputError {
  const found = token.type === 'end' ? 'the rule ends' : `found "${token.text}"`;
  return ruleError(token.column, `expected ${wanted}, but ${found}`, hint);
}

export interface Token {
  type: 'name' | 'number' | 'operator' | 'and' | 'or' | '(' | ')' | 'end';
  text: string;
  /** From 1. */
  column: number;
}

// Each alternative matches more than the grammar allows, so that an error can quote the whole word.
const LEXEME =
  /(?<name>[A-Za-z][\w.-]*)|(?<number>[+-]?\.?\d(?:[eE][+-]|,(?=\d)|[\w.])*(?:\s*%)?)|[<>=!]+|&+|\|+|\S/gu;
const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

const MEANT: Record<string, string> = {
  '&&': 'and',
  '&': 'and',
  ',': 'and',
  '||': 'or',
  '|': 'or',
  '=': '==',
  '===': '==',
  '=>': '>=',
  '=<': '<=',
  '<>': '!=',
  '!==': '!=',
  '≥': '>=',
  '≤': '<=',
  '≠': '!=',
  '−': '-',
  '[': '(',
  ']': ')',
};

const EXAMPLE = 'A rule looks like: gain.lower > 0 and ece <= 0.05';
const NO_NEGATION = 'Turn the comparison round instead: the opposite of a < 1 is a >= 1.';

function ruleError(column: number, cause: string, hint: string): InputError {
  return new InputError({ message: `Column ${column} of the rule: ${cause}.`, hint });
}

/** The words of a rule. The last is always `end`. */
export function tokens(text: string): Token[] {
  const found = [...text.matchAll(LEXEME)].map(({ 0: word, index, groups }): Token => {
    const column = index + 1;
    if (word === 'and' || word === 'or' || word === '(' || word === ')') {
      return { type: word, text: word, column };
    }
    if (groups?.name !== undefined) return { type: 'name', text: word, column };
    if (groups?.number !== undefined) {
      if (NUMBER.test(word) && Number.isFinite(Number(word))) {
        return { type: 'number', text: word, column };
      }
      throw ruleError(column, `${JSON.stringify(word)} is not a plain number`, numberHint(word));
    }
    if (OPERATORS.some((operator) => operator === word)) {
      return { type: 'operator', text: word, column };
    }
    throw ruleError(column, `${JSON.stringify(word)} is not understood`, symbolHint(word));
  });
  return [...found, { type: 'end', text: '', column: text.trimEnd().length + 1 }];
}

function numberHint(word: string): string {
  const leading = Number.parseFloat(word);
  if (word.includes(',')) return 'Use a point for decimals, and no separator for thousands.';
  if (word.endsWith('%')) {
    return `Shares run from 0 to 1: write ${Number((leading / 100).toPrecision(12))}.`;
  }
  if (/\d(?:and|or)/.test(word)) return 'Put a space between a number and the next word.';
  if (/\dm?s$/.test(word)) {
    const ms = word.endsWith('ms') ? leading : Number((leading * 1000).toPrecision(12));
    return `Latency is in milliseconds, with no unit: write ${ms}.`;
  }
  return 'Write a finite number with no unit, such as 0.05, -1 or 1e-3.';
}

function symbolHint(word: string): string {
  if (Object.hasOwn(MEANT, word)) return `Write "${MEANT[word]}".`;
  if (word === '!') return NO_NEGATION;
  if ('+-*/'.includes(word)) {
    return 'A rule does no arithmetic. Declare a measure with "minus" or "over", and compare that.';
  }
  return EXAMPLE;
}
