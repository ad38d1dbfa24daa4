// Expected values: the same numbers, as JavaScript literals.
import { expect, test } from 'vitest';
import { notationOf, readNumber } from '../../src/data/cell-number.js';

const read = (cells) => cells.map((cell) => readNumber(cell, notationOf(cells)));

// prettier-ignore
test.each([
  [['0,5', '0,875', '1,000', '-1,5e-3', ',5'], [0.5, 0.875, 1, -0.0015, 0.5]],
  [['57.7%', '100 %', '0.25', '5e1%'], [0.577, 1, 0.25, 0.5]],
  [['57,7\u00a0%', '1,125%'], [0.577, 0.01125]],
  [['1,234', '1,234.5', '12'], [1234, 1234.5, 12]],
  [['1,234', '1,234,567'], [1234, 1234567]],
  [['1.234', '1.234,5'], [1234, 1234.5]],
  [['1.234', '7', 0.5], [1.234, 7, 0.5]],
  [['1\u202f234,5', '1 000'], [1234.5, 1000]],
  [["1'234.5", '−2', '$0.01', ' 010 '], [1234.5, -2, 0.01, 10]],
])('%j is %j', (cells, numbers) => expect(read(cells)).toEqual(numbers));

test.each([
  [['1,234', '12'], 'could be 1234 or 1.234'],
  [['0,5', '0.5'], 'both decimal marks'],
  [['87', '90%'], 'beside "90%"'],
  ...['', '.', '%', '0x10', '1e999', 'Infinity', '1,2,3', '12 34', '1.2.2024', '5 ms', true].map(
    (cell) => [[cell], 'not a number'],
  ),
])('the first of %j is refused', (cells, why) => expect(read(cells)[0].fault).toContain(why));
