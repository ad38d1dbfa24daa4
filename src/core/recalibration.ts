import { isotonicAt, type Knots } from '../stats/fit-isotonic.js';
import { plattAt, type PlattLine } from '../stats/fit-platt.js';
import { PROBABILITY_FLOOR, temper } from '../stats/temperature.js';
import { InputError } from './support/errors.js';
import { suggest } from './support/suggest.js';

export const RECALIBRATION_FORMAT = 1;

export const CALIBRATION_METHODS = ['temperature', 'platt', 'isotonic'] as const;
export const CALIBRATION_SCOPES = ['bucket', 'global', 'type', 'question'] as const;

export interface CalibrationSettings {
  method: (typeof CALIBRATION_METHODS)[number];
  by: (typeof CALIBRATION_SCOPES)[number];
}

/** What was fitted for one candidate. It is plain JSON, and all that `recalibrate` needs. */
export interface Recalibration extends CalibrationSettings {
  format: typeof RECALIBRATION_FORMAT;
  /** By scope: a bucket such as "choice:3-5", a type, a question's name, or "global". */
  fits: Record<string, Fit>;
  /** The scope of each question. */
  scopes: Record<string, string>;
}

export type Curve =
  | { method: 'temperature'; temperature: number; at_bound: boolean }
  | ({ method: 'platt' } & PlattLine)
  | { method: 'isotonic'; knots: Knots }
  /** Platt or isotonic with too few rows. */
  | { method: 'identity' };

export type Fit = Curve & {
  /** The scope's own calibration answers that gave a probability or a confidence. */
  rows: number;
  /** Where those were too few: whether the type's fit is used, or nothing was fitted. */
  fallback: 'type' | 'unfitted' | null;
  /** The rows that the curve rests on, and how many of them gave the label less than the floor. */
  fitted_rows: number;
  floored: number;
};

/** An answer that did not fail, as the candidate gave it. */
export interface GivenAnswer {
  /** The index of the option; −1 for an answer outside them. */
  answer: number;
  probabilities?: readonly number[];
  probability?: number;
  confidence?: number;
}

/**
 * Recalibrates one answer. The analysis does the same to each row, so a live answer gets the very
 * number that was evaluated. The answer never changes. Probability and confidence come back as one
 * number, or both absent where the candidate gave nothing to scale.
 */
export function recalibrate(
  { fits, scopes }: Recalibration,
  question: string,
  given: GivenAnswer,
): GivenAnswer {
  if (!Object.hasOwn(scopes, question)) {
    throw new InputError({
      message: `No recalibration was fitted for the question "${question}".`,
      hint: suggest(question, Object.keys(scopes)),
    });
  }
  const curve = fits[scopes[question]!]!;
  const { answer } = given;
  const stated = statedProbability(given);
  const probabilities = given.probabilities && redistributed(curve, given.probabilities, answer);
  const probability =
    probabilities?.[answer] ?? (stated === undefined ? undefined : curveAt(curve, stated));
  return {
    answer,
    ...(probabilities && { probabilities }),
    ...(probability !== undefined && { probability, confidence: probability }),
  };
}

/** What the candidate gave its own answer, which need not be its most probable option. */
export function statedProbability(given: GivenAnswer): number | undefined {
  return given.probabilities?.[given.answer] ?? given.probability ?? given.confidence;
}

function curveAt(curve: Curve, stated: number): number {
  switch (curve.method) {
    case 'temperature':
      return temper([1 - stated, stated], curve.temperature)[1]!;
    case 'platt':
      return plattAt(curve, stated);
    case 'isotonic':
      return isotonicAt(curve.knots, stated);
    case 'identity':
      return stated;
  }
}

function redistributed(curve: Curve, shares: readonly number[], answer: number): readonly number[] {
  if (curve.method === 'temperature') return temper(shares, curve.temperature);
  if (curve.method === 'identity' || shares[answer] === undefined) return shares;
  // These curves speak only of the answer. The other options divide the rest as they did before.
  const own = curveAt(curve, shares[answer]);
  const others = shares.map((share, at) =>
    at === answer ? 0 : Math.max(share, PROBABILITY_FLOOR),
  );
  const total = others.reduce((sum, share) => sum + share);
  return others.map((share, at) => (at === answer ? own : ((1 - own) * share) / total));
}
