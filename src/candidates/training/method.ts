import { seededRandom, type Random } from '../../stats/random.js';
import type { TrainingSet } from './heads.js';
import { denseIndices, type Head, type Row } from './linear.js';
import { LogisticSolver } from './logistic.js';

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
  restore: (head: Head) => Head | Promise<Head>;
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
  return { head: await whole.restore(head), converged };
}

/**
 * The standard deviation that each number gets. A term of a long text weighs about a tenth of it,
 * so under one penalty a few numbers are not drowned by thousands of terms.
 */
const NUMBER_SPREAD = 0.3;
/** In standard deviations. Values are clipped so that one outlier cannot decide an item. */
const FARTHEST = 4;

/** A linear map of dense columns, as plain data. */
export interface Scaling {
  centre: number[];
  scale: number[];
  limit?: number;
}

function moments(rows: readonly ArrayLike<number>[]): { mean: number; variance: number }[] {
  return Array.from({ length: rows[0]?.length ?? 0 }, (_, column) => {
    const values = rows.map((row) => row[column]!).filter((value) => !Number.isNaN(value));
    const mean = values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
    const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
    return { mean, variance: squares / (values.length || 1) };
  });
}

/** Gives every column the same spread. One that is constant in train is ignored. */
export function numberScaling(rows: readonly number[][]): Scaling {
  const columns = moments(rows);
  return {
    centre: columns.map(({ mean }) => mean),
    scale: columns.map(({ variance }) => (variance > 1e-12 ? NUMBER_SPREAD / variance ** 0.5 : 0)),
    limit: FARTHEST * NUMBER_SPREAD,
  };
}

/** Centres vectors, and gives them a mean squared length of `share`. */
export function vectorScaling(rows: readonly Float32Array[], share: number): Scaling {
  const columns = moments(rows);
  const total = columns.reduce((sum, { variance }) => sum + variance, 0);
  const scale = total > 1e-6 ? Math.sqrt(share / total) : 0;
  return { centre: columns.map(({ mean }) => mean), scale: columns.map(() => scale) };
}

/** A missing number counts as the mean. */
export function scaled(raw: ArrayLike<number>, { centre, scale, limit = Infinity }: Scaling): Row {
  const values = new Float32Array(centre.length);
  for (let at = 0; at < values.length; at++)
    values[at] = Math.max(-limit, Math.min(limit, (raw[at]! - centre[at]!) * scale[at]!)) || 0;
  return { indices: denseIndices(values.length), values };
}

/** One row from several, where the features of each start after the `sizes` of those before it. */
export function sideBySide(blocks: readonly Row[], sizes: readonly number[]): Row {
  const length = blocks.reduce((sum, { values }) => sum + values.length, 0);
  const row = { indices: new Int32Array(length), values: new Float32Array(length) };
  let [at, offset] = [0, 0];
  blocks.forEach(({ indices, values }, block) => {
    row.values.set(values, at);
    for (let place = 0; place < indices.length; place++)
      row.indices[at++] = offset + indices[place]!;
    offset += sizes[block]!;
  });
  return row;
}

/** A map from a state to a row, and how many features it has. */
export interface Featuriser<Input> {
  features: number;
  rowOf: (input: Input) => Row;
}
