import { writeFile } from 'node:fs/promises';
import { stateText, type State } from '../../core/item.js';
import type { LabelledQuestion } from '../../core/question.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { counted, quoted } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import { fileBytes } from '../../data/bytes.js';
import type { LabelEvent } from '../../data/label-log.js';
import { normaliseLabel, optionHint, optionReader } from '../../data/labels.js';
import { parseTable } from '../../data/parse-table.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { spreadsheetCsv } from '../../data/spreadsheet-csv.js';
import { cellText, missingColumns, RowProblems, type Row } from '../../data/table.js';
import { hasOwnLabel, pickEvent, record, type Pool } from './open-pool.js';

/** Excel holds 32,767 characters in a cell, and moves the rest into the next row. */
const LONGEST_CELL = 30_000;

/** The sheet's headers: `id`, `split`, the state's columns, and one label column for each question. */
function headersOf({ spec, questions }: Pool): { state: string[]; labels: string[] } {
  const taken = new Set(['id', 'split']);
  const unique = (name: string, prefix: string): string => {
    const header = taken.has(name.toLowerCase()) ? `${prefix} ${name}` : name;
    taken.add(header.toLowerCase());
    return header;
  };
  const labels = questions.map(({ label }) => unique(label, 'label'));
  return { labels, state: [spec.dataset.state!].flat().map((column) => unique(column, 'state')) };
}

function stateCells({ spec }: Pool, state: State): string[] {
  const columns = spec.dataset.state!;
  const texts =
    typeof columns === 'string' || typeof state === 'string'
      ? [stateText(state)]
      : columns.map((column) => cellText(state[column]));
  const half = LONGEST_CELL / 2;
  return texts.map((text) =>
    text.length > LONGEST_CELL ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text,
  );
}

/** Writes a CSV for a spreadsheet. It holds no model's answer, and no column outside the state. */
export async function writeSheet(
  pool: Pool,
  rows: readonly PlacedRow[],
  path: string,
): Promise<void> {
  const { state, labels } = headersOf(pool);
  const lines = rows.map(({ logId, split, item }) => [
    logId,
    split,
    ...stateCells(pool, item.state),
    ...labels.map(() => ''),
  ]);
  const csv = await spreadsheetCsv([['id', 'split', ...state, ...labels], ...lines]);
  await writeFile(path, csv, { flag: 'wx' }).catch((error: unknown) => {
    throw new InputError(`could not write ${path}: ${messageOf(error)}`);
  });
}

/** Adds a filled sheet's labels to the log. If any row is invalid, nothing is added. Returns how many rows changed. */
export async function importSheet(
  pool: Pool,
  path: string,
  { fromModel: model, encoding }: { fromModel?: string; encoding?: string },
): Promise<number> {
  const headers = headersOf(pool);
  const needed = ['id', ...headers.labels];
  const table = await parseTable(await fileBytes(path), path, {
    needed,
    optional: headers.state,
    encoding,
    setting: '--encoding',
  });
  const missing = missingColumns(
    table,
    needed.map((column) => ({ column, path: [] })),
  );
  if (missing.length > 0) throw new InputError(missing);

  const problems = new RowProblems();
  const findRow = rowFinder(pool, headers.state);
  const readers = pool.questions.map(typedLabelReader);
  const given = new Map<string, string>();
  const events: LabelEvent[] = [];
  const [overruled, overruledByPerson] = [new Set<string>(), new Set<string>()];
  for (const line of table.rows) {
    const texts = headers.labels.map((column) => cellText(line.cells[column]).trim());
    if (texts.every((text) => text === '')) continue;
    const row = findRow(line);
    if (typeof row === 'string') {
      const hint =
        'Keep the ids as they were exported, with the column formatted as text, and sort whole rows only.';
      problems.add(table, line, row, () => hint);
      continue;
    }
    pool.questions.forEach(({ name: question, options }, at) => {
      const [text, id] = [texts[at]!, row.logId];
      if (text === '') return;
      const label = readers[at]!(text);
      if (label === undefined)
        return problems.add(
          table,
          line,
          `the label ${quoted(text)} is not an option of "${question}"`,
          () => optionHint(text, options),
        );
      const key = JSON.stringify([id, question]);
      if ((given.get(key) ?? label) !== label)
        return problems.add(
          table,
          line,
          `the row ${quoted(id)} appears twice, with different labels`,
        );
      given.set(key, label);
      if (hasOwnLabel(row, question))
        return void (row.item.labels[question] !== label && overruled.add(id));
      const earlier = pool.log.get(id)?.labels.get(question);
      if (earlier?.label === label && earlier.model === model) return;
      if (model !== undefined && earlier && earlier.source !== 'model')
        return void (earlier.label !== label && overruledByPerson.add(id));
      if (!pool.log.has(id)) events.push(pickEvent(pool, row, 'user'));
      events.push({
        event: 'label',
        id,
        question,
        label,
        source: model === undefined ? 'sheet' : 'model',
        model,
      });
    });
  }
  problems.throwIfAny();
  record(pool, events);
  if (overruled.size > 0) {
    const message = `the sheet disagrees with the dataset's own label in ${counted(overruled.size, 'row')}, and the dataset's label was kept`;
    pool.warnings.push({
      file: path,
      message,
      hint: 'To change those labels, edit the dataset.',
      warning: true,
    });
  }
  if (overruledByPerson.size > 0) {
    const message = `the sheet disagrees with a person's label in ${counted(overruledByPerson.size, 'row')}, and the person's label was kept`;
    pool.warnings.push({ file: path, message, warning: true });
  }
  return new Set(events.map(({ id }) => id)).size;
}

/** Accepts an option in any case or spacing, unless two options differ only in that. */
function typedLabelReader(question: LabelledQuestion): (text: string) => string | undefined {
  const exactly = optionReader(question);
  const similar = groupBy(question.options, normaliseLabel);
  return (text) => {
    const matches = similar.get(normaliseLabel(text));
    // An option comes first, because `positive: no` would turn the answer no into yes.
    return matches?.length === 1 ? matches[0] : exactly(text);
  };
}

/** Makes a function that returns a sheet line's row, or an error message. */
function rowFinder(pool: Pool, stateHeaders: readonly string[]): (line: Row) => PlacedRow | string {
  const picked = [...pool.log.keys()].flatMap((id) => pool.rows.get(id) ?? []);
  const byNumber = groupBy(picked, ({ logId }) => Number(logId));
  const textKey = (cells: string[]): string =>
    cells.map((cell) => cell.replace(/^'|\s/g, '')).join('\0');
  const keyOf = ({ item }: PlacedRow): string => textKey(stateCells(pool, item.state));
  const byText = new Map(picked.map((row) => [keyOf(row), row]));
  return ({ cells }) => {
    const id = cellText(cells.id).trim();
    // The export puts ' before a formula character, and a spreadsheet turns 007 into 7.
    const numeric = /^\d{1,15}(?:\.\d+)?$/.test(id) ? byNumber.get(Number(id)) : undefined;
    const row =
      pool.rows.get(id) ??
      pool.rows.get(id.replace(/^'/, '')) ??
      (numeric?.length === 1 ? numeric[0] : undefined);
    if (row === undefined) return `the dataset has no row with the id ${quoted(id)}`;
    const shown = textKey(stateHeaders.map((column) => cellText(cells[column])));
    const other =
      shown.replaceAll('\0', '') === '' || shown === keyOf(row) ? undefined : byText.get(shown);
    return other
      ? `this line has the id ${quoted(id)}, but the text of row ${quoted(other.logId)}`
      : row;
  };
}
