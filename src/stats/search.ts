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

/**
 * The first whole number between `low` and `high` that passes, or `high` if none does. Every larger
 * number must pass too. Neither end is tested.
 *
 * @example
 * firstPassing(0, 10, (at) => at * at > 20); // 5
 */
export function firstPassing(low: number, high: number, passes: (at: number) => boolean): number {
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle;
  }
  return high;
}
