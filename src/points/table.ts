import { z } from 'zod';
import type { Item } from '../core/item.js';
import type { Question } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { isRecord } from '../core/support/json.js';
import { suggest } from '../core/support/suggest.js';
import { itemNumber } from '../data/cell-number.js';
import {
  pointProblem,
  shortcutsOf,
  type DecisionPoint,
  type PointContext,
  type Shortcut,
} from './point.js';
import { POINTS } from './points.js';

type Schema = (typeof POINTS)[number]['schema'];

export const pointSchema = z
  .discriminatedUnion('type', POINTS.map(({ schema }) => schema) as [Schema, ...Schema[]])
  .describe("The harness's decision that the study is about. It adds that decision's own figures.");

/** The settings of a spec's `point:`. */
export type Point = z.infer<typeof pointSchema>;
export type PointType = Point['type'];
export type ShortcutPoint = Extract<Point, { shortcut: unknown }>;

/** By `type`. */
export const DECISION_POINTS = new Map(
  POINTS.map((point) => [
    point.schema.shape.type.value,
    point as DecisionPoint<z.ZodObject, Point>,
  ]),
);

export const definitionOf = ({ type }: Pick<Point, 'type'>): DecisionPoint<z.ZodObject, Point> =>
  DECISION_POINTS.get(type)!;

/** Whether a study has the requests of its sessions, and so measures their bill. */
export const hasBill = (point: Point | undefined): boolean =>
  point !== undefined && 'requests' in point && point.requests !== undefined;

export function termsOf(point: ShortcutPoint): Shortcut {
  const terms = definitionOf(point).shortcut!;
  return hasBill(point) ? { ...terms, saving: terms.bill! } : terms;
}

/** The question of a point. Undefined only where `check` would refuse the spec. */
export function pointQuestion(point: Point, questions: object): string | undefined {
  const names = Object.keys(questions);
  return point.question ?? (names.length === 1 ? names[0] : undefined);
}

/** The spec's decision point, if it has a shortcut and is on the gate's question. */
export function gatedPoint(
  { point, questions }: { point?: Point; questions: object },
  { question }: { question: string },
): ShortcutPoint | undefined {
  const applies = point && 'shortcut' in point && pointQuestion(point, questions) === question;
  return applies ? point : undefined;
}

/** What a row saves by taking the shortcut: its size, or 1 if the point has no size. */
export function sizeOf(item: Item, point: Point): number {
  return 'size' in point ? itemNumber(item, point.size) : 1;
}

/** The columns that a point names. The point may be invalid. */
export function pointColumns(point: unknown, which: 'columns' | 'outcomes' = 'columns'): string[] {
  if (!isRecord(point)) return [];
  const keys = DECISION_POINTS.get(point.type as PointType)?.[which] ?? [];
  return keys.map((key) => point[key]).filter((column) => typeof column === 'string');
}

/** A question with no options has options that are not known yet. */
export function pointProblems(
  point: Point,
  questions: Record<string, Question>,
  study: PointContext,
): Problem[] {
  const [name, names] = [pointQuestion(point, questions), Object.keys(questions)];
  const question = name !== undefined && names.includes(name) ? questions[name] : undefined;
  const problems = question
    ? shortcutProblems(shortcutsOf(point), question)
    : name === undefined
      ? [pointProblem('type', 'it does not name its question', 'Add `question:`.')]
      : [pointProblem('question', `unknown question "${name}"`, suggest(name, names))];
  const context = { ...study, question: problems.length === 0 ? question : undefined };
  return [...problems, ...(definitionOf(point).problems?.(point, context) ?? [])];
}

function shortcutProblems(shortcuts: string[], { name, options }: Question): Problem[] {
  if (options.length === 0) return [];
  if (options.every((option) => shortcuts.includes(option)))
    return [
      pointProblem('shortcut', 'every answer takes the shortcut', 'Leave out those that are safe.'),
    ];
  return shortcuts
    .filter((answer) => !options.includes(answer))
    .map((answer) =>
      pointProblem(
        'shortcut',
        `"${answer}" is not an answer to "${name}"`,
        suggest(answer, options),
      ),
    );
}
