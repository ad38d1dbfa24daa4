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
