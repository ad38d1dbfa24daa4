import { z } from 'zod';
import { attemptSchema } from '../candidates/calling/timing.js';
import { FAILURE_KINDS } from '../core/candidate.js';

export const DECISION_FORMAT = 1;

/** The arm of an item as it stands in the dataset. */
export const BASE_ARM = 'base';

const share = z.number().min(0).max(1);
const amount = z.number().min(0);

/** One line of decisions.jsonl. It holds neither the state nor the label. */
export const decisionSchema = z.object({
  format: z.literal(DECISION_FORMAT),
  candidate: z.string(),
  item: z.string(),
  split: z.enum(['calibration', 'test']),
  question: z.string(),
  repeat: z.int().min(0).describe('0 is the decision that is scored.'),
  arm: z.string().describe('"base", or the probe that changed the item.'),
  answer: z.string().optional().describe('Absent exactly where there is a failure.'),
  failure: z.enum(FAILURE_KINDS).optional(),
  message: z.string().optional().describe('Why it failed.'),
  probabilities: z.array(share).optional().describe("In the order of the lock's options."),
  probability: share.optional().describe('Of the answer, where there is no whole distribution.'),
  confidence: share.optional(),
  round: z.int().min(0).optional().describe('The candidates were timed on the same items in it.'),
  latency_ms: amount.optional().describe('Of the successful attempt.'),
  wait_ms: amount.optional().describe('All attempts and back-off. Absent, it is latency_ms.'),
  queue_ms: amount.optional().describe('Held back by the rate limit, before any attempt.'),
  attempts: z
    .array(attemptSchema)
    .optional()
    .describe('Absent where no call was retried or failed.'),
  cached: z
    .literal(true)
    .optional()
    .describe('The reply came from the cache, so it has no latency and was not paid for again.'),
  cost_usd: amount.optional().describe("This question's share of the call."),
  usage: z
    .object({
      input_tokens: amount.optional(),
      output_tokens: amount.optional(),
      cached_input_tokens: amount.optional(),
      cache_write_tokens: amount.optional(),
    })
    .optional()
    .describe('Of the whole call.'),
  model: z.string().optional().describe('The model that answered.'),
  truncated: z.boolean().optional(),
  unseen: z.boolean().optional().describe('The text that a probe added may have been cut away.'),
  warnings: z.array(z.string()).optional(),
  provider: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
});

export type Decision = z.infer<typeof decisionSchema>;
