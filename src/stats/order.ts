/**
 * The indices of `values`, from that of the least to that of the greatest. Ties keep their order.
 *
 * @example
 * ascendingOrder([0.9, 0.1, 0.5]); // [1, 2, 0]
 */
export function ascendingOrder(values: ArrayLike<number>): Int32Array {
  const order = new Int32Array(values.length).map((_, index) => index);
  return order.sort((a, b) => values[a]! - values[b]! || a - b);
}

/**
 * The rows from the highest value to the lowest, and the place in that order at which each run
 * of equal values ends.
 *
 * @example
 * tieBlocks([0.5, 0.9, 0.5]); // { order: [1, 2, 0], ends: [1, 3] }
 */
export function tieBlocks(values: ArrayLike<number>): { order: Int32Array; ends: Int32Array } {
  const order = ascendingOrder(values).reverse();
  const ends = order
    .map((_, place) => place + 1)
    .filter((end) => end === order.length || values[order[end]!] !== values[order[end - 1]!]);
  return { order, ends };
}
