import { writeFile } from 'node:fs/promises';
import type { Question } from '../../core/question.js';
import { stateText } from '../../core/state-text.js';
import { codeOf, InputError } from '../../core/support/errors.js';
import { quoted } from '../../core/support/quoted.js';
import { fileBytes } from '../../data/bytes.js';
import { optionHint, optionReader } from '../../data/labels.js';
import { parseTable } from '../../data/parse-table.js';
import { spreadsheetCsv } from '../../data/spreadsheet-csv.js';
import { cellText } from '../../data/table.js';
import type { LoggedDecision } from './read-gate-log.js';

/** Writes decisions to label. The gate's answer is left out, so that it cannot sway the label. */
export async function writeAuditSheet(
  file: string,
  decisions: readonly LoggedDecision[],
): Promise<void> {
  const rows = decisions.map(({ id, state }) => [id, stateText(state ?? ''), '']);
  const text = await spreadsheetCsv([['id', 'state', 'label'], ...rows]);
  await writeFile(file, text, { flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT')
      throw new InputError({ file, message: 'its folder does not exist' });
    if (codeOf(error) !== 'EEXIST') throw error;
    const hint = 'It may hold labels. Name a new file, and pass this one with --labels.';
    throw new InputError({ file, message: 'this file already exists, and was not changed', hint });
  });
}

export interface AuditLabels {
  /** The correct answer, by the decision's id. */
  labels: Map<string, string>;
  /** The files in which no row has a label. */
  emptyFiles: string[];
}

/** Reads the correct answer of each audited decision. A row with an empty label is not audited yet. */
export async function readAuditLabels(
  files: readonly string[],
  question: Question,
  knownIds: ReadonlySet<string>,
  encoding?: string,
): Promise<AuditLabels> {
  const toOption = optionReader(question);
  const labels = new Map<string, string>();
  const emptyFiles: string[] = [];
  for (const file of files) {
    const needed = ['id', 'label'];
    const { rows, columns } = await parseTable(await fileBytes(file), file, {
      needed,
      ids: ['id'],
      encoding,
      setting: '--encoding',
    });
    const missing = needed.find((column) => !columns.includes(column));
    if (missing && rows.length > 0)
      throw new InputError({
        file,
        message: `there is no column "${missing}"`,
        hint: 'Labels need the columns id and label.',
      });
    if (rows.every(({ cells }) => cellText(cells.label).trim() === '')) emptyFiles.push(file);
    for (const { cells, line } of rows) {
      const [written, text] = [cellText(cells.id).trim(), cellText(cells.label).trim()];
      if (text === '') continue;
      const id = knownIds.has(written) ? written : written.replace(/^'/, '');
      const label = toOption(text);
      if (label === undefined)
        throw new InputError({
          file,
          line,
          message: `the label ${quoted(text)} is not an answer of this gate`,
          hint: optionHint(text, question.options),
        });
      if ((labels.get(id) ?? label) !== label)
        throw new InputError({
          file,
          line,
          message: `${quoted(id)} already has another label`,
          hint: 'Keep one of them.',
        });
      labels.set(id, label);
    }
  }
  return { labels, emptyFiles };
}
