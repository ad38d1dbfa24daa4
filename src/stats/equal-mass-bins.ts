import { tieBlocks } from './tie-blocks.js';

/**
 * Each row's bin, among `bins` that hold about as many rows each. Equal values all go to the bin
 * of their middle rank, so row order does not matter, and some bins may stay empty.
 *
 * @example
 * equalMassBins([0.6, 0.9, 0.9, 0.9], 2); // [0, 1, 1, 1]
 */
export function equalMassBins(values: ArrayLike<number>, bins: number): Int32Array {
  const { order, ends } = tieBlocks(values);
  const rows = order.length;
  const binOf = new Int32Array(rows);
  let place = 0;
  for (const end of ends) {
    const bin = Math.floor(((2 * rows - place - end) * bins) / (2 * rows));
    while (place < end) binOf[order[place++]!] = bin;
  }
  return binOf;
}
