import { note, type Note } from '../../core/note.js';
import { countWhere, FAILED, type Columns } from '../columns.js';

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

/** A noul's P(yes), row by row. It is NaN for a failure, and 1 or 0 for a bare answer. */
export function yesScores(sample: { candidate: string; columns: Columns }): {
  scores: Float64Array;
  notes: Note[];
} {
  // The options of a noul are no and yes, so the option index is 0 for no and 1 for yes.
  const { label, answer, yesProbability } = sample.columns;
  const { values, notes } = certainty('probability', sample);
  let bare = 0;
  const scores = yesProbability.map((given, row) => {
    if (answer[row] === FAILED) return NaN;
    const [share, ofYes] = Number.isNaN(given) ? [values[row]!, answer[row]] : [given, 1];
    if (Number.isNaN(share)) {
      bare++;
      return answer[row] === 1 ? 1 : 0;
    }
    // Rounded, so that 1 − 0.7 ties with 0.3.
    return Math.round((ofYes ? share : 1 - share) * 1e15) / 1e15;
  });
  const says = `gave a bare answer on ${bare} of ${label.length} rows, which counts as certain.`;
  const said = note('bare_answers', says, { candidate: sample.candidate, rows: bare });
  return { scores, notes: bare > 0 ? [...notes, said] : notes };
}
