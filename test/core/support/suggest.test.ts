import { expect, test } from 'vitest';
import { nearest } from '../../../src/core/support/suggest.js';

const QUEUES = ['IT Support', 'Product Support', 'Technical Support', 'Customer Service'];

test.each([
  ['Tech Support', QUEUES, 'Technical Support'],
  ['cust_serv', QUEUES, 'Customer Service'],
  ['Technical Support', ['Tech Support', 'Clinical Support'], 'Tech Support'],
  ['IT Suport', QUEUES, 'IT Support'],
  ['tech', ['text', 'technical'], 'technical'],
  ['car', ['card', 'cargo'], 'card'],
  ['pay', ['payment', 'payroll'], undefined],
  ['Support', QUEUES, undefined],
])('%j among %j stands for %j', (typed, known, meant) => expect(nearest(typed, known)).toBe(meant));
