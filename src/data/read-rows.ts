import type { Item, Split } from '../core/item.js';
import type { LabelledQuestion } from '../core/question.js';
import { collecting, InputError, type Problem } from '../core/support/errors.js';
import { counted, quoted } from '../core/support/format.js';
import { compareText } from '../core/support/json.js';
import { MOST_OPTIONS } from '../core/support/limits.js';
import type { DatasetSpec } from './dataset-schema.js';
import { drawSplits } from './draw-splits.js';
import { logId, type LoggedRow } from './label-log.js';
import {
  hasNoLabel,
  isLabelled,
  labelsIn,
  lookalikes,
  normaliseLabel,
  optionHint,
  yesOrNo,
} from './labels.js';
import { readTables, type DatasetReading, type SourceKey } from './read-tables.js';
import { cellText, type Row, type Table } from './table.js';
import { checkRows, itemReader } from './to-items.js';

/** A row of the dataset in its split. An unlabelled row's `item.labels` is incomplete. */
export interface PlacedRow {
  item: Item;
  split: Split;
  labelled: boolean;
  /** Its id in the label log, and what that log says about it. */
  logId: string;
  logged?: LoggedRow;
}

export interface PlacedRows {
  rows: PlacedRow[];
  tables: Map<SourceKey, Table>;
  /** With the options that the labels supplied. */
  questions: Record<string, LabelledQuestion>;
}

/** Reads and checks every row of a dataset, labelled or not, and draws its split. */
export async function readRows(
  dataset: DatasetSpec,
  asked: Record<string, LabelledQuestion>,
  { seed, ...reading }: DatasetReading & { seed: number },
): Promise<PlacedRows> {
  const tables = await readTables(dataset, Object.values(asked), reading);
  const problems: Problem[] = [];
  const questions: Record<string, LabelledQuestion> = {};
  for (const [name, question] of Object.entries(asked)) {
    await collecting(
      problems,
      () =>
        (questions[name] = completeQuestion(
          question,
          [...tables.values()],
          dataset,
          reading.labelling,
        )),
    );
  }
  const completed = Object.values(questions);
  await collecting(problems, () => checkRows([...tables.values()], dataset, completed));
  if (problems.length > 0) throw new InputError(problems);

  const toItem = itemReader(dataset, completed);
  const rows: PlacedRow[] = [];
  for (const [key, table] of tables) {
    // Until a row has its split, a default id is its number alone.
    const items = table.rows.map((row) =>
      toItem(explicitId(dataset, row) ?? String(row.number), table, row),
    );
    const splits = await drawSplits(items, { key, table, dataset, questions: completed, seed });
    table.rows.forEach((row, at) => {
      const [item, split] = [items[at]!, splits[at]!];
      if (dataset.id === undefined) item.id = defaultId(split, row.number);
      const labelled = isLabelled(row.cells, dataset, completed);
      rows.push({ item, split, labelled, logId: logId(dataset, key, row), logged: row.logged });
    });
  }
  return { rows, tables, questions };
}

export function explicitId(dataset: DatasetSpec, row: Row): string | undefined {
  return dataset.id === undefined ? undefined : cellText(row.cells[dataset.id]).trim();
}

export function defaultId(split: Split, rowNumber: number | string): string {
  return `${split}:${rowNumber}`;
}

/** Infers from the labels what the spec omits: a choice's options, or the labels that mean no. */
function completeQuestion(
  asked: LabelledQuestion,
  tables: readonly Table[],
  dataset: DatasetSpec,
  labelling = false,
): LabelledQuestion {
  const { name, label, positive } = asked;
  const classes = tables.map((table) => table.classes?.get(label)).find(Boolean);
  const question = { ...asked, ...(classes && { classes }) };
  if (!question.inferred && positive === undefined) return question;
  const refuse = (key: string, message: string, hint: string): never => {
    throw new InputError({
      path: ['questions', name, key],
      message: `column "${label}" ${message}`,
      hint,
    });
  };

  // Maps each label to the file and line where it first appears.
  const found = new Map<string, { file: string; line: number }>();
  for (const { file, rows } of tables) {
    for (const { cells, line } of rows) {
      // A cell with several labels is reported when the rows are checked.
      const [text, second] = labelsIn(cells[label]);
      if (text === undefined || found.has(text) || second !== undefined) continue;
      if (hasNoLabel(text, dataset)) continue;
      found.set(text, { file, line });
      if (found.size <= MOST_OPTIONS) continue;
      throw new InputError({
        file,
        line,
        message: `column "${label}" holds over ${MOST_OPTIONS} different labels`,
        hint: `It may be free text or an id. Check \`label:\` of "${name}".`,
      });
    }
  }
  // With `positive: 1`, the labels 1.0 and true would silently be read as no.
  const sense = positive === undefined ? undefined : yesOrNo(positive);
  const similar = lookalikes(found.keys(), (text) =>
    sense !== undefined && yesOrNo(text) === sense ? sense : normaliseLabel(text),
  );
  if (similar) {
    const [first, second] = similar;
    const { file, line } = found.get(first)!;
    const how =
      normaliseLabel(first) === normaliseLabel(second)
        ? 'differ only in case or spacing'
        : 'mean the same';
    throw new InputError({
      ...found.get(second),
      message: `column "${label}" holds ${quoted(second)} and, at ${file}:${line}, ${quoted(first)}, which ${how}`,
      hint: `Spell them alike.${question.inferred ? ' If they really differ, list them under `options:`.' : ''}`,
    });
  }
  const labels = [...found.keys()].sort(compareText);
  const minusOne = found.get('-1') ?? found.get('-1.0');
  // In -1/1, -1/0/1 and scales with lower values, -1 is usually a real label.
  const isScale =
    labels.some((text) => Number(text) < -1) ||
    (labels.some((text) => Number(text) === 1) &&
      labels.every((text) => Math.abs(Number(text)) <= 1));
  const fillsFile = ({ rows }: Table): boolean =>
    rows.every(({ cells }) => Number(cellText(cells[label])) === -1);
  if (minusOne && question.inferred && (!isScale || tables.some(fillsFile))) {
    const rows = tables.flatMap((table) => table.rows);
    const marked = rows.filter(({ cells }) => Number(labelsIn(cells[label])[0]) === -1).length;
    throw new InputError({
      ...minusOne,
      message: `column "${label}" holds -1 in ${counted(marked, 'row')}, which usually means "unlabelled"`,
      hint: 'If it does, add `unlabelled: -1` to the dataset. If it is a real label, list the `options:`.',
    });
  }
  if (positive !== undefined) {
    if (!found.has(positive) && !labelling)
      refuse('positive', `never holds "${positive}"`, optionHint(positive, labels));
    return { ...question, negatives: labels.filter((text) => text !== positive) };
  }
  if (labels.length < 2)
    refuse('label', 'holds fewer than two different labels', 'List the `options:`.');
  return { ...question, options: labels, descriptions: labels.map(() => null) };
}
