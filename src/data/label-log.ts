import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  truncateSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { SPLITS, stateText } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import { InputError, messageOf } from '../core/support/errors.js';
import { unreadable } from '../core/support/files.js';
import { quoted } from '../core/support/format.js';
import { sha256 } from '../core/support/hash.js';
import type { JsonObject } from '../core/support/json.js';
import type { DatasetSpec } from './dataset-schema.js';
import { hashRow } from './hash-rows.js';
import { hasNoLabel } from './labels.js';
import { cellText, RowProblems, type Row, type Table } from './table.js';
import { stateOf } from './to-items.js';

const LABEL_LOG_FORMAT = 1;
export const LABEL_LOG_SUFFIX = '.labels.jsonl';

const common = { format: z.literal(LABEL_LOG_FORMAT), id: z.string() };

/** One line of a label log. `prereg label` only appends, and later lines override earlier ones. */
const eventSchema = z.discriminatedUnion('event', [
  z.object({
    ...common,
    event: z.literal('pick'),
    split: z.enum(SPLITS),
    /** `remaining` is every unlabelled training row. `user` is a row that the user added to a sheet. */
    selection: z.enum(['random', 'coverage', 'uncertainty', 'remaining', 'user']),
    /** Without an id column, a hash of the row, to detect that rows have moved. */
    row: z.string().optional(),
    /** With an id column, a hash of each cell of the state, to detect that the text has changed. */
    text: z.array(z.string()).optional(),
  }),
  z.object({
    ...common,
    event: z.literal('label'),
    question: z.string(),
    label: z.string(),
    source: z.enum(['terminal', 'sheet', 'model']),
    /** The candidate or model that gave the label. */
    model: z.string().optional(),
  }),
  z.object({ ...common, event: z.enum(['skip', 'undo']) }),
]);

type WithoutFormat<T> = T extends unknown ? Omit<T, 'format'> : never;
export type LabelEvent = WithoutFormat<z.infer<typeof eventSchema>>;
export type PickEvent = Extract<LabelEvent, { event: 'pick' }>;
export type GivenLabel = Extract<LabelEvent, { event: 'label' }>;

/** What the log says about one row. */
export interface LoggedRow {
  pick: PickEvent;
  /** By question name. */
  labels: Map<string, GivenLabel>;
  skipped: boolean;
}

/** By row id, in the order in which the rows were picked. */
export type LabelLog = Map<string, LoggedRow>;

export async function readLabelLog(path: string, file: string): Promise<LabelLog> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw unreadable(path, error, 'It holds the labels that `prereg label` collected.', file);
  });
  const lines = text.split('\n');
  const log: LabelLog = new Map();
  lines.forEach((content, at) => {
    const json = parsed(content);
    // A kill can leave an incomplete last line, whose label was never confirmed on screen.
    if (content.trim() === '' || (json === undefined && at === lines.length - 1)) return;
    const event = eventSchema.safeParse(json).data;
    if (event && (event.event === 'pick' || log.has(event.id))) return applyEvent(log, event);
    throw new InputError({
      file,
      line: at + 1,
      message: event
        ? `the row "${event.id}" has no earlier "pick" line`
        : 'this line is not a valid label record',
      hint: 'Restore or remove the line. If a newer version wrote it, upgrade prereg-eval.',
    });
  });
  return log;
}

export function applyEvent(log: LabelLog, event: LabelEvent): void {
  const row = log.get(event.id);
  if (event.event === 'pick') {
    // The first pick fixes a row's split.
    if (row === undefined) log.set(event.id, { pick: event, labels: new Map(), skipped: false });
    else if (event.text) {
      // A later one binds the row to its new text, to which the earlier labels do not apply.
      if (row.pick.text && row.pick.text.join() !== event.text.join()) row.labels.clear();
      row.pick = { ...row.pick, text: event.text };
    }
    return;
  }
  row!.skipped = event.event === 'skip';
  if (event.event === 'label') row!.labels.set(event.question, event);
  else row!.labels.clear();
}

/** Removes an incomplete last line, so that the next line can be appended. */
export function repairLabelLog(path: string): void {
  const bytes = readFileSync(path);
  const end = bytes.lastIndexOf('\n') + 1;
  if (end === bytes.length) return;
  if (parsed(bytes.toString('utf8', end)) === undefined) truncateSync(path, end);
  else appendFileSync(path, '\n');
}

/** The events are on disk when this returns, so a kill loses no label. */
export function appendEvents(path: string, events: readonly LabelEvent[]): void {
  const lines = events.map(
    (event) => `${JSON.stringify({ format: LABEL_LOG_FORMAT, ...event })}\n`,
  );
  try {
    const descriptor = openSync(path, 'a', 0o600);
    appendFileSync(descriptor, lines.join(''));
    fdatasyncSync(descriptor);
    closeSync(descriptor);
  } catch (error) {
    throw new InputError(`could not write ${path}: ${messageOf(error)}`);
  }
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line.trim());
  } catch {
    return undefined;
  }
}

/** A row's id in the label log. Unlike a default item id, it does not depend on the row's split. */
export function logId(dataset: DatasetSpec, sourceKey: string, row: Row): string {
  return dataset.id === undefined
    ? `${sourceKey}:${row.number}`
    : cellText(row.cells[dataset.id]).trim();
}

/** A short hash of a row without its labels, which shows whether a row number still refers to the same row. */
export function rowCheck(cells: JsonObject, questions: readonly LabelledQuestion[]): string {
  const others = Object.entries(cells).filter(([column]) =>
    questions.every(({ label }) => label !== column),
  );
  return hashRow(Object.fromEntries(others)).slice(0, 12);
}

/** Short hashes of some cells of a row, whatever their spacing and the file's format. */
export function textHashes(cells: JsonObject, columns: readonly string[]): string[] {
  return columns.map((column) =>
    sha256(stateText(stateOf(cells, column)).replace(/\s+/g, ' ').trim()).slice(0, 12),
  );
}

/** Whether the text that was picked is gone. It may be in any column, so a spec can show other ones. */
export function textHasChanged({ text }: PickEvent, cells: JsonObject): boolean {
  const now = text && textHashes(cells, Object.keys(cells));
  return text?.some((hash) => !now!.includes(hash)) ?? false;
}

/**
 * Fills the empty label cells from the label log, so that a lock hashes those labels with their
 * rows. A label in the user's own file is never replaced. A label of a text that has changed is
 * refused, except while `labelling`, where the row needs a label again.
 */
export function applyLabels(
  tables: ReadonlyMap<string, Table>,
  dataset: DatasetSpec,
  questions: readonly LabelledQuestion[],
  log: LabelLog,
  labelling = false,
): void {
  const problems = new RowProblems();
  for (const [key, table] of tables) {
    for (const row of table.rows) {
      const logged = log.get(logId(dataset, key, row));
      if (logged === undefined) continue;
      if (logged.pick.row !== undefined && logged.pick.row !== rowCheck(row.cells, questions)) {
        const hint =
          'Without `id:`, labels are matched by row number. Undo the edit, and add new rows only at the end.';
        problems.add(
          table,
          row,
          `this is no longer the row that ${dataset.labels} labelled`,
          () => hint,
        );
        continue;
      }
      if (textHasChanged(logged.pick, row.cells)) {
        if (labelling) logged.labels.clear();
        const isUsed = questions.some(
          ({ name, label }) => logged.labels.has(name) && hasNoLabel(row.cells[label], dataset),
        );
        const message = `the row ${quoted(logged.pick.id)} had another text when it was labelled in ${dataset.labels}`;
        const hint = 'Restore its text, or run `prereg label` to label it again.';
        if (isUsed) problems.add(table, row, message, () => hint);
      }
      const labels = [...logged.labels].filter(([name]) => {
        const question = questions.find((one) => one.name === name);
        if (question === undefined || !hasNoLabel(row.cells[question.label], dataset)) return false;
        const value = labelCell(logged.labels.get(name)!.label, question);
        return Object.defineProperty(row.cells, question.label, { value, enumerable: true });
      });
      row.logged = { ...logged, labels: new Map(labels) };
    }
  }
  problems.throwIfAny();
}

/** With `positive:`, the column's word for yes is that value, and every other word means no. */
function labelCell(option: string, { positive }: LabelledQuestion): string {
  if (positive === undefined) return option;
  return option === 'yes' ? positive : `not ${positive}`;
}
