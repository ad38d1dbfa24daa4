import { kindOf } from '../candidates/kinds.js';
import type { Dataset, State } from '../data/item.js';
import type { Question } from '../spec/question.js';
import type { ResolvedSpec } from '../spec/resolved.js';
import { seededRandom } from '../stats/random.js';
import { shuffled } from '../stats/shuffled.js';
import { BASE_ARM, type Decision } from './decision.js';
import type { Shard } from './shard.js';

export interface PlannedCall extends Pick<
  Decision,
  'candidate' | 'item' | 'split' | 'repeat' | 'arm'
> {
  state: State;
  questions: readonly Question[];
  fold?: number;
  /** Calls of different candidates on the same item and repeat share it. */
  position: number;
}

/** Recorded answers are the same however often they are read. */
export function repeatsOf(spec: ResolvedSpec, candidate: string): number {
  const config = spec.candidates[candidate]!;
  if (kindOf(config).runs === 'recorded') return 1;
  return (config.repeats as number | undefined) ?? spec.repeats;
}

/**
 * Gives each candidate's calls, in order. Items are shuffled by the seed, so that a run that ends
 * early has seen a random sample, and a slow hour does not fall on one label.
 */
export function callPlanner(
  { spec, items }: { spec: ResolvedSpec; items: Dataset },
  shard?: Shard,
): (candidate: string) => PlannedCall[] {
  const questions = Object.values(spec.questions);
  const ordered = (['calibration', 'test'] as const)
    .flatMap((split) =>
      shuffled(items[split], seededRandom(spec.seed, 'order', split)).map(
        ({ id, state, fold }) => ({
          item: id,
          split,
          state,
          fold,
        }),
      ),
    )
    .filter((_, at) => shard === undefined || at % shard.count === shard.index - 1);
  return (candidate) => {
    const calls: PlannedCall[] = [];
    for (let repeat = 0; repeat < repeatsOf(spec, candidate); repeat++) {
      for (const { item, split, state, fold } of ordered) {
        if (repeat > 0 && split !== 'test') continue;
        const position = calls.length;
        calls.push({
          candidate,
          item,
          split,
          repeat,
          arm: BASE_ARM,
          state,
          questions,
          fold,
          position,
        });
      }
    }
    return calls;
  };
}
