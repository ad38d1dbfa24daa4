import { countWhere } from '../columns.js';
import type { Sample } from './metric.js';

/** Without it, one label that was given no chance would make the log loss infinite. */
export const LEAST_PROBABILITY = 1e-6;

/** Says how often the label's probability lay under the floor. `effect` ends the sentence. */
export function flooredNotes({ candidate, columns }: Sample, effect: string): string[] {
  const { labelProbability } = columns;
  const floored = countWhere(labelProbability, (share) => share < LEAST_PROBABILITY);
  if (floored === 0) return [];
  return [
    `${candidate} gave the label a probability under 1e-6 on ${floored} of ${labelProbability.length} rows, ${effect}.`,
  ];
}
