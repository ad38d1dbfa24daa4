import type { Fit, Recalibration } from '../../core/recalibration.js';
import { mapValues } from '../../core/support/records.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { PROBABILITY_FLOOR } from '../../stats/temperature.js';
import { reliabilityBins } from '../diagnostics/diagnose.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { candidatesOf } from '../measures/measure-target.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import {
  RECALIBRATION_METRICS,
  type RecalibrationEffect,
  type RecalibrationFigures,
  type RecalibrationSummary,
} from '../summary/summary.js';
import { isFloored, judgedAnswers, LEAST_ROWS } from './fit-recalibration.js';

export function summariseRecalibration(study: ScoredRun, candidate: string): RecalibrationSummary {
  const fitted = study.recalibrations?.[candidate];
  if (fitted === undefined) return {};
  const temperatures = Object.entries(fitted.fits).flatMap(([scope, fit]) =>
    fit.method === 'temperature' ? [[scope, fit.temperature] as const] : [],
  );
  return {
    ...(temperatures.length > 0 && { temperatures: Object.fromEntries(temperatures) }),
    recalibration: {
      ...fitted,
      questions: mapValues(fitted.scopes, (_, question) => effectOf(study, candidate, question)),
      notes: fitNotes(candidate, fitted),
    },
  };
}

function effectOf(study: ScoredRun, candidate: string, question: string): RecalibrationEffect {
  const { spec, decisionTable } = study;
  const figures = (calibrated: boolean): RecalibrationFigures =>
    Object.fromEntries(
      RECALIBRATION_METRICS.map((metric) => {
        const written = { metric, of: candidate, question, calibrated };
        const measure = resolveMeasure(written, spec.questions);
        return [metric, estimateMeasure(study, measure, descriptivePrecision(study))];
      }),
    ) as RecalibrationFigures;
  const place = [candidate, question, 'test'] as const;
  const given = judgedAnswers(
    decisionTable.columns(...place),
    decisionTable.distributions(...place),
  );
  return {
    before: figures(false),
    after: figures(true),
    reliability: reliabilityBins(study.calibrated!.columns(...place)),
    floored: given.filter((answer) => answer && isFloored(answer)).length,
  };
}

/** Warnings about a candidate's recalibration, for all questions or for one. */
function fitNotes(candidate: string, fitted: Recalibration, question?: string): string[] {
  const { fits, scopes, method } = fitted;
  const kept = method === 'temperature' ? 'keeps T = 1' : 'is not recalibrated';
  if (Object.values(fits).every(({ rows }) => rows === 0))
    return [
      `${candidate} has no calibration answer with a probability or confidence, so it ${kept}.`,
    ];
  return Object.entries(fits)
    .filter(([scope]) => question === undefined || scope === scopes[question])
    .flatMap(([scope, fit]) =>
      remarks(fit, kept).map((said) => `${candidate} on ${scope} ${said}.`),
    );
}

/** For a calibrated measure, the warnings about each unreliable fit that it uses. */
export function unreliableFitNotes({ recalibrations }: ScoredRun, measure: Measure): string[] {
  if (!measure.calibrated) return [];
  return candidatesOf(measure).flatMap((candidate) => {
    const fitted = recalibrations![candidate]!;
    const fit = fitted.fits[fitted.scopes[measure.question!]!]!;
    return isDoubtful(fit) ? fitNotes(candidate, fitted, measure.question) : [];
  });
}

/** Whether a fit was skipped, hit a bound or reverses the order of confidences. */
export function isDoubtful(fit: Fit): boolean {
  return fit.fallback === 'unfitted' || atBound(fit) || reverses(fit);
}

function remarks(fit: Fit, kept: string): string[] {
  const few = `has ${fit.rows} of the ${LEAST_ROWS} calibration answers that a fit needs`;
  const said: string[] = [];
  if (fit.fallback === 'unfitted') said.push(`${few}, so it ${kept}`);
  if (fit.fallback === 'type') said.push(`${few}, so it takes the fit of its type`);
  if (atBound(fit)) {
    const cause =
      fit.temperature < 1 ? 'it made almost no mistake' : 'its probabilities say little';
    said.push(`hit the bound T = ${fit.temperature}: on the calibration rows, ${cause}`);
  }
  if (reverses(fit)) said.push('has a negative slope, which reverses the order of its confidences');
  if (fit.floored > 0) {
    const floor = PROBABILITY_FLOOR.toExponential();
    said.push(
      `gave the label less than the floor of ${floor} in ${fit.floored} of ${fit.fitted_rows} calibration answers`,
    );
  }
  return said;
}

function atBound(fit: Fit): fit is Fit & { method: 'temperature'; at_bound: true } {
  return fit.method === 'temperature' && fit.at_bound;
}

function reverses(fit: Fit): boolean {
  return fit.method === 'platt' && fit.slope < 0;
}
