import { z } from 'zod';
import type { DeclaredGate } from '../core/gate-schema.js';
import type { Item } from '../core/item.js';
import type { Note } from '../core/note.js';
import type { Question } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { listSome, suggest } from '../core/support/suggest.js';
import type { Statistic } from '../stats/statistic.js';

/**
 * A `point:` of the spec: a decision that a harness makes. It declares its keys, metrics, words and
 * checks, so a new one is a file and a line in table.ts.
 */
export interface DecisionPoint<
  Schema extends z.ZodObject = z.ZodObject,
  Settings = z.infer<Schema>,
> {
  /** Its keys in the spec. If `size` is one, that column weighs what each row saves. */
  schema: Schema;
  title: string;
  /** The keys that name a column of the dataset. */
  columns?: readonly string[];
  /** Those of them whose column is known only after the decision. */
  outcomes?: readonly string[];
  /** Absent if the point ranks rows. */
  shortcut?: Shortcut;
  /** Its own metrics, besides `shortcut_share` and its harm. */
  metrics?: Record<string, PointMetric<Settings>>;
  /** The report's figures, by their key in the summary. The first two are the axes of its chart. */
  figures(settings: Settings): Record<string, { title: string; metric?: string; k?: number }>;
  /** The axes, if they are not the share saved and the share harmed. */
  axes?(settings: Settings, test: readonly Item[]): [Axis, Axis];
  /** Policies that need no model, to show beside the candidates. */
  references?: {
    /** By policy, then by the key of a figure. */
    of(settings: Settings, test: readonly Item[]): Record<string, Record<string, number>>;
    /** One more column, which is derived from a candidate's estimates. */
    column: { title: string; value(estimates: Record<string, number>): number };
    legend: string;
  };
  problems?(settings: Settings, study: PointContext): Problem[];
  /** Warnings for every report. */
  cautions?(run: { stopped: boolean }): string[];
}

/** The cheap, risky path, in a sentence such as "An output is pruned". */
export interface Shortcut {
  /** Such as "An output". */
  row: string;
  /** Such as "Pruned". */
  taken: string;
  saving: Term;
  /** Present if only the bill shows a saving. It replaces `saving` where the point has `requests`. */
  bill?: Term;
  /** The share of rows that must not take the shortcut, but do. Naming its metric defines it. */
  harm: Term;
  /**
   * Present if a gate here is a second check, which can only stop a row and so needs no act tier.
   * It is the share of rows that could take the shortcut, but are stopped. `max_stopped` limits it.
   */
  stopped?: Term;
}

export interface Term {
  metric: string;
  /** A column title. */
  title: string;
  /** Describes the figure, given its value and the rest to 100%. The harm continues the sentence. */
  says(share: string, rest: string): string;
}

export interface PointMetric<Settings> {
  /** A noun phrase, such as "task success". */
  name: string;
  /** For a figure that is no proportion: the values that it can take. */
  range?: readonly [number, number];
  /** `taken` marks the items that take the shortcut, and `costs` has the USD of each decision, or NaN. */
  build(
    rows: { items: readonly Item[]; taken: Uint8Array; costs: Float64Array },
    settings: Settings,
  ):
    | { hits: Uint8Array }
    | { reason: Note }
    | {
        statistic: Statistic;
        rowWeights?: ArrayLike<number>[];
        unseenPart?: number;
        savings?: Record<'bill' | 'saved', Float64Array>;
        notes?: Note[];
      };
}

/** A figure that starts at `start`, and moves by a row's step when that row takes the shortcut. */
export interface Axis {
  start: number;
  steps: number[];
}

/** The rest of the spec, for a point's checks. The rows are absent if they could not be loaded. */
export interface PointContext {
  /** Absent if the point names no valid question. */
  question?: Question;
  hasGroups: boolean;
  gate?: DeclaredGate;
  /** The columns that candidates see. */
  state?: string | string[];
  test?: readonly Item[];
  calibration?: readonly Item[];
}

export const questionKey = z
  .string()
  .optional()
  .describe('May be left out where there is only one.');

export const shortcutKey = (effect: string): z.ZodType<string | string[], string | string[]> =>
  z
    .union([z.string(), z.array(z.string()).min(1)])
    .describe(`The answer, or answers, on which ${effect}. A noul's are yes and no.`);

/** Infers the type of a point's settings from its schema. */
export const definePoint = <Schema extends z.ZodObject>(
  point: DecisionPoint<Schema>,
): DecisionPoint<Schema> => point;

export function shortcutsOf(point: { type: string; shortcut?: string | string[] }): string[] {
  return [point.shortcut ?? []].flat();
}

export const pointProblem = (key: string, message: string, hint?: string): Problem => ({
  path: ['point', key],
  message: `point: ${message}`,
  hint,
});

/** Checks the column that a key of the point names. `wanted` describes a valid cell. */
export function cellProblems(
  [key, column]: [string, string],
  rows: readonly Item[],
  wanted: string,
  isValid: (item: Item) => boolean,
): Problem[] {
  if (!rows.some(({ cells }) => Object.hasOwn(cells, column)))
    return [
      pointProblem(
        key,
        `there is no column "${column}"`,
        suggest(column, Object.keys(rows[0]!.cells)),
      ),
    ];
  const ids = rows.filter((item) => !isValid(item)).map(({ id }) => id);
  if (ids.length === 0) return [];
  const message = `"${column}" is not ${wanted} in ${ids.length} of ${rows.length} rows: ${listSome(ids, 3)}`;
  return [pointProblem(key, message, 'Fill it in, or remove the rows.')];
}
