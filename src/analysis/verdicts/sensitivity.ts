import { callPolicy } from '../../candidates/calling/call-policy.js';
import { mapValues } from '../../core/support/records.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { FAILED, OUTSIDE, type Columns } from '../columns.js';
import { candidatesOf } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure, HypothesisResult } from '../summary/summary.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { leaveGroupsOut } from './leave-groups-out.js';
import { rejudge, type Variant } from './rejudge.js';

type Variants = [change: string, variants: Record<string, Variant>][];

/** Alternative values to try for the parameters that an author chooses by hand. */
const NEARBY = {
  margin: (margin: number) =>
    margin > 0 ? [0, margin / 2, Math.min(1, margin * 2)] : [0.005, 0.01],
  bins: (bins: number) => [Math.max(1, Math.round((bins * 2) / 3)), Math.round((bins * 4) / 3)],
};

/** Adds a sensitivity analysis to each verdict. */
export function withSensitivity(
  study: ScoredRun,
  figures: Record<string, Figure>,
  hypotheses: Record<string, HypothesisResult>,
): Record<string, HypothesisResult> {
  return mapValues(hypotheses, (result, name) => {
    if (result.verdict === 'INVALID') return result;
    const measures = result.measures.map((used) => [used, study.spec.measures[used]!] as const);
    const sensitivity = [
      ...nearbySettings(measures),
      ...withoutFailures(study, measures),
      ...withTimeouts(study, measures),
    ].map(([change, variants]) => ({ change, ...rejudge(study, name, figures, variants) }));
    // A run stops as soon as its bounds suffice, so leaving out any group would undo the verdict.
    const without_group = !study.stoppedEarly && leaveGroupsOut(study, name, result, figures);
    return { ...result, sensitivity, ...(without_group && { without_group }) };
  });
}

function nearbySettings(measures: (readonly [string, Measure])[]): Variants {
  return (['margin', 'bins'] as const).flatMap((key) =>
    [...new Set(measures.flatMap(([, measure]) => measure[key] ?? []))].flatMap((declared) =>
      NEARBY[key](declared)
        .filter((value) => value !== declared)
        .map((value): Variants[number] => [
          `${key} ${value} in place of ${declared}`,
          Object.fromEntries(
            measures
              .filter(([, measure]) => measure[key] === declared)
              .map(([name, measure]) => [name, { measure: { ...measure, [key]: value } }]),
          ),
        ]),
    ),
  );
}

function withoutFailures(study: ScoredRun, measures: (readonly [string, Measure])[]): Variants {
  const variants = measures.flatMap(([name, measure]) => {
    const answers = [...candidatesOf(measure), ...(measure.fallback ? [measure.fallback] : [])]
      .map((candidate) => study.decisionTable.columns(candidate, measure.question!, 'test').answer)
      .filter((answer) => answer.includes(FAILED));
    if (answers.length === 0 || metricOf(measure).aboutFailures) return [];
    const keep: Variant['keep'] = (_, row) => answers.every((answer) => answer[row] !== FAILED);
    return [[name, { measure, keep }] as const];
  });
  return variants.length > 0 ? [['failures left out', Object.fromEntries(variants)]] : [];
}

/** A latency leaves out the attempts that timed out, which are the slowest ones. */
function withTimeouts(
  { spec, decisionTable }: ScoredRun,
  measures: (readonly [string, Measure])[],
): Variants {
  const columns: DecisionTable['columns'] = (candidate, ...place) =>
    timeoutsAsAnswers(
      decisionTable.columns(candidate, ...place),
      callPolicy(spec.candidates[candidate]!).timeout_ms,
    );
  const variants = measures
    .filter(([, measure]) => metricOf(measure).omitsTimeouts)
    .filter(([, measure]) =>
      candidatesOf(measure).some((name) =>
        decisionTable.columns(name, measure.question!, 'test').timedOut.includes(1),
      ),
    )
    .map(
      ([name, measure]) => [name, { measure: { ...measure, calibrated: false }, columns }] as const,
    );
  return variants.length > 0
    ? [['timeouts counted as slow answers', Object.fromEntries(variants)]]
    : [];
}

/** A call with a timeout gets its whole wait as its latency. Without one it gets the time limit, or the slowest latency. */
function timeoutsAsAnswers(given: Columns, limitMs: number | undefined): Columns {
  const { timedOut, wait, latency } = given;
  const slowest = latency.reduce((most, ms) => (ms > most ? ms : most), 0);
  return {
    ...given,
    answer: given.answer.map((answer, row) =>
      timedOut[row] && answer === FAILED ? OUTSIDE : answer,
    ),
    latency: given.latency.map((ms, row) =>
      timedOut[row] ? wait[row] || (limitMs ?? slowest) : ms,
    ),
  };
}
