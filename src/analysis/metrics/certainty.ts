import { note, type Note } from '../../core/note.js';
import { countWhere, type Columns } from '../columns.js';

/** A candidate's probabilities or confidences. If one is missing, the other is used. */
export function certainty(
  wanted: 'probability' | 'confidence',
  { candidate, columns }: { candidate: string; columns: Columns },
): { values: Float64Array; notes: Note[] } {
  const other = wanted === 'probability' ? 'confidence' : 'probability';
  const [given, spare] = [columns[wanted], columns[other]];
  const values = given.map((value, row) => (Number.isNaN(value) ? spare[row]! : value));
  const borrowed = countWhere(given, (value, row) => !Object.is(value, values[row]));
  if (borrowed === 0) return { values, notes: [] };
  const extent = given.every(Number.isNaN) ? '' : ` on ${borrowed} of ${given.length} rows`;
  const says = `gave no ${wanted}${extent}, so its ${other} stands in.`;
  return { values, notes: [note('stand_in', says, { candidate, lacks: wanted, rows: borrowed })] };
}
