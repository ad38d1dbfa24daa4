import { z } from 'zod';
import type { Example } from '../../core/candidate.js';
import { seededRandom, shuffled } from '../../stats/random.js';

export const shotsSchema = z.union([z.int().min(1), z.literal('all')], {
  error: 'expected a whole number from 1, or "all"',
});

export type Shots = z.infer<typeof shotsSchema>;

/** The settings of every kind that can have a learning curve. */
export const shotsFields = {
  shots: shotsSchema
    .optional()
    .describe('Training rows per label. A list, such as [5, 10, all], gives a learning curve.'),
  shots_question: z
    .string()
    .optional()
    .describe('The question whose labels the shots count. May be left out where there is one.'),
};

export function shotsName(entry: string, shots: Shots): string {
  return shots === 'all' ? entry : `${entry}-${shots}shot`;
}

/**
 * At most `shots` rows for each label of a question, in the order of `train`. With one seed, a
 * smaller draw lies within a larger. A label takes a row from each group before a second from any,
 * because rows of one group are correlated.
 */
export function drawShots<Row extends Pick<Example, 'labels' | 'group'>>(
  train: readonly Row[],
  shots: Shots,
  question: string,
  seed: number,
): readonly Row[] {
  if (shots === 'all') return train;
  const turnIn = counter();
  const queue = shuffled(train, seededRandom(seed, 'shots'))
    .map((row) => ({
      row,
      turn: row.group === undefined ? 0 : turnIn(JSON.stringify([row.labels[question], row.group])),
    }))
    .sort((a, b) => a.turn - b.turn);
  const placeIn = counter();
  const drawn = new Set<Row>();
  for (const { row } of queue) if (placeIn(row.labels[question]!) < shots) drawn.add(row);
  return train.filter((row) => drawn.has(row));
}

/** Returns a function that counts the earlier calls with the same key. */
function counter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => {
    const before = counts.get(key) ?? 0;
    counts.set(key, before + 1);
    return before;
  };
}
