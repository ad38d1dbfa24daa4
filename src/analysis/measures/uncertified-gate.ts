import { note, type Note } from '../../core/note.js';
import { count } from '../../core/support/format.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { readsTiers, type ScoredRun } from '../scored-run.js';
import type { Figure } from '../summary/summary.js';
import { candidatesOf } from './measure-target.js';

/**
 * A gate with too few calibration rows acts on nothing, however good its candidate is. A figure of
 * such a gate describes the size of the split, so it must not decide a verdict.
 */
export function uncertifiedGate(study: ScoredRun, measure: Measure): Pick<Figure, 'uncertified'> {
  if (!readsTiers(study, measure)) return {};
  const rows = study.dataset.calibration.length;
  const [uncertified] = candidatesOf(measure)
    .map((candidate) => ({
      candidate,
      rows,
      rows_needed: study.gated!.of(candidate).rows_needed ?? 0,
    }))
    .sort((a, b) => b.rows_needed - a.rows_needed);
  return uncertified!.rows_needed > 0 ? { uncertified } : {};
}

export function tooFewRowsNote({
  candidate,
  rows,
  rows_needed,
}: NonNullable<Figure['uncertified']>): Note {
  // Rounded up to two significant digits, as `compare` does.
  const step = 10 ** Math.max(0, String(rows_needed).length - 2);
  const says = `The gate of ${candidate} cannot be certified on ${count(rows)} calibration rows. About ${count(Math.ceil(rows_needed / step) * step)} would do.`;
  return note('uncertified', says, { rows, rows_needed });
}
