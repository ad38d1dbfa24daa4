import { z } from 'zod';
import { kindOf } from '../candidates/kinds.js';
import { questionsFor } from '../candidates/wording.js';
import type { Dataset, Item, State } from '../core/item.js';
import type { Question } from '../core/question.js';
import { InputError } from '../core/support/errors.js';
import { groupBy } from '../core/support/records.js';
import type { ResolvedSpec } from '../spec/schema.js';
import type { ProbeOf } from '../spec/sections/probe-schema.js';
import { seededRandom, shuffled } from '../stats/random.js';
import { BASE_ARM, type Decision } from './decision.js';
import {
  armsOf,
  probedItems,
  rewordedQuestions,
  whyInapplicable,
  withText,
  type Arm,
  type Rewording,
} from './probes/arms.js';
import type { Added } from './probes/unseen.js';
import { roundNumbering, roundSize } from './rounds.js';

export interface PlannedCall extends Pick<
  Decision,
  'candidate' | 'item' | 'split' | 'repeat' | 'arm'
> {
  state: State;
  questions: readonly Question[];
  fold?: number;
  /** What a probe added to the state, or made of a question. */
  added?: Added;
  rewording?: Rewording;
  /** Its place among the candidate's calls. */
  position: number;
  /** All candidates answer the same items in one round. */
  round: number;
}

/** Recorded answers are the same however often they are read. */
export function repeatsOf(spec: ResolvedSpec, candidate: string): number {
  const config = spec.candidates[candidate]!;
  if (kindOf(config).runs === 'recorded') return 1;
  return (config.repeats as number | undefined) ?? spec.repeats;
}

/** Whether a candidate is asked the calibration rows. */
export function isCalibrated({ calibrated }: ResolvedSpec, candidate: string): boolean {
  return calibrated?.includes(candidate) ?? true;
}

/**
 * Gives each candidate's calls, in order: the items, then their probes, then the repeats. Items are
 * shuffled by the seed, so that a run that ends early has seen a random sample, and a slow hour
 * does not fall on one label.
 */
export function callPlanner(
  { spec, items }: { spec: ResolvedSpec; items: Dataset },
  shard?: Shard,
): (candidate: string) => PlannedCall[] {
  const calibration = shuffled(items.calibration, seededRandom(spec.seed, 'order', 'calibration'));
  const test = testOrder(spec, items.test);
  const own =
    shard &&
    new Set([...calibration, ...test].filter((_, at) => at % shard.count === shard.index - 1));

  const inShard = (list: Item[]): Item[] => (own ? list.filter((one) => own.has(one)) : list);
  const size = roundSize(spec, inShard(test).length);

  return (candidate) => {
    const questions = questionsFor(spec.candidates[candidate]!, Object.values(spec.questions));
    const arms = armsOf({
      ...spec,
      questions: Object.fromEntries(questions.map((one) => [one.name, one])),
    });
    const intoRounds = roundNumbering(size, shard);
    const calls: PlannedCall[] = [];
    const add = (list: Item[], split: Decision['split'], repeat: number, arm?: Arm): void => {
      const rounds = intoRounds(inShard(list));
      if (split === 'calibration' && !isCalibrated(spec, candidate)) return;
      if (arm && whyInapplicable(arm.probe, spec.candidates[candidate]!)) return;
      for (const item of inShard(list)) {
        const { id, state, fold } = item;
        const position = calls.length;
        const call = {
          candidate,
          item: id,
          split,
          repeat,
          arm: BASE_ARM,
          state,
          questions,
          fold,
          position,
          round: rounds.get(item)!,
        };
        calls.push(arm ? probed(call, item, arm) : call);
      }
    };
    add(calibration, 'calibration', 0);
    add(test, 'test', 0);
    for (const arm of arms) add(probedItems(arm.probe, test), 'test', 0, arm);
    for (let repeat = 1; repeat < repeatsOf(spec, candidate); repeat++) add(test, 'test', repeat);
    return calls;
  };
}

/** The other questions are asked too, so that the probe is the only difference between two calls. */
function probed(
  call: PlannedCall,
  item: Item,
  { name: arm, probe, insertion, rewording }: Arm,
): PlannedCall {
  if (rewording)
    return { ...call, arm, rewording, questions: rewordedQuestions(call.questions, rewording) };
  const { field, position = 'end', type } = probe as ProbeOf<'injection' | 'padding'>;
  const text = insertion!(item);
  const state = withText(item.state, text, { field, position, type });
  return { ...call, arm, added: { text, position }, state };
}

/**
 * The seeded order in which test items are asked. A sequential run asks whole groups, each with the
 * same chance of coming first whatever its size.
 */
export function testOrder(
  { seed, sequential }: Pick<ResolvedSpec, 'seed' | 'sequential'>,
  test: readonly Item[],
): Item[] {
  const random = seededRandom(seed, 'order', 'test');
  if (!sequential) return shuffled(test, random);
  return shuffled([...groupBy(test, (item) => item.group ?? item).values()], random).flat();
}

/** A dataset with only the test items that are asked first. They keep the dataset's order. */
export function firstRows(spec: ResolvedSpec, dataset: Dataset, rows: number): Dataset {
  const asked = new Set(testOrder(spec, dataset.test).slice(0, rows));
  return { ...dataset, test: dataset.test.filter((item) => asked.has(item)) };
}

/** Part `index` of `count`, counted from 1. */
export const shardSchema = z.object({ index: z.int().min(1), count: z.int().min(1) });

export type Shard = z.infer<typeof shardSchema>;

export const shardText = ({ index, count }: Shard): string => `${index}/${count}`;

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InputError({
    message: `"${text}" is not a shard`,
    hint: 'Write 2/8 for the second of eight. Shards are counted from 1.',
  });
}
