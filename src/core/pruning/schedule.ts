import { z } from 'zod';
import type { Part, Timeline } from './timeline.js';

/** When outputs may be pruned. A replay, a study and the adapters all follow it through `planEdits`. */
export const scheduleSchema = z.strictObject({
  every: z.int().min(1).default(10).describe('A batch is decided after every this many outputs.'),
  keep: z.int().min(0).default(3).describe('The latest outputs, which wait for the next batch.'),
  apply: z
    .enum(['cold', 'batch'])
    .default('cold')
    .describe('Pruning takes effect when the prompt cache has expired, or at each batch.'),
  repay: z
    .int()
    .min(0)
    .default(3)
    .describe('With `cold`: also when this many requests repay the lost cache. 0 is never.'),
});

export type Schedule = z.infer<typeof scheduleSchema>;

export const DEFAULT_SCHEDULE: Schedule = scheduleSchema.parse({});

/** The built-in rules, the most cautious first. They prune every old output. */
export const RULES: Record<string, Schedule> = {
  'mask-cold': { ...DEFAULT_SCHEDULE, repay: 0 },
  'mask-repaid': DEFAULT_SCHEDULE,
  'mask-batch': { ...DEFAULT_SCHEDULE, apply: 'batch' },
  'mask-each-step': { ...DEFAULT_SCHEDULE, apply: 'batch', every: 1, keep: 10 },
};

/** A shorter text is never pruned. */
export const SHORTEST_PRUNED = 500;
/** About the length of the stub that replaces a pruned text. */
export const STUB_CHARS = 160;
/** A context with fewer requests is too likely to end before a lost cache is repaid. */
const LONG_CONTEXT = 60;
/** The price of a cache read, as a multiple of the input price. */
const CACHE_READ = 0.1;

/** From request `step` on, `size` characters stand in place of the part. Both are indices. */
export interface Edit {
  step: number;
  part: number;
  size: number;
  /** The replacement, if it holds some of the original. */
  text?: string;
}

/** How many of a context's outputs have been in a batch. */
export function decidedOutputs(
  outputs: number,
  { every, keep }: Pick<Schedule, 'every' | 'keep'>,
): number {
  return Math.max(0, outputs - (outputs % every) - keep);
}

/**
 * Says which parts of a context are pruned, and at which request. `prunes` is a gate's decision on
 * an output; without one, every old output is pruned. A gate does not judge the arguments of writes,
 * which are pruned from its first shortcut on. Later requests never change the earlier edits.
 */
export function planEdits(
  { steps, parts }: Timeline,
  schedule: Schedule,
  prunes: (output: Part) => boolean = () => true,
): Edit[] {
  const edits: Edit[] = [];
  let waiting: number[] = [];
  let [next, removed, hasActed] = [0, 0, false];
  for (const [step, { outputs, chars, cold, rewrite }] of steps.entries()) {
    const decided = decidedOutputs(outputs, schedule);
    for (; next < parts.length && parts[next]!.position < decided; next++) {
      const part = parts[next]!;
      const isChosen: boolean = part.argument ? hasActed : prunes(part);
      hasActed ||= isChosen;
      if (isChosen && !part.kept && part.size >= SHORTEST_PRUNED) waiting.push(next);
    }
    waiting = waiting.filter((part) => step < (parts[part]!.cleared ?? Infinity));
    const freed = waiting.reduce((sum, part) => sum + parts[part]!.size - STUB_CHARS, 0);
    // The worse case is assumed: all that stays in the context must be written to the cache again.
    const lost = (rewrite - CACHE_READ) * (chars - removed - freed);
    const isRepaid =
      schedule.repay > 0 &&
      step >= LONG_CONTEXT &&
      lost <= CACHE_READ * freed * (1 + schedule.repay);
    if (!cold && !isRepaid && schedule.apply !== 'batch') continue;
    for (const part of waiting.splice(0)) edits.push({ step, part, size: STUB_CHARS });
    removed += freed;
  }
  return edits;
}
