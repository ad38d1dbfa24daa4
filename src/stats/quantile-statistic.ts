import { ascendingOrder } from './ascending-order.js';
import type { Statistic } from './statistic.js';

/**
 * A quantile by linear interpolation, as if each row were repeated by its weight. It is type 7 of
 * Hyndman and Fan (1996), "Sample quantiles in statistical packages", and NumPy's default.
 *
 * @example
 * quantileStatistic([40, 10, 20], 0.75).at(Int32Array.of(1, 1, 1), 3); // 30
 */
export function quantileStatistic(values: ArrayLike<number>, share: number): Statistic {
  const order = ascendingOrder(values);
  return {
    at(weights, total) {
      if (total === 0) return NaN;
      const position = (total - 1) * share;
      const rank = Math.floor(position);
      // From the top, since the quantiles in use lie in the upper half.
      let place = order.length;
      let below = total;
      while (below > Math.min(rank + 1, total - 1)) below -= weights[order[--place]!]!;
      const next = values[order[place]!]!;
      while (below > rank) below -= weights[order[--place]!]!;
      const value = values[order[place]!]!;
      return value + (position - rank) * (next - value);
    },
  };
}
