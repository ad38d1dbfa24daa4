import { note, type Note } from '../../core/note.js';
import { PROBABILITY_FLOOR } from '../../stats/temper.js';
import { countWhere } from '../columns.js';
import type { Sample } from './metric.js';

/**
 * Reports how often the label's probability was below the minimum of 1e-6. `effect` ends the
 * sentence.
 */
export function flooredNotes({ candidate, columns }: Sample, effect: string): Note[] {
  const { labelProbability } = columns;
  const floored = countWhere(labelProbability, (share) => share < PROBABILITY_FLOOR);
  if (floored === 0) return [];
  const says = `gave the label a probability under 1e-6 on ${floored} of ${labelProbability.length} rows, ${effect}.`;
  return [note('floored', says, { candidate, rows: floored })];
}
