import { fitWeights } from './fit-blend.js';

/** The features that indicate whether a text is out of scope. */
export interface Signs {
  /** The score of its best option in scope. */
  best: number;
  /** How near the nearest out-of-scope rows are. */
  near: number;
}

/** A text is out of scope where the weighted sum of its signs is over the threshold. */
export interface Scope {
  weights: Signs;
  threshold: number;
}

/** Without out-of-scope examples, only a low best score indicates that a text is out of scope. */
const PRIOR = [-1, 0, 0];
/** Keeps the row that sets the threshold in scope, after probabilities are rounded. */
const CLEARANCE = 1e-3;

/** The log odds of out of scope against the best option in scope. */
export const scopeOdds = ({ weights, threshold }: Scope, { best, near }: Signs): number =>
  weights.best * best + weights.near * near - threshold;

/**
 * Weighs the signs by logistic regression. The threshold is the conformal quantile of the held-out
 * rows in scope that turns away `rate` of such texts, or their maximum where they are too few.
 */
export function fitScope(inside: readonly Signs[], outside: readonly Signs[], rate: number): Scope {
  const mean = (sign: keyof Signs): number =>
    inside.reduce((sum, signs) => sum + signs[sign] / inside.length, 0);
  const centre = { best: mean('best'), near: mean('near') };
  const cases = [inside, outside].flatMap((rows, chosen) =>
    rows.map(({ best, near }) => ({
      terms: [best - centre.best, near - centre.near, 1].map((term) => [0, term]),
      chosen,
      weight: 1,
    })),
  );
  const [best, near] = outside.length > 0 ? fitWeights(cases, PRIOR) : PRIOR;
  const weights = { best: best!, near: near! };
  const sums = Float64Array.from(inside, (signs) => scopeOdds({ weights, threshold: 0 }, signs));
  const rank = Math.min(Math.ceil((sums.length + 1) * (1 - rate)), sums.length);
  return { weights, threshold: sums.sort()[rank - 1]! + CLEARANCE };
}
