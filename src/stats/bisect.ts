/**
 * The point between `low` and `high` at which `isBelow` turns from true to false. Halving is slow
 * but cannot diverge, and 64 steps leave less than the float error of the bracket.
 *
 * @example
 * bisect((x) => x * x < 2, 0, 2); // 1.41421356
 */
export function bisect(isBelow: (x: number) => boolean, low: number, high: number): number {
  for (let step = 0; step < 64; step++) {
    const middle = (low + high) / 2;
    if (isBelow(middle)) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}
