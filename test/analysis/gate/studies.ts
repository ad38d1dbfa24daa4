import { resolveGate } from '../../../src/analysis/gate/resolve-gate.js';
import { gateSchema } from '../../../src/core/gate-schema.js';
import { summarise } from '../study.js';

export const settingsOf = (gate, candidates) =>
  resolveGate(gateSchema.parse({ question: 'q', ...gate }), { candidates, questions: {} });

/** `count` decisions at one confidence, of which the first `wrong` are wrong. The label is "a". */
export const block = (count, confidence, wrong = 0, rest = {}) =>
  Array.from({ length: count }, (_, at) => ({
    answer: at < wrong ? 'b' : 'a',
    confidence,
    ...rest,
  }));

/**
 * The summary of a study with a gate. `calibration` and `test` hold decisions by candidate;
 * the first candidate's may carry a `label` other than "a".
 */
export function gated({ gate, calibration = {}, test = calibration, spec = {}, ...rest }) {
  const labelsOf = (split) => (Object.values(split)[0] ?? []).map(({ label = 'a' }) => label);
  return summarise({
    labels: labelsOf(test),
    answers: test,
    calibration: { labels: labelsOf(calibration), answers: calibration },
    spec: { gate: settingsOf(gate, Object.keys(test)), ...spec },
    resamples: 200,
    ...rest,
  });
}

const OTHER = { a: 'b', b: 'a' };

/** Swaps "a" and "b" on every other row. The same rows stay right, and no answer is constant. */
export function mixed(byCandidate) {
  const swapped = ({ answer, label = 'a', ...rest }) => ({
    ...rest,
    ...(answer && { answer: OTHER[answer] }),
    label: OTHER[label],
  });
  return Object.fromEntries(
    Object.entries(byCandidate).map(([name, rows]) => [
      name,
      rows.map((row, at) => (at % 2 ? swapped(row) : row)),
    ]),
  );
}

/** The comparison of gates on mixed rows, because a constant answer never qualifies. */
export async function compared({ calibration = {}, test = calibration, ...rest }) {
  return (await gated({ ...rest, calibration: mixed(calibration), test: mixed(test) })).gate;
}
