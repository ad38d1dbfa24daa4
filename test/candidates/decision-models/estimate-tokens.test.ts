import { expect, test } from 'vitest';
import { estimateTokens } from '../../../src/candidates/remote/price.js';

// The counts are those of GPT-2's tokenizer, from Python's `tokenizers`.
test.each([
  ['I was charged twice for my card, and I would like a refund.', 15],
  ['3f2b8c1e-9a4d-4e7f-b6c0-5d1a2e8f7c94', 35],
  ['9f86d081884c7d659a2feaa0c55ad015a3bf4f1b', 27],
  ['{"id":48213,"tags":["a_b","HTTP"]}', 15],
  ['カードをなくしました', 10],
  ['Я потерял карту', 16],
])('errs high on %s, within reason', (text, tokens) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(tokens);
  expect(estimateTokens(text)).toBeLessThanOrEqual(2 * tokens);
});
