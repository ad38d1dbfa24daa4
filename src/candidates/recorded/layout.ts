import type { CandidateContext } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import { listSome } from '../../core/support/suggest.js';
import { cellNumber, columnNotations } from '../../data/cell-number.js';
import { normaliseLabel, optionReader } from '../../data/labels.js';
import { cellText, type Table } from '../../data/table.js';
import { sumsToOne } from '../distribution.js';
import { RECORDED_FIELDS, type Field } from './cells.js';
import type { RecordedConfig } from './recorded.js';

/** Where a file of recorded answers keeps each field. */
export interface Layout {
  columns: Partial<Record<Field, string>>;
  /** If the file has one column of probabilities for each option: the column of each. */
  optionColumns?: Map<string, string>;
  /** The file holds the decisions of a run. */
  isRunLog: boolean;
}

/** The columns that a field is looked for in, if not only under its own name. `probability` must be named. */
const DEFAULT_NAMES: Partial<Record<Field, string[]>> = {
  probability: [],
  input_tokens: ['input_tokens', 'prompt_tokens', 'usage.input_tokens', 'usage.prompt_tokens'],
  output_tokens: [
    'output_tokens',
    'completion_tokens',
    'usage.output_tokens',
    'usage.completion_tokens',
  ],
  cached_input_tokens: ['cached_input_tokens', 'cached_tokens'],
};
/** The columns that identify a run's decisions.jsonl, or its CSV export. */
const RUN_LOG_COLUMNS = ['candidate', 'item', 'question', 'repeat', 'arm'];
const OPTION_COLUMN =
  /^(?:p|prob|proba|probs|probability|probabilities|score|scores)[_. :(-]+(.+?)\)?$/i;

/** The column names to look for. */
export function defaultColumns(config: RecordedConfig): string[] {
  return defaults(config).flatMap(([field, names]) =>
    config.columns[field] === undefined ? names : [],
  );
}

function defaults({ known_columns }: RecordedConfig): [Field, string[]][] {
  const isKnown = (name: string): boolean => known_columns?.includes(name) ?? true;
  return RECORDED_FIELDS.map((field) => [field, (DEFAULT_NAMES[field] ?? [field]).filter(isKnown)]);
}

export function layoutOf(table: Table, config: RecordedConfig, context: CandidateContext): Layout {
  const detects = config.known_columns === undefined;
  const has = (column: string): boolean => table.columns.includes(column);
  const isRunLog =
    detects && RUN_LOG_COLUMNS.every(has) && (config.columns.id ?? 'item') === 'item';
  const columns: Layout['columns'] = {
    ...Object.fromEntries(defaults(config).map(([field, names]) => [field, names.find(has)])),
    ...(isRunLog && { id: 'item', error: 'failure', probability: 'probability' }),
    ...config.columns,
  };
  const pattern = config.columns.probabilities;
  const question =
    context.questions.find(({ name }) => name === config.question) ??
    (context.questions.length === 1 ? context.questions[0] : undefined);
  let optionColumns: Layout['optionColumns'];
  if (pattern?.includes('*') && !has(pattern)) optionColumns = columnsMatching(table, pattern);
  else if (detects && question && columns.probabilities === undefined)
    optionColumns = detectOptionColumns(table, question);
  if (optionColumns) columns.probabilities ??= [...optionColumns.values()].join(', ');
  return { columns, optionColumns, isRunLog };
}

/** In a pattern such as `p_*`, the star stands for the option. */
function columnsMatching(table: Table, pattern: string): Map<string, string> {
  const [prefix = '', suffix = ''] = pattern.split('*');
  const matching = table.columns.filter(
    (column) =>
      column.startsWith(prefix) && column.endsWith(suffix) && column.length >= pattern.length,
  );
  if (matching.length > 1)
    return new Map(
      matching.map((column) => [
        column.slice(prefix.length, column.length - suffix.length),
        column,
      ]),
    );
  throw new InputError({
    path: ['columns', 'probabilities'],
    message: `fewer than two columns of ${table.file} match "${pattern}"`,
    hint: `It has ${listSome(table.columns)}.`,
  });
}

/** Finds columns such as `p_billing` or `billing`, if every option has one and they add up to 1. */
function detectOptionColumns(table: Table, question: Question): Map<string, string> | undefined {
  const exactly = optionReader(question);
  const similar = new Map(question.options.map((option) => [normaliseLabel(option), option]));
  const optionOf = (name: string): string | undefined =>
    exactly(name) ?? similar.get(normaliseLabel(name));
  const found = new Map<string, string>();
  for (const column of table.columns) {
    const option = optionOf(column) ?? optionOf(OPTION_COLUMN.exec(column)?.[1] ?? '');
    if (option !== undefined) found.set(option, column);
  }
  if (found.size < question.options.length) return undefined;
  const notation = columnNotations(table);
  const rows = table.rows
    .map(({ cells }) =>
      [...found.values()].map((column) => cellNumber(cells[column], notation(column))),
    )
    .filter((row) => !row.every(Number.isNaN));
  // Most rows must fit, and not all, so that one bad cell is reported and does not hide the columns.
  return rows.filter((row) => sumsToOne(row)).length > rows.length / 2 ? found : undefined;
}

/** Keeps the scored decisions of one candidate. A run's log also holds probes and repeats. */
export function scoredDecisions(table: Table, name: string): Table {
  const scored = table.rows.filter(
    ({ cells }) => cellText(cells.arm) === 'base' && cellText(cells.repeat) === '0',
  );
  const candidates = [...new Set(scored.map(({ cells }) => cellText(cells.candidate)))];
  if (candidates.length <= 1) return { ...table, rows: scored };
  if (candidates.includes(name))
    return { ...table, rows: scored.filter(({ cells }) => cellText(cells.candidate) === name) };
  throw new InputError({
    path: ['file'],
    message: `${table.file} holds the decisions of several candidates: ${listSome(candidates)}`,
    hint: `Choose one, as in \`where: { candidate: ${candidates[0]} }\`.`,
  });
}
