import { expect, test } from 'vitest';
import { retryDelay } from '../../../src/candidates/remote/call-fault.js';
import { classifyError } from '../../../src/candidates/remote/fault-table.js';

// The texts paraphrase errors that providers document or that their users have reported.
test.each([
  [400, 'Your credit balance is too low.', 'account'],
  [400, 'API key not valid.', 'account'],
  [429, 'You exceeded your current quota. insufficient_quota', 'account'],
  [429, 'Limit reached on requests per day (RPD). Try again in 9s.', 'account'],
  [
    429,
    'You exceeded your current quota. {"quotaId":"RequestsPerDay","retryDelay":"9s"}',
    'account',
  ],
  [429, 'You exceeded your current quota. {"retryDelay":"9s"}', 'passing', 'rate limit'],
  [
    429,
    'Limit reached on tokens per min. Add a payment method under billing.',
    'passing',
    'rate limit',
  ],
  [403, 'Rate limit exceeded for this API key.', 'passing', 'rate limit'],
  [429, 'Request too large: 40000 tokens per min.', 'item'],
  [403, 'Your input was flagged.', 'item'],
  [400, 'Over the maximum context length; lower max_completion_tokens.', 'item'],
  [400, 'Unsupported value: temperature.', 'setting'],
  [400, 'Your plan has lapsed.', 'unclear'],
  [503, '', 'passing', 'unavailable'],
])('%d %j is a fault of the kind %s', (status, text, fault, busy?) => {
  expect(classifyError({ status, text }, 'an item')).toMatchObject({ fault, busy });
});

test('words that the server quotes from the item do not blame the account', () => {
  const error = { status: 400, text: 'Cannot parse "What is my credit balance?"' };
  expect(classifyError(error, 'What is my credit balance?').fault).toBe('unclear');
});

test('a delay is read from the body if no header gives one', () => {
  const delays = ['{"retryDelay":"7s"}', 'Please try again in 250ms.', 'Slow down.'];
  expect(delays.map((text) => retryDelay(new Headers(), text))).toEqual([7000, 250, undefined]);
});
