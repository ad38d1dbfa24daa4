import { FAILED } from '../../analysis/columns.js';
import type { GatedStudy } from '../../analysis/gate/gated-study.js';
import { certainty } from '../../analysis/metrics/certainty.js';
import { InputError } from '../../core/support/errors.js';
import { checkGateFiles, type StoredGate } from '../../gate/gate-file.js';
import { openGate } from '../../gate/open-gate.js';
import { restoreCandidate } from '../../gate/stages/restore-candidate.js';
import { createStage } from '../../gate/stages/stage.js';
import { sizeOf } from '../../points/table.js';

const ROWS = 10;
/** Tolerance for rounding differences between CPUs. */
const TOLERANCE = 1e-4;

/**
 * Checks that one stage of a gate reproduces the run on some test rows, and returns how many. A gate
 * that was trained without one fold is checked on that fold.
 */
export async function replay(
  stage: StoredGate,
  study: GatedStudy,
  heldOut?: number,
): Promise<number> {
  const { name } = stage.stored.candidate;
  const columns = study.gated.columns(name, study.gated.settings.question, 'test');
  const { values } = certainty('confidence', { candidate: name, columns });
  const answered = [...columns.answer.keys()].filter(
    (row) =>
      columns.answer[row] !== FAILED &&
      (heldOut === undefined || study.dataset.test[row]!.fold === heldOut),
  );
  const step = Math.ceil(answered.length / ROWS);
  const rows = answered.filter((_, at) => at % step === 0);
  const gate = openGate(stage, (source) => createStage(source, restoreCandidate), checkGateFiles);
  try {
    await gate.ready();
    for (const row of rows) {
      const item = study.dataset.test[row]!;
      const { id, state } = item;
      const [answer, confidence] = [gate.question.options[columns.answer[row]!]!, values[row] || 0];
      const now = await gate.decide(state, { size: gate.point && sizeOf(item, study.spec.point!) });
      const gap = Math.abs((now.confidence ?? 0) - confidence);
      if (now.answer === answer && gap <= TOLERANCE) continue;
      const given =
        now.answer === null
          ? `no answer (${now.reason})`
          : `"${now.answer}" at ${(now.confidence ?? 0).toFixed(4)}`;
      throw new InputError({
        message: `the gate does not repeat the run: on test item "${id}" it gives ${given}, and the run gave "${answer}" at ${confidence.toFixed(4)}`,
        hint: 'Nothing was exported. If an earlier version made the run, run the spec again. The candidate must be deterministic, and read no file that is not locked.',
      });
    }
  } finally {
    await gate.close();
  }
  return rows.length;
}
