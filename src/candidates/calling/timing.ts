import { z } from 'zod';

export const attemptSchema = z.object({
  ms: z.number().min(0),
  outcome: z.string().describe('"ok", or what went wrong, such as "timeout" or "http 429".'),
  backoff_ms: z.number().min(0).optional().describe('The pause that followed this attempt.'),
});

export type Attempt = z.infer<typeof attemptSchema>;

/** The measured times of a call. Recorded answers have none. */
export interface Timing {
  latency_ms?: number;
  wait_ms?: number;
  queue_ms?: number;
  attempts?: Attempt[];
  /** The reply came from the cache, so nothing was timed. */
  cached?: true;
}
