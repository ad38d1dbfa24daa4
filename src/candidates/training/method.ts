import { seededRandom, type Random } from '../../stats/random.js';
import type { Head } from './linear.js';
import { LogisticSolver } from './logistic.js';
import type { TrainingSet } from './training-set.js';

export interface Fit {
  head: Head;
  /** False if the solver reached its limit before the tolerance was met. */
  converged: boolean;
}

/** Fits multinomial logistic regression. Each fit starts from the last, and overwrites its head. */
export interface Solver {
  /** `tolerance` is roughly how far, in nats a row, the objective may be from its least value. */
  fit(c: number, tolerance?: number): Fit | Promise<Fit>;
}

/** A training set in other coordinates, and a function that maps a fitted head back. */
export interface Prepared {
  set: TrainingSet;
  restore: (head: Head) => Head;
}

/** How heads are fitted: `SPARSE_METHOD`, or `denseMethod` for embeddings of plain text. */
export interface Method {
  /** It may read the labels, so each fold is prepared without its held-out rows. */
  prepare?(set: TrainingSet): Promise<Prepared>;
  /** `onPass` is called after each pass over the rows. */
  solver(set: TrainingSet, random: Random, onPass: () => void): Solver;
  /** How many held-out rows are enough to choose c, if not the usual number. */
  enoughHeldOut?(set: TrainingSet): number | undefined;
}

export interface Fitting {
  method: Method;
  seed: number;
  /** Called after each pass over the rows, to show progress. */
  onPass: () => void;
}

/** With more classes than this, most have almost no probability for any one row. */
const MANY_CLASSES = 256;

/** Dual coordinate ascent, whose steps read only the non-zero features of a row. */
export const SPARSE_METHOD: Method = {
  solver: (set, random, onPass) =>
    new LogisticSolver(set, random, { onPass, poolsTail: set.classes > MANY_CLASSES }),
  // Each fold is slow, and with so many classes a row's log loss says much more about c.
  enoughHeldOut: ({ classes }) => (classes > MANY_CLASSES ? 750 : undefined),
};

export async function prepared(method: Method, set: TrainingSet): Promise<Prepared> {
  return (await method.prepare?.(set)) ?? { set, restore: (head) => head };
}

/** Starts afresh, so that writing a chosen c into the spec gives the very same head. */
export async function fitHead(set: TrainingSet, c: number, fitting: Fitting): Promise<Fit> {
  const { method, seed, onPass } = fitting;
  const whole = await prepared(method, set);
  const solver = method.solver(whole.set, seededRandom(seed, 'order'), onPass);
  const { head, converged } = await solver.fit(c);
  return { head: whole.restore(head), converged };
}
