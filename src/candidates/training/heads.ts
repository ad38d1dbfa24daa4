import { z } from 'zod';
import type { CandidateContext } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import type { QuestionHead } from './answer-heads.js';
import { chooseC } from './choose-c.js';
import { classWeights, classWeightSchema, type ClassWeight } from './class-weights.js';
import type { Row } from './linear.js';
import { fitHead, SPARSE_METHOD, type Fitting, type Method } from './method.js';

/** The settings of every candidate that trains heads. */
export const headFields = {
  c: z
    .union([z.literal('auto'), z.number().min(1e-6).max(1e6)], {
      error: 'expected "auto", or a number from 0.000001 to 1000000',
    })
    .default('auto')
    .describe('Inverse strength of the L2 penalty; auto chooses it on folds of train.'),
  class_weight: classWeightSchema
    .optional()
    .describe(
      'What a training row weighs, by its label; balanced makes all labels weigh the same.',
    ),
};

export interface Features {
  /** One for each row of `context.train`, in its order. */
  rows: readonly Row[];
  features: number;
  method?: Method;
  class_weight?: ClassWeight;
}

/** Fits a head for each question. */
export async function fitHeads(
  features: Features,
  c: number | 'auto',
  context: CandidateContext,
): Promise<QuestionHead[]> {
  const { method = SPARSE_METHOD } = features;
  const heads: QuestionHead[] = [];
  for (const question of context.questions) {
    const fitting = startFitting(method, question.name, context);
    const { set, groups } = labelledSet(features, question, context);
    const choice = c === 'auto' ? await chooseC(set, groups, fitting) : { c, held_out: 0 };
    const { head, converged } = await fitHead(set, choice.c, fitting);
    const { name, options } = question;
    heads.push({ question: name, options, ...head, ...choice, converged });
  }
  return heads;
}

/** The rows whose label is one of these options, and the group of each. */
export function labelledSet(
  { rows, features, class_weight }: Features,
  { name, options }: Pick<Question, 'name' | 'options'>,
  { train }: CandidateContext,
): { set: TrainingSet; groups: (string | undefined)[] } {
  const labels = train.map((example) => options.indexOf(example.labels[name]!));
  const isLabelled = (_: unknown, row: number): boolean => labels[row]! >= 0;
  const set = {
    rows: rows.filter(isLabelled),
    labels: labels.filter(isLabelled),
    features,
    classes: options.length,
    weights: class_weight && classWeights(class_weight, options, labels.filter(isLabelled)),
  };
  return { set, groups: train.filter(isLabelled).map(({ group }) => group) };
}

/** Reports that a question's training has begun, and then counts the passes over its rows. */
export function startFitting<Given extends Method>(
  method: Given,
  question: string,
  { name, seed, progress }: CandidateContext,
): Fitting & { method: Given } {
  const task = `${name}: training ${question} (passes)`;
  let done = 0;
  progress({ task, done });
  return { method, seed, onPass: () => progress({ task, done: ++done }) };
}

/** All that `fitHeads` reads of a context, for a cache key. */
export function trainingInputs({ seed, questions, train }: CandidateContext): unknown {
  return {
    seed,
    questions: questions.map(({ name, options }) => [name, options]),
    train: train.map(({ labels, group }) => [labels, group]),
  };
}

export interface TrainingSet {
  rows: readonly Row[];
  /** Each row's class, from 0. A class may have no row. */
  labels: readonly number[];
  features: number;
  classes: number;
  /** What a row of each class weighs in the loss. Left out, 1. */
  weights?: readonly number[];
}

/** The log of each class's share. Adding half a row gives an empty class a probability above 0. */
export function logPriors({ labels, classes, weights }: TrainingSet): Float64Array {
  const counts = new Float64Array(classes).fill(0.5);
  for (const label of labels) counts[label]! += weights?.[label] ?? 1;
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => Math.log(count / total));
}

/** The set without the rows at these places. */
export function without(set: TrainingSet, held: readonly number[]): TrainingSet {
  const places = new Set(held);
  const isKept = (_: unknown, row: number): boolean => !places.has(row);
  return { ...set, rows: set.rows.filter(isKept), labels: set.labels.filter(isKept) };
}
