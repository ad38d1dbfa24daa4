import { stateText, type State } from '../../core/item.js';
import { counted } from '../../core/support/format.js';
import type { LabelEvent } from '../../data/label-log.js';
import { fingerprint, readSheet, writeSheet } from '../../data/label-sheet.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { stateOf } from '../../data/to-items.js';
import { hasOwnLabel, pickEvent, record, type Pool } from './open-pool.js';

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
  return typeof columns === 'string' || typeof state === 'string'
    ? [stateText(state)]
    : columns.map((column) => stateText(stateOf(state, column)));
}

/** Writes a CSV for a spreadsheet. It holds no model's answer, and no column outside the state. */
export async function exportSheet(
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
  await writeSheet(path, [['id', 'split', ...state, ...labels], ...lines]);
}

/** Adds a filled sheet's labels to the log. If any row is invalid, nothing is added. Returns how many rows changed. */
export async function importSheet(
  pool: Pool,
  path: string,
  { fromModel: model, encoding }: { fromModel?: string; encoding?: string },
): Promise<number> {
  const headers = headersOf(pool);
  const known = new Map(
    [...pool.rows].map(([id, { item }]) => [id, fingerprint(stateCells(pool, item.state))]),
  );
  const labels = new Map(headers.labels.map((column, at) => [column, pool.questions[at]!]));
  const given = await readSheet(path, known, { texts: headers.state, labels, encoding });

  const events: LabelEvent[] = [];
  const [overruled, overruledByPerson] = [new Set<string>(), new Set<string>()];
  const source = model === undefined ? 'sheet' : 'model';
  for (const { id, question, label } of given) {
    const row = pool.rows.get(id)!;
    const earlier = pool.log.get(id)?.labels.get(question);
    if (hasOwnLabel(row, question)) {
      if (row.item.labels[question] !== label) overruled.add(id);
    } else if (model !== undefined && earlier && earlier.source !== 'model') {
      if (earlier.label !== label) overruledByPerson.add(id);
    } else if (earlier?.label !== label || earlier.model !== model) {
      if (!pool.log.has(id)) events.push(pickEvent(pool, row, 'user'));
      events.push({ event: 'label', id, question, label, source, model });
    }
  }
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
