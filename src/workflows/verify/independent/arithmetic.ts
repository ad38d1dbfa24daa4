// An undefined figure is NaN in this folder, and becomes null where it is compared.

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function count<T>(values: readonly T[], test: (value: T) => boolean): number {
  let found = 0;
  for (const value of values) if (test(value)) found++;
  return found;
}

/** Where a rising function crosses 0, or the end of the range that is nearest to that. */
export function crossing(rising: (x: number) => number, low: number, high: number): number {
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (rising(middle) < 0) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

export function weightedSum(values: Float64Array, weights: Int32Array): number {
  let total = 0;
  for (let row = 0; row < values.length; row++) total += values[row]! * weights[row]!;
  return total;
}

/** The same quantile, with each value repeated as often as its weight says. */
export function weightedQuantile(
  values: readonly number[],
  share: number,
): (weights: Int32Array) => number {
  const order = Int32Array.from(values.keys()).sort((a, b) => values[a]! - values[b]! || 0);
  const sorted = Float64Array.from(order, (row) => values[row]!);
  const repeated = new Float64Array(values.length);
  return (weights) => {
    let total = 0;
    for (let at = 0; at < order.length; at++) repeated[at] = total += weights[order[at]!]!;
    const rank = share * (total - 1);
    const below = Math.floor(rank + 1e-9);
    const [low = NaN, high = NaN] = [below, Math.ceil(rank - 1e-9)].map(
      (wanted) => sorted[repeated.findIndex((seen) => seen > wanted)],
    );
    return low === high ? low : low + (rank - below) * (high - low);
  };
}
