import type { Row } from './linear.js';

export interface TrainingSet {
  rows: readonly Row[];
  /** Each row's class, from 0. A class may have no row. */
  labels: readonly number[];
  features: number;
  classes: number;
  /** What a row of each class weighs in the loss. Left out, 1. */
  weights?: readonly number[];
}

/** The log of each class's share. Adding half a row gives an empty class a probability above 0. */
export function logPriors({ labels, classes, weights }: TrainingSet): Float64Array {
  const counts = new Float64Array(classes).fill(0.5);
  for (const label of labels) counts[label]! += weights?.[label] ?? 1;
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => Math.log(count / total));
}

/** The set without the rows at these places. */
export function without(set: TrainingSet, held: readonly number[]): TrainingSet {
  const places = new Set(held);
  const isKept = (_: unknown, row: number): boolean => !places.has(row);
  return { ...set, rows: set.rows.filter(isKept), labels: set.labels.filter(isKept) };
}
