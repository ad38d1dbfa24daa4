import { ascendingOrder } from './order.js';
import type { Statistic } from './statistic.js';

/**
 * The chance that a positive row scores higher than a negative one; ties count half. It is NaN
 * where either kind is absent. See Hanley and McNeil (1982), "The meaning and use of the area
 * under a receiver operating characteristic curve".
 *
 * @example
 * aurocStatistic([0.9, 0.5, 0.5], [1, 1, 0]).at(Int32Array.of(1, 1, 1), 3); // 0.75
 */
export function aurocStatistic(scores: ArrayLike<number>, positive: ArrayLike<number>): Statistic {
  const order = ascendingOrder(scores);
  const positives = order.filter((row) => positive[row]);
  const negatives = order.filter((row) => !positive[row]);
  const countPositives = (isBefore: (a: number, b: number) => boolean): Int32Array => {
    let count = 0;
    return negatives.map((row) => {
      while (count < positives.length && isBefore(scores[positives[count]!]!, scores[row]!))
        count++;
      return count;
    });
  };
  const below = countPositives((a, b) => a < b);
  const notAbove = countPositives((a, b) => a <= b);
  const running = new Int32Array(positives.length + 1);
  return {
    at(weights, total) {
      let weight = 0;
      for (let place = 0; place < positives.length; place++) {
        running[place + 1] = weight = (weight + weights[positives[place]!]!) | 0;
      }
      let twiceLost = 0;
      for (let place = 0; place < negatives.length; place++) {
        const lost = running[below[place]!]! + running[notAbove[place]!]!;
        twiceLost += weights[negatives[place]!]! * lost;
      }
      const twicePairs = 2 * weight * (total - weight);
      return (twicePairs - twiceLost) / twicePairs;
    },
  };
}
