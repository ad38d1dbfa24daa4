import { denseIndices, type Row } from './linear.js';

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
