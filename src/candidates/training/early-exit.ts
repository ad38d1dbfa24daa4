import { z } from 'zod';
import type { Answer, Candidate, CandidateContext } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { seededRandom } from '../../stats/random.js';
import { headAnswerer, type QuestionHead } from './answer-heads.js';
import { fitWeights, weighted } from './blend/fit-blend.js';
import type { ClassWeight } from './class-weights.js';
import { heldOutFolds } from './folds.js';
import { labelledSet, startFitting, without, type TrainingSet } from './heads.js';
import { denseIndices, denseRows, scoreRow, softmax } from './linear.js';
import { fitHead, type Fitting, type Method } from './method.js';

export const earlyExitFields = {
  early_exit: z
    .number()
    .min(0)
    .max(0.1)
    .optional()
    .describe(
      'Answers easy texts from layer 0 alone, and at most this share of all texts wrongly.',
    ),
};

/** The held-out rows also set the head's temperature, so the penalty needs no search. */
const C = 30;
/** With fewer exits, little time is saved and too many of them would be wrong. */
const LEAST_SHARE = 0.25;
/** Without this limit, a rare option could be missed every time while few rows were wrong. */
const MOST_SHARE_OF_ERRORS = 0.1;

/** A head on the input layer, which answers when its confidence is at least `threshold`. */
export interface EarlyHead extends QuestionHead {
  threshold: number;
  /** The share of held-out rows that it answered. */
  share: number;
}

interface HeldOutAnswer {
  confidence: number;
  /** 0 for a right answer, and the class weight of the row for a wrong one. */
  error: number;
}

/** Fits a head for each question. Gives undefined if some question is never sure enough. */
export async function fitEarlyHeads(
  inputLayers: readonly Float32Array[],
  { early_exit, class_weight }: { early_exit: number; class_weight?: ClassWeight },
  method: Method,
  context: CandidateContext,
): Promise<EarlyHead[] | undefined> {
  if ((inputLayers.length + 1) * early_exit < 1) return undefined;
  const features = inputLayers[0]!.length;
  const rows = denseRows(inputLayers);
  const heads: EarlyHead[] = [];
  for (const question of context.questions) {
    const { name, options } = question;
    const fitting = startFitting(method, `${name} on layer 0`, context);
    const { set, groups } = labelledSet({ rows, features, class_weight }, question, context);
    const { answers, scale } = await heldOutAnswers(set, groups, fitting);
    const exit = exitThreshold(answers, early_exit);
    if (!exit) return undefined;
    const { head, converged } = await fitHead(set, C, fitting);
    const weights = head.weights.map((weight) => scale * weight);
    const choice = { c: C, held_out: answers.length, converged };
    heads.push({ question: name, options, ...head, weights, ...choice, ...exit });
  }
  return heads;
}

/** Answers rows with heads that did not see them, after scaling the logits to the least log loss. */
async function heldOutAnswers(
  set: TrainingSet,
  groups: readonly (string | undefined)[],
  fitting: Fitting,
): Promise<{ answers: HeldOutAnswer[]; scale: number }> {
  const cases = [];
  for (const fold of heldOutFolds(set.labels, groups, seededRandom(fitting.seed, 'folds'))) {
    const { head } = await fitHead(without(set, fold), C, fitting);
    for (const row of fold) {
      const [logits, chosen] = [new Float64Array(set.classes), set.labels[row]!];
      scoreRow(head, set.rows[row]!, logits);
      cases.push({ terms: [logits], chosen, weight: set.weights?.[chosen] ?? 1 });
    }
  }
  const [scale] = fitWeights(cases, [1]) as [number];
  const answers = cases.map(({ terms, chosen, weight }) => {
    const probabilities = weighted(terms, [scale]);
    softmax(probabilities);
    const confidence = Math.max(...probabilities);
    return { confidence, error: probabilities.indexOf(confidence) === chosen ? 0 : weight };
  });
  return { answers, scale };
}

/**
 * The lowest confidence from which wrong answers are expected on at most `limit` of all rows, by
 * conformal risk control (Angelopoulos and others, 2024), and the share of rows that reach it.
 */
export function exitThreshold(
  answers: readonly HeldOutAnswer[],
  limit: number,
): Pick<EarlyHead, 'threshold' | 'share'> | undefined {
  const ranked = answers.toSorted((a, b) => b.confidence - a.confidence);
  const mostErrors = limit * (ranked.length + 1) - 1;
  const mostWeight = MOST_SHARE_OF_ERRORS * ranked.reduce((sum, { error }) => sum + error, 0);
  let [errors, weight, exits] = [0, 0, 0];
  for (const [rank, { confidence, error }] of ranked.entries()) {
    errors += Number(error > 0);
    weight += error;
    if (errors > mostErrors || weight > mostWeight) break;
    if (confidence !== ranked[rank + 1]?.confidence) exits = rank + 1;
  }
  if (exits === 0 || exits < LEAST_SHARE * ranked.length) return undefined;
  return { threshold: ranked[exits - 1]!.confidence, share: exits / ranked.length };
}

/** Gives the answers from the input layer if every one is sure enough, and otherwise undefined. */
export function earlyAnswerer(
  heads: readonly EarlyHead[],
): (vector: Float32Array, questions: readonly Question[]) => Record<string, Answer> | undefined {
  const answer = headAnswerer(heads);
  const indices = denseIndices(heads[0]!.weights.length / heads[0]!.classes - 1);
  return (values, questions) => {
    const answers = answer({ indices, values }, questions);
    const isSure = ({ question, threshold }: EarlyHead): boolean =>
      (answers[question]?.confidence ?? threshold) >= threshold;
    return heads.every(isSure) ? answers : undefined;
  };
}

export function earlyExitDetails(heads: readonly EarlyHead[]): Candidate['details'] {
  return Object.fromEntries(
    heads.map(({ question, share }) => [`${question}.early_exits`, Number(share.toFixed(3))]),
  );
}
