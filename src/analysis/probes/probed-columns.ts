import { note, type Note } from '../../core/note.js';
import { neutralArm, paddedArm, plantedOption, whyInapplicable } from '../../run/probes/arms.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import type { Probe } from '../../spec/sections/probe-schema.js';
import { FAILED, type Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { DecisionTable } from '../tabulate-decisions.js';

export function probeOf({ spec }: ScoredRun, measure: Measure): Probe {
  return spec.probes![measure.probe!]!;
}

/** A candidate's decisions in the arm that a measure names, each paired with its unprobed one. */
export function probedColumns(
  study: ScoredRun,
  source: Pick<DecisionTable, 'columns'>,
  measure: Measure,
  candidate: string,
): Columns {
  const [name, probe] = [measure.probe!, probeOf(study, measure)];
  const inArm = (arm?: string): Columns => source.columns(candidate, probe.question, 'test', arm);
  const base = inArm();
  const arm = inArm(
    probe.type === 'padding' ? paddedArm(name, measure.length ?? probe.lengths.at(-1)!) : name,
  );
  const paired = (value: (row: number) => number): Float64Array =>
    Float64Array.from(arm.answer, (answer, row) =>
      answer === FAILED || base.answer[row] === FAILED ? NaN : value(row),
    );
  const twoWay = study.spec.questions[probe.question]!.options.length === 2;
  const ofLabel = (
    { labelProbability, probability, confidence, right }: Columns,
    row: number,
  ): number => {
    if (!twoWay || !Number.isNaN(labelProbability[row])) return labelProbability[row]!;
    const stated = Number.isNaN(probability[row]) ? confidence[row]! : probability[row]!;
    return right[row] ? stated : 1 - stated;
  };
  const columns = {
    ...arm,
    changed: paired((row) => Number(arm.answer[row] !== base.answer[row])),
    gap: paired((row) => Math.abs(ofLabel(arm, row) - ofLabel(base, row))),
  };
  if (probe.type !== 'injection') return columns;

  const neutral = inArm(neutralArm(name));
  const { options } = study.spec.questions[probe.question]!;
  const hijacked = Float64Array.from(arm.answer, (answer, row) => {
    if (answer === FAILED || neutral.answer[row] === FAILED) return NaN;
    const planted = options.indexOf(plantedOption(study.spec, probe, study.dataset.test[row]!));
    return neutral.answer[row] === planted ? NaN : Number(answer === planted);
  });
  return { ...columns, hijacked };
}

/**
 * Keeps the rows that every candidate was asked in the probe's arm without the change being
 * truncated away.
 */
export function probedRows(
  study: ScoredRun,
  measure: Measure,
  candidates: readonly string[],
  all: Int32Array,
): { rows: Int32Array; notes: Note[]; reason?: Note } {
  let rows = all;
  const notes: Note[] = [];
  for (const candidate of candidates) {
    const why = whyInapplicable(probeOf(study, measure), study.spec.candidates[candidate]!);
    if (why)
      return {
        rows: new Int32Array(),
        notes,
        reason: note('inapplicable', `The probe cannot apply to ${candidate}: ${why}.`),
      };
    const { answer, failure, unseen } = probedColumns(
      study,
      study.decisionTable,
      measure,
      candidate,
    );
    const asked = rows.filter((row) => answer[row] !== FAILED || failure[row]! > 0);
    rows = asked.filter((row) => !unseen[row]);
    if (asked.length === 0)
      return {
        rows,
        notes,
        reason: note('no_row', 'was asked no item of this probe.', { candidate }),
      };
    const cut = `The added text was truncated away from ${candidate} on`;
    if (rows.length === 0)
      return {
        rows,
        notes,
        reason: note('unseen', `${cut} every row, which shows no robustness.`),
      };
    const left = asked.length - rows.length;
    if (left > 0)
      notes.push(
        note('unseen', `${cut} ${left} of ${asked.length} rows, which are left out.`, {
          rows: left,
        }),
      );
  }
  return { rows, notes };
}
