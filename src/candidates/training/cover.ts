import { shuffled, type Random } from '../../stats/random.js';
import type { Row } from './linear.js';

/** Features are hashed into this many dimensions, which bounds the cost of one similarity. */
const DIMENSIONS = 384;
const MOST_ITERATIONS = 6;

/**
 * Chooses `count` rows that cover the data: those nearest the centres of spherical k-means. The rows
 * in `covered` act as centres that never move, so a later batch fills the gaps between them. Returns
 * indexes into `rows`, with the largest cluster's first.
 */
export function coveringRows(
  rows: readonly Row[],
  covered: readonly Row[],
  count: number,
  random: Random,
): number[] {
  if (count >= rows.length) return [...rows.keys()];
  const points = rows.map(sketch);
  const fixed = covered.map(sketch);
  const toCovered = points.map((point) => nearest(point, fixed).similarity);
  const centres = firstCentres(points, toCovered, count, random);
  let clusters: number[][] = [];
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    clusters = centres.map(() => []);
    points.forEach((point, at) => {
      const { index, similarity } = nearest(point, centres);
      if (similarity > toCovered[at]!) clusters[index]!.push(at);
    });
    clusters.forEach((members, at) => {
      if (members.length > 0) centres[at] = meanDirection(members.map((member) => points[member]!));
    });
  }
  const chosen = new Set(
    [...clusters.entries()]
      .filter(([, members]) => members.length > 0)
      .sort(([, a], [, b]) => b.length - a.length)
      .map(
        ([at, members]) =>
          members[
            nearest(
              centres[at]!,
              members.map((member) => points[member]!),
            ).index
          ]!,
      ),
  );
  // Duplicate rows can leave clusters empty, so random rows fill the rest of the budget.
  for (const at of shuffled([...rows.keys()], random)) if (chosen.size < count) chosen.add(at);
  return [...chosen];
}

/** k-means++ (Arthur and Vassilvitskii, 2007): a row is drawn in proportion to its squared distance. */
function firstCentres(
  points: readonly Float32Array[],
  toCovered: readonly number[],
  count: number,
  random: Random,
): Float32Array[] {
  const distances = toCovered.map((similarity) => Math.max(0, 1 - Math.max(-1, similarity)));
  return Array.from({ length: count }, () => {
    let target = random() * distances.reduce((sum, distance) => sum + distance, 0);
    const centre =
      points[
        Math.max(
          0,
          distances.findIndex((distance) => (target -= distance) < 0),
        )
      ]!;
    points.forEach((point, at) => {
      distances[at] = Math.min(distances[at]!, Math.max(0, 1 - dot(point, centre)));
    });
    return centre;
  });
}

function nearest(
  point: Float32Array,
  others: readonly Float32Array[],
): { index: number; similarity: number } {
  let [index, similarity] = [-1, -Infinity];
  for (let at = 0; at < others.length; at++) {
    const found = dot(point, others[at]!);
    if (found > similarity) [index, similarity] = [at, found];
  }
  return { index, similarity };
}

/** Signed feature hashing (Weinberger and others, 2009), which roughly preserves cosine similarity. */
function sketch({ indices, values }: Row): Float32Array {
  const point = new Float32Array(DIMENSIONS);
  for (let at = 0; at < indices.length; at++) {
    const block = Math.floor(indices[at]! / DIMENSIONS);
    const position = indices[at]! % DIMENSIONS;
    const hash = Math.imul(Math.imul(indices[at]! + 1, 0x9e3779b1) >>> 11, 0x85ebca6b);
    // Each block of features is rotated differently, so features in one block never collide.
    point[(position + block * block * 31) % DIMENSIONS]! += hash < 0 ? -values[at]! : values[at]!;
  }
  return unit(point);
}

function meanDirection(points: readonly Float32Array[]): Float32Array {
  const sum = new Float32Array(DIMENSIONS);
  for (const point of points) for (let at = 0; at < DIMENSIONS; at++) sum[at]! += point[at]!;
  return unit(sum);
}

function unit(point: Float32Array): Float32Array {
  const length = Math.sqrt(dot(point, point)) || 1;
  return point.map((value) => value / length);
}

/** Two running sums let the processor overlap the additions. */
function dot(a: Float32Array, b: Float32Array): number {
  let [even, odd] = [0, 0];
  for (let at = 0; at < DIMENSIONS; at += 2) {
    even += a[at]! * b[at]!;
    odd += a[at + 1]! * b[at + 1]!;
  }
  return even + odd;
}
