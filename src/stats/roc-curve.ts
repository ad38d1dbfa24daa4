import { tieBlocks } from './order.js';

/** The shares of the negative and of the positive rows that a threshold keeps. */
export type RocPoint = [negatives: number, positives: number];

/**
 * The ROC curve from (0, 0) to (1, 1), thinned to about `steps` points. Both ends of a long run of
 * ties are kept, so that it shows as the straight line that AUROC counts. Empty with only one class.
 *
 * @example
 * rocCurve([0.9, 0.1], [1, 0], 100); // [[0, 0], [0, 1], [1, 1]]
 */
export function rocCurve(
  scores: ArrayLike<number>,
  positive: ArrayLike<number>,
  steps: number,
): RocPoint[] {
  const { order, ends } = tieBlocks(scores);
  let positives = 0;
  for (let row = 0; row < positive.length; row++) if (positive[row]) positives++;
  const negatives = order.length - positives;
  if (positives === 0 || negatives === 0) return [];

  const points: RocPoint[] = [[0, 0]];
  let [place, kept] = [0, 0];
  let previous = points[0]!;
  for (const end of ends) {
    while (place < end) if (positive[order[place++]!]) kept++;
    const point: RocPoint = [(end - kept) / negatives, kept / positives];
    const isFar = ([x, y]: RocPoint): boolean => point[0] - x + point[1] - y >= 2 / steps;
    if (isFar(previous) && previous !== points.at(-1)) points.push(previous);
    if (isFar(points.at(-1)!) || end === order.length) points.push(point);
    previous = point;
  }
  return points;
}
