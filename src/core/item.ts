import type { JsonObject } from './support/json.js';
import { mapValues } from './support/records.js';

/** What a candidate decides about: a text, or named fields. */
export type State = string | JsonObject;

export const SPLITS = ['train', 'calibration', 'test'] as const;
export type Split = (typeof SPLITS)[number];

/** One labelled row of a dataset. */
export interface Item {
  id: string;
  /** Rows that share it are split and resampled together. */
  group?: string;
  /** Under cross-validation: the fold, from 0, that it is tested in. */
  fold?: number;
  /** Under cross-validation: a name shared by the rows that have the same state. */
  duplicates?: string;
  /** If its file is split by time: a number that sorts the rows by time. */
  time?: number;
  /** Empty where the spec names no state, since every candidate is recorded. */
  state: State;
  /** By question name: one of that question's options. */
  labels: Record<string, string>;
  /** Every column of the row. Candidates never see it. */
  cells: JsonObject;
  /** The row's file, and how each of its columns writes numbers. */
  origin?: { file: string; notation: (column: string) => Notation };
  /** Where the row starts in that file. */
  line?: number;
}

/** Each split's items, sorted by id so that the order of rows in a file changes nothing. */
export type Dataset = Record<Split, Item[]>;

/** A column's number format. Each key holds one example cell that uses that format. */
export interface Notation {
  point?: string;
  comma?: string;
  percent?: string;
  /** A decimal comma from another column of the file, which makes 1.234 ambiguous. */
  commaNearby?: string;
}

/** `unused` holds the rows that a sample or an exploration left out. Only `split.dev` gives `dev`. */
export type BySplit<T> = Record<Split | 'unused', T> & { dev?: T };
export type LockedSplitName = keyof BySplit<unknown>;
export type StudyRows = BySplit<Item[]>;

export function mapSplits<From, To>(
  splits: BySplit<From>,
  change: (value: From, name: LockedSplitName) => To,
): BySplit<To> {
  return mapValues(splits as Required<BySplit<From>>, change);
}

/** A state as plain text, for models that take nothing else. */
export function stateText(state: State): string {
  if (typeof state === 'string') return state;
  return Object.entries(state)
    .map(
      ([field, value]) => `${field}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    )
    .join('\n');
}
